//! The installed skills: their commands work, and the real agents load them.

use handover_display_agent_rig::{Agent, Reply};
use handover_display_tests::{system_tool, wait_until, world};
use serde_json::json;

use crate::scene::Scene;
use crate::{json_of, recorded_session};

#[test]
fn every_command_in_the_skills_runs() {
    let mut world = world!();
    world.init_repository();
    recorded_session(&world);
    world.write("project/import.rs", "A change to review");
    // Stand-ins, which answer a handover and stay. These profiles put `--` before the prompt.
    for target in ["claude", "codex"] {
        world.receiver(target, r#"exec handover-display demo-receiver -- "$2""#);
    }
    // A server that the command starts would not have the stand-ins' variables for the source's tab.
    world.tmux(&["new-session", "-d", "cat"]);
    json_of(&world, &["start", "--target", "demo", "--task", "Answer questions"]);
    json_of(&world, &["install", "claude"]);
    let skills =
        ["handoff", "handover"].map(|name| world.read(format!("home/.claude/skills/{name}/SKILL.md"))).concat();
    let blocks = skills.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let commands: Vec<_> = blocks.flat_map(str::lines).collect();
    let helper = world.binary().to_str().unwrap();
    assert_eq!(commands.len(), skills.matches(helper).count());
    assert!(commands.len() > 10 && !skills.contains("`handover-display "));

    assert_eq!(
        skills.matches("\n!handover-display start --from-session last --target codex --close-current\n").count(),
        2
    );

    let (mut run_dir, mut handoff_id) = (String::new(), String::new());
    for command in commands {
        let line = command.replace("RUN_DIR", &run_dir).replace("HANDOFF_ID", &handoff_id).replace("AGENT", "demo");
        if line.contains("--close-current") {
            let pane = world.tmux(&["new-window", "-P", "-F", "#{pane_id}", &format!("{line}; cat")]);
            wait_until("the source to close itself", || !world.panes().contains(&pane));
            continue;
        }
        if line.contains(" --back ") {
            // It needs a session that was handed work, which the tests of real agents have.
            world.sh(&line).refused("nothing to go back to");
            continue;
        }
        let earlier = world.runs();
        // The demo asks for changes once.
        world.example(&line).exits(if line.starts_with(&format!("{helper} review ")) { 6 } else { 0 });
        if let Some(run) = world.runs().into_iter().find(|run| !earlier.contains(run)) {
            run_dir = run.to_str().unwrap().to_owned();
        }
        if line.contains(" ledger send ") {
            handoff_id = json_of(&world, &["ledger", "list"])["handoffs"][0]["id"].as_str().unwrap().to_owned();
        }
    }
    assert_eq!(json_of(&world, &["ledger", "list", "--open"])["handoffs"], json!([]));
    assert_eq!((world.starts("claude"), world.starts("codex")), (3, 4));
}

/// `call` is how a user asks for a skill by name; without one, the model loads it with a tool.
fn loads_both_skills(agent: Agent, headless: &[&str], call: Option<&str>) {
    let Some(scene) = Scene::with(&[agent]) else { return };
    json_of(&scene.sandbox, &["install", agent.name()]);
    for (name, sentence) in [("handover", "cold prompt cache"), ("handoff", "Never guess a run id")] {
        let prompt = format!("{}{name} now", call.unwrap_or("Load "));
        if call.is_none() {
            let Some(ripgrep) = system_tool("rg") else { return };
            scene.sandbox.link("rg", ripgrep);
            scene.on(&prompt, [Reply::call("skill", json!({"name": name})), Reply::say("Loaded.")]);
        }
        scene.headless(&[headless, &[&prompt]].concat());
        let sent = scene.model.requests().pop().unwrap().body.to_string();
        assert!(sent.contains(sentence) && sent.contains(crate::helper().to_str().unwrap()), "{name}");
    }
    // The model sees every trigger before it has loaded the skill, as in the first request of one that uses a tool.
    let asked = call.map(|_| scene.headless(&[headless, &["Hello"]].concat()));
    let requests = scene.model.requests();
    let sent = requests[if asked.is_some() { requests.len() - 1 } else { 0 }].body.to_string();
    assert!(!sent.contains("cold prompt cache"));
    let korean = [
        "새 세션",
        "새 탭에서 이어서",
        "Claude/Codex 번갈아",
        "서로 다른 LLM끼리 관찰",
        "omx/claude로 넘겨",
        "넘어가면 현재 탭 닫아",
    ];
    for trigger in korean.into_iter().chain(["handover:codex", "a focus for a checkpoint"]) {
        assert!(sent.contains(trigger), "{trigger}");
    }
}

#[test]
fn claude_loads_them() {
    loads_both_skills(Agent::Claude, &["claude", "-p"], Some("/"));
}

#[test]
fn codex_loads_them() {
    // By default Codex shows its model only the skills' names.
    loads_both_skills(Agent::Codex, &["codex", "exec", "--disable", "omit_skill_descriptions"], Some("$"));
}

#[test]
fn opencode_loads_them() {
    loads_both_skills(Agent::Opencode, &["opencode", "run"], None);
}
