//! The hooks, the skills and the notes inside the real agents.

use handover_display_agent_rig::{Agent, Reply, Request, Usage};
use handover_display_testkit::{eventually, wait_until};
use serde_json::json;

use crate::scene::{Pane, Scene};
use crate::{helper, json_of, run, text};

pub(crate) const CLAUDE: &str = "claude --permission-mode manual --allowedTools=Bash,Agent";

pub(crate) fn ours(arguments: &str) -> Reply {
    Reply::run(format!("{} {arguments}", helper().display()))
}

fn installed(agents: &[Agent]) -> Option<Scene> {
    let scene = Scene::with(agents)?;
    for agent in agents {
        json_of(&scene.sandbox, &["install", agent.name(), "--hooks"]);
    }
    Some(scene)
}

/// Starts Claude Code or Codex with a prompt, and trusts the hooks where it asks.
pub(crate) fn start<'a>(scene: &'a Scene, agent: Agent, prompt: &str) -> Pane<'a> {
    if agent == Agent::Claude {
        return scene.open(&format!("{CLAUDE} -- '{prompt}'"));
    }
    let trusted = scene.sandbox.read("home/.codex/config.toml").contains("trusted_hash");
    let asks = scene.sandbox.path("home/.codex/hooks.json").exists() && !trusted;
    let pane = scene.open(&format!("codex --no-daemon -- '{prompt}'"));
    if asks {
        trust_hooks(&pane);
    }
    pane
}

pub(crate) fn trust_hooks<'a, 'b>(pane: &'a Pane<'b>) -> &'a Pane<'b> {
    pane.shows("Hooks need review").press_until("Down", |screen| screen.contains("› 2. Trust all")).press("Enter")
}

/// The text between the first backquotes after `mark` in what the model was told.
fn code_after<'a>(request: &'a Request, mark: &str) -> Option<&'a str> {
    request.prompt_with(mark)?.split_once(mark)?.1.split('`').nth(1)
}

fn is_nudged_and_writes_its_note(agent: Agent, last_reply: Reply, reason: &str) {
    let Some(mut scene) = installed(&[agent]) else { return };
    scene.sandbox.set("DISABLE_AUTO_COMPACT", "1");
    scene.on("Begin", [Reply::run("true"), Reply::run("true"), last_reply]);
    scene.answer("Go on", |request, answers| match answers {
        0 => code_after(request, "Usage notice").map(Reply::run),
        _ => Some(Reply::say("Noted.")),
    });
    scene.on("And on", [Reply::say("Still here.")]);
    let pane = start(&scene, agent, "Begin");
    pane.settles_on("Begun.");
    if agent == Agent::Claude {
        pane.wait_until("a full context", |screen| screen.contains("context 9") || screen.contains("context 100%"));
    }
    pane.submit("Go on").settles_on("Noted.").submit("And on").settles_on("Still here.");

    let request = scene.request_with("And on");
    assert!(request.prompt_with(reason).is_some());
    assert_eq!(request.body.to_string().matches("Usage notice").count(), 1);
    assert!(scene.sandbox.git(&["status", "--short"]).starts_with("?? handoff-"));
}

#[test]
fn claude_is_nudged_by_its_status_lines_figures() {
    let reply = Reply::say("Begun.").usage(Usage { input: 30_000, cached: 900_000, output: 10 });
    is_nudged_and_writes_its_note(Agent::Claude, reply, "% full");
}

#[test]
fn codex_is_nudged_by_its_rollouts_figures() {
    let limits = [("used-percent", "92"), ("window-minutes", "300"), ("reset-at", "4102444800")];
    let reply = limits
        .iter()
        .fold(Reply::say("Begun."), |reply, (name, value)| reply.header(&format!("x-codex-primary-{name}"), value));
    is_nudged_and_writes_its_note(Agent::Codex, reply, "92% of the five-hour usage limit");
}

fn continues_in_the_same_tab(agent: Agent) {
    let Some(scene) = installed(&[agent]) else { return };
    scene.on("Paint the shed teal", [Reply::say("Painting.")]);
    scene.on("After the compaction", [ours("checkpoint"), Reply::say("Saved.")]);
    scene.on("After the clear", [Reply::say("Fresh.")]);
    let pane = start(&scene, agent, "Paint the shed teal");
    pane.settles_on("Painting.").submit("/compact").settles_on("ompacted");
    pane.submit("After the compaction").settles_on("Saved.");
    let request = scene.request_with("After the compaction");
    assert!(request.prompt_with("before it was compacted").unwrap().contains("## Task\n\nPaint the shed teal"));

    pane.submit("/clear").wait_until("an empty screen", |screen| !screen.contains("Saved."));
    pane.submit("After the clear").settles_on("Fresh.");
    let request = scene.request_with("After the clear");
    assert!(!request.body.to_string().contains("teal"));
    assert!(scene.sandbox.read(code_after(&request, "Before /clear").unwrap()).contains("After the compaction"));
}

#[test]
fn claude_continues_in_the_same_tab() {
    continues_in_the_same_tab(Agent::Claude);
}

#[test]
fn codex_continues_in_the_same_tab() {
    continues_in_the_same_tab(Agent::Codex);
}

#[test]
fn under_codexs_shared_daemon_another_tab_is_offered_nothing() {
    let Some(scene) = installed(&[Agent::Codex]) else { return };
    scene.on("Save it", [ours("checkpoint"), Reply::say("Saved.")]);
    scene.on("Other work", [Reply::say("Working.")]);
    scene.on("After the clear", [Reply::say("Fresh.")]);
    trust_hooks(&scene.open("codex -- 'Save it'")).settles_on("Saved.");
    assert!(scene.sandbox.run("ls", [".omx/checkpoints"]).contains("tab-"));

    let other = scene.open("codex -- 'Other work'");
    other.settles_on("Working.").submit("/clear").wait_until("an empty screen", |screen| !screen.contains("Working."));
    other.submit("After the clear").settles_on("Fresh.");
    assert_eq!(scene.request_with("After the clear").prompt_with("Before /clear"), None);
}

#[test]
fn claude_sends_and_a_later_codex_is_told_and_answers() {
    let Some(scene) = installed(&[Agent::Claude, Agent::Codex]) else { return };
    scene.on(
        "Ask for a review",
        [ours("ledger send --to codex --action review 'Check the quoting'"), Reply::say("Sent.")],
    );
    start(&scene, Agent::Claude, "Ask for a review").settles_on("Sent.").quit();
    let open = json_of(&scene.sandbox, &["ledger", "list", "--open"]);
    assert_eq!(open["handoffs"][0]["from"], "claude-code");

    // The model knows the id only from what the hook told it.
    scene.answer("Anything for me", |request, answers| {
        let entry =
            request.prompt_with("Check the quoting")?.lines().find(|line| line.contains("Check the quoting"))?;
        let id = entry.split(' ').nth(1)?;
        Some(if answers == 0 {
            ours(&format!("ledger feedback {id} --verdict approve"))
        } else {
            Reply::say("Approved.")
        })
    });
    start(&scene, Agent::Codex, "Anything for me").settles_on("Approved.");
    assert!(scene.request_with("Anything for me").prompt_with(open["run_id"].as_str().unwrap()).is_some());
    assert_eq!(json_of(&scene.sandbox, &["ledger", "list", "--open"])["handoffs"], json!([]));
    assert_eq!(json_of(&scene.sandbox, &["ledger", "list"])["handoffs"][0]["feedback"][0]["from"], "codex");
}

#[test]
fn a_real_subagents_result_is_filed() {
    let Some(scene) = installed(&[Agent::Claude]) else { return };
    let task = json!({"description": "Look", "prompt": "Find the bug", "subagent_type": "general-purpose"});
    scene.on("Delegate", [Reply::call("Agent", task), Reply::say("Delegated.")]);
    scene.on("Find the bug", [Reply::say("It is in split_row.")]);
    start(&scene, Agent::Claude, "Delegate");
    let filed = eventually("the subagent's result", || {
        let listed = run(&scene.sandbox, &["ledger", "list", "--json"], "").stdout;
        serde_json::from_slice::<serde_json::Value>(&listed).ok()?["handoffs"].get(0).cloned()
    });
    assert_eq!((&filed["action"], &filed["content"]), (&json!("review"), &json!("It is in split_row.")));
}

/// Has the agent write its note, starts another session after it, and runs the note's resume command.
fn resumes_from_its_note(scene: &Scene, headless: &[&str], ready: &str, command: &str) {
    scene.on("The word is teal", [ours("note session --task Paint --remaining Dry"), Reply::say("Noted.")]);
    for prompt in ["The word is teal", "The word is ochre"] {
        let output = scene.headless(&[headless, &[prompt]].concat());
        assert!(output.status.success(), "{}", text(&output.stderr));
    }
    let name = scene.sandbox.git(&["ls-files", "--others", "handoff-*.md"]);
    let note = scene.sandbox.read(format!("project/{name}"));
    let field = |label| note.lines().find_map(|line| line.split_once(label)).unwrap().1.trim().trim_matches('`');
    assert!(std::path::Path::new(field("session file:")).is_file(), "{note}");
    assert!(field("resume:").starts_with(command), "{note}");

    scene.open(field("resume:")).shows("Noted.").shows(ready).submit("Which word");
    let request = scene.request_with("Which word");
    assert!(request.prompt_with("teal").is_some() && request.prompt_with("ochre").is_none());
}

#[test]
fn claude_resumes_from_its_note() {
    let Some(scene) = Scene::with(&[Agent::Claude]) else { return };
    resumes_from_its_note(
        &scene,
        &[&CLAUDE.split(' ').collect::<Vec<_>>()[..], &["-p"]].concat(),
        "mode on",
        "claude --resume ",
    );
}

#[test]
fn codex_resumes_from_its_note() {
    let Some(scene) = Scene::with(&[Agent::Codex]) else { return };
    resumes_from_its_note(&scene, &["codex", "exec", "-s", "workspace-write"], "Ask Codex", "codex resume ");
}

#[test]
fn opencode_resumes_from_its_note() {
    let Some(scene) = Scene::with(&[Agent::Opencode]) else { return };
    resumes_from_its_note(&scene, &["opencode", "run"], "ctrl+p commands", "opencode -s ");
}

#[test]
fn omp_resumes_from_its_note() {
    let Some(scene) = Scene::with(&[Agent::Omp]) else { return };
    resumes_from_its_note(&scene, &["omp", "-p"], "Noted.", "omp -r ");
}

#[test]
fn each_agent_finds_the_mcp_server_until_it_is_uninstalled() {
    for agent in [Agent::Claude, Agent::Codex, Agent::Opencode] {
        let Some(scene) = Scene::with(&[agent]) else { return };
        let server = format!("{} mcp", helper().display());
        for (command, listed) in [(&["install", agent.name(), "--mcp"][..], true), (&["uninstall"], false)] {
            json_of(&scene.sandbox, command);
            let list = text(&scene.headless(&[agent.name(), "mcp", "list"]).stdout);
            assert_eq!(list.split_whitespace().collect::<Vec<_>>().join(" ").contains(&server), listed, "{list}");
        }
    }
}

#[test]
fn after_a_usage_limit_one_command_hands_claudes_work_to_codex() {
    let Some(scene) = Scene::with(&[Agent::Claude, Agent::Codex]) else { return };
    let limit = json!({"type": "error", "error": {"type": "rate_limit_error", "message": "5-hour limit reached"}});
    scene.on(
        "Paint the shed teal",
        [Reply::run("cat brushes.txt"), Reply::fail(429, limit).header("x-should-retry", "false")],
    );
    start(&scene, Agent::Claude, "Paint the shed teal").settles_on("limit reached");
    let transcript = scene.transcripts("home/.claude/projects").remove(0);
    wait_until("the error's record", || scene.sandbox.read(&transcript).contains("isApiErrorMessage\":true"));
    scene.answer("You are taking over", |request, _| {
        let line = |mark: &str| request.prompt_with("You are taking over")?.lines().find(|line| line.contains(mark));
        match request.calls()[..] {
            [] => Some(Reply::run(format!("cat {}", line("/handoff.md")?))),
            [(_, brief)] => {
                let (ready, receipt) =
                    (line(" --receipt ")?.split_once(" --receipt ")?.0, brief.rsplit_once("Receipt: ")?.1);
                Some(Reply::run(format!(
                    "{ready} --receipt {} --summary 'A shed' --next-action 'Find brushes'",
                    receipt.trim()
                )))
            }
            _ => None,
        }
    });

    let output = run(&scene.sandbox, &["start", "--from-session", "last", "--target", "codex"], "");
    let printed = text(&output.stdout) + &text(&output.stderr);
    assert!(
        output.status.success() && printed.contains(transcript.file_stem().unwrap().to_str().unwrap()),
        "{printed}"
    );
    let requests = scene.model.requests();
    // Claude Code has a request after these, with the notice of where its work went.
    let (_, brief) = requests
        .iter()
        .rfind(|it| it.prompt_with("You are taking over").is_some() && !it.calls().is_empty())
        .unwrap()
        .calls()[0];
    for text in ["Paint the shed teal", "`cat brushes.txt`, which failed", "5-hour limit reached"] {
        assert!(brief.contains(text), "{text:?} is not in:\n{brief}");
    }
}
