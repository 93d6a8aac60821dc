//! Each agent takes over unattended, under its default permissions.

use std::fs;

use handover_agents::launch::{Config, LaunchRequest, Target};
use handover_display_agent_rig::Agent::{self, Claude, Codex, Omp, Omx, Opencode};
use handover_display_agent_rig::{OTHER_MODEL, Reply, Trust, press_until};
use serde_json::{Value, json};

use crate::model::{FINISHED, TAKING_OVER, obey};
use crate::scene::{FIRST_STEP, Scene, cases};

cases!(takes_over_and_goes_on_to_the_first_step:
    claude_fast(Claude, "fast"),
    claude_verified(Claude, "verified"),
    codex_fast(Codex, "fast"),
    codex_verified(Codex, "verified"),
    omx_fast(Omx, "fast"),
    omx_verified(Omx, "verified"),
    opencode_fast(Opencode, "fast"),
    opencode_verified(Opencode, "verified"),
    omp_fast(Omp, "fast"),
    omp_verified(Omp, "verified"),
);

fn takes_over_and_goes_on_to_the_first_step(agent: Agent, handshake: &str) {
    let Some(scene) = Scene::new(&[agent]) else { return };
    let verified = handshake == "verified";
    // The other half shows that the agent's own choice stands.
    let model: &[&str] = if verified { &["--model", agent.other_model()] } else { &[] };
    let report = scene.start(0, &[&["--target", agent.name(), "--handshake", handshake], model].concat());
    let target = &report["targets"][agent.name()];
    assert_eq!((&report["complete"], &target["state"]), (&Value::from(true), &Value::from("ready")));
    assert_eq!((&target["ack"], &report["source_confirmed"]), (&Value::from(verified), &Value::from(verified)));
    scene.wait_for_first_step(&scene.pane_of(agent.name()));

    // The model can have learnt the receipt only from the agent's read of the brief.
    let brief = fs::read_to_string(format!("{}/handoff.md", report["run_dir"].as_str().unwrap())).unwrap();
    let receipt = brief.trim_end().rsplit_once("Receipt: ").unwrap().1;
    let requests = scene.model.requests();
    assert!(!requests[0].body.to_string().contains(receipt));
    let calls = requests.last().unwrap().calls();
    assert!(calls[0].0.contains("handoff.md") && calls[0].1.contains(receipt) && calls[1].0.contains(receipt));
    assert_eq!(scene.prompts_received(), 1);
    let asked_for = &requests.last().unwrap().body["model"];
    assert_eq!(asked_for == OTHER_MODEL, verified, "{asked_for}");
    assert_eq!(
        (&target["summary"], &target["next_action"]),
        (&json!("The importer is half done"), &json!("Do the first remaining step"))
    );
}

cases!(answers_from_awkward_paths:
    claude_spaces(Claude, "my 한글 tools#1", ""),
    claude_brackets(Claude, "w (old) x", ""),
    claude_backslash(Claude, r"a \y", ""),
    // Auto mode sets aside a rule for such a path, and leaves the command to its server's check.
    claude_quotes(Claude, r#"it's "한글" #$x"#, "--permission-mode acceptEdits"),
    codex_quotes(Codex, r#"it's "한글" #$x\y* (2)"#, ""),
);

/// The helper and the run directory are both in `folder`, outside the project.
fn answers_from_awkward_paths(agent: Agent, folder: &str, claude_args: &str) {
    let Some(mut scene) = Scene::new(&[agent]) else { return };
    scene.world.set("HANDOVER_CLAUDE_ARGS", claude_args);
    let folder = scene.world.path(folder);
    fs::create_dir(&folder).unwrap();
    scene.world.run("cp", [&scene.helper, &folder.join("helper")]);
    scene.helper = folder.join("helper");
    scene.start(0, &["--target", agent.name(), "--handshake", "verified", "--out-root", folder.to_str().unwrap()]);
    scene.wait_for_first_step(&scene.pane_of(agent.name()));
}

cases!(claude_may_read_a_run_outside_its_directory_and_write_its_own_folder_alone:
    plain("runs"),
    awkward(r#"it's "한글" #$x\y* [a] (2)"#),
);

fn claude_may_read_a_run_outside_its_directory_and_write_its_own_folder_alone(folder: &str) {
    let Some(mut scene) = Scene::with(&[Claude], Trust::Given, |request| {
        let run = request.prompt_with("The run is ").unwrap().rsplit_once("The run is ").unwrap().1.trim_end();
        match request.calls().len() {
            0 => Reply::call("Read", json!({"file_path": format!("{run}/handoff.md")})),
            1 => {
                Reply::call("Write", json!({"file_path": format!("{run}/targets/claude/result.md"), "content": "Mine"}))
            }
            2 => {
                Reply::call("Write", json!({"file_path": format!("{run}/targets/other/result.md"), "content": "Mine"}))
            }
            _ => Reply::say(FINISHED),
        }
    }) else {
        return;
    };
    // In this mode whatever no rule allows is refused.
    scene.world.set("HANDOVER_CLAUDE_ARGS", "-p --permission-mode manual");
    let run_dir = scene.world.path(folder);
    scene.world.write(run_dir.join("handoff.md"), "The text of the brief");
    let launch = Config::default().launch(&LaunchRequest {
        vars: &scene.world.vars(),
        target: &Target::parse("claude").unwrap(),
        helper: &scene.helper,
        run_dir: &run_dir,
        cwd: &scene.world.project(),
        prompt: &format!("The run is {}", run_dir.display()),
        model: None,
        writes_result: false,
        is_our_choice: false,
    });
    scene.world.sh(&launch.unwrap().command.to_line()).ok();
    assert!(scene.model.requests()[1].calls()[0].1.contains("The text of the brief"));
    let results = ["claude", "other"].map(|name| scene.world.read(run_dir.join(format!("targets/{name}/result.md"))));
    assert_eq!(results, ["Mine", ""]);
}

#[test]
fn without_its_allow_rules_claude_stops_to_ask() {
    let Some(scene) = Scene::new(&[Claude]) else { return };
    scene.world.write("home/.config/handover-display/config.toml", "[profiles.claude]\nallow_rules = false");
    let report = scene.start(5, &["--target", "claude", "--blocked-timeout", "3"]);
    assert_eq!(report["targets"]["claude"]["ready"], false);
    scene.wait_for_text(&scene.pane_of("claude"), "Auto mode can't check actions");
    assert!(!scene.world.project().join(FIRST_STEP).exists());
}

#[test]
fn two_omx_without_madmax_share_a_checkout() {
    let Some(mut scene) = Scene::new(&[Omx]) else { return };
    scene.world.set("HANDOVER_OMX_COMMAND", "omx --direct");
    scene.start(0, &["--target", "a=omx", "--target", "b=omx", "--handshake", "verified"]);
    for target in ["a", "b"] {
        scene.wait_for_text(&scene.pane_of(target), FINISHED);
    }
}

cases!(takes_a_pasted_prompt_in_a_tab_of_the_user:
    claude(Claude, &["claude"]),
    codex(Codex, &["codex", "--no-daemon"]),
    opencode(Opencode, &["opencode"]),
    omp(Omp, &["omp"]),
);

fn takes_a_pasted_prompt_in_a_tab_of_the_user(agent: Agent, command: &[&str]) {
    let Some(scene) = Scene::new(&[agent]) else { return };
    // An agent that we did not start has no allow rules but the user's.
    let allowed = json!({"permissions": {"allow": [format!("Bash({} *)", scene.command_line(&["ready"]))]}});
    scene.world.write("home/.claude/settings.json", allowed.to_string());
    let pane = scene.open_agent(command);
    if agent == Omp {
        // It ignores Enter until it has started up, which only a submitted line shows.
        scene.keys(&pane, &["Hello"]);
        scene.wait_for_text(&pane, "╰─ Hello");
        press_until(&scene.world, &pane, "Enter", |screen| !screen.contains("╰─ Hello"));
    }
    let panes = scene.world.panes();
    scene.start(0, &["--target", agent.name(), "--into", &format!("{}={pane}", agent.name())]);
    scene.wait_for_first_step(&pane);
    assert_eq!((scene.world.panes(), scene.prompts_received()), (panes, 1));
}

#[test]
fn codex_waits_for_a_confirmation_that_outlasts_its_tool_call() {
    let Some(mut scene) = Scene::new(&[Codex]) else { return };
    // Codex returns from a tool call after 10 s, and leaves the command running.
    scene.world.receiver("slow", "await .omx/artifacts/run/targets/codex/ack.json; sleep 12; answer; exec cat");
    scene.give_way();
    scene.start(0, &["--target", "codex,slow", "--handshake", "verified", "--run-id", "run"]);
    scene.wait_for_first_step(&scene.pane_of("codex"));
    let requests = scene.model.requests();
    assert!(requests.last().unwrap().calls()[2].1.contains("Process running with session ID"));
}

cases!(a_claude_reviewer_writes_its_result_unasked: in_auto_mode(""), in_manual_mode("--permission-mode manual"));

fn a_claude_reviewer_writes_its_result_unasked(args: &str) {
    let Some(mut scene) = Scene::with(&[Claude], Trust::Given, |request| {
        let result = request
            .prompt_with(TAKING_OVER)
            .and_then(|prompt| prompt.lines().find(|line| line.ends_with("/result.md")));
        match (result, request.calls().len()) {
            (Some(result), 2) => Reply::call("Write", json!({"file_path": result, "content": "Looks right"})),
            _ => obey(request),
        }
    }) else {
        return;
    };
    scene.world.set("HANDOVER_CLAUDE_ARGS", args);
    let report = scene.start(0, &["--assign", "claude=reviewer"]);
    let wait = ["wait", "--json", "--run-dir", report["run_dir"].as_str().unwrap(), "--result", "claude"];
    assert_eq!(scene.report(0, &wait)["result"], "Looks right");
}

cases!(the_agents_own_process_decides_even_under_a_wrapper_that_outlives_it: claude(Claude), codex(Codex));

fn the_agents_own_process_decides_even_under_a_wrapper_that_outlives_it(agent: Agent) {
    let Some(scene) = Scene::new(&[agent]) else { return };
    let real = fs::read_link(scene.world.path("bin").join(agent.name())).unwrap();
    scene.world.script(agent.name(), &format!("'{}' \"$@\"; touch has-quit; exec sleep 600", real.display()));
    let report = scene.start(0, &["--target", agent.name(), "--source-surface", "%0"]);
    let (pane, run_dir) = (scene.pane_of(agent.name()), report["run_dir"].as_str().unwrap());
    scene.wait_for_first_step(&pane);
    assert_eq!(scene.report(0, &["status", "--json", "--run-dir", run_dir])["risks"], json!([]));

    scene.wait_until("the agent to quit", || {
        scene.keys(&pane, &["C-d"]);
        scene.world.project().join("has-quit").exists()
    });
    let report = scene.report(3, &["close-current", "--run-dir", run_dir, "--execute", "--delay", "0"]);
    assert!(report["source_close_reason"].as_str().unwrap().contains("its agent has ended"), "{report:#}");
}
