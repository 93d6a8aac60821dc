//! Agents hand over from a tool call, and close their own tab and no other.

use std::fs;
use std::path::PathBuf;

use handover_display_agent_rig::Agent::{Claude, Codex};
use handover_display_agent_rig::{Reply, Trust, Wire, press_until};
use serde_json::{Value, json};

use crate::model::{RUN, STEP, obey};
use crate::scene::{FIRST_STEP, Scene};

const RUN_DIR: &str = "project/.omx/artifacts/run";

/// The command with which a source hands over to `target`.
fn hand_over(scene: &Scene, target: &str, more: &[&str]) -> String {
    let flags = [&["--target", target, "--run-id", "run"], more].concat();
    scene.command_line(&Scene::start_args(&format!("touch {FIRST_STEP}"), &flags))
}

fn run_dir(scene: &Scene) -> PathBuf {
    scene.world.path(RUN_DIR)
}

/// The JSON document in a tool call's output.
#[track_caller]
fn json_in(output: &str) -> Value {
    let start = output.find("\n{").unwrap_or_else(|| panic!("{output}"));
    serde_json::Deserializer::from_str(&output[start..]).into_iter().next().unwrap().unwrap()
}

/// Waits until `source` has closed itself, and checks that the receiver works and every other tab is there.
#[track_caller]
fn assert_closes_itself(scene: &Scene, source: &str, mut before: Vec<String>, target: &str) {
    // The report is saved once more after the hang-up that ends the source's agent.
    scene.wait_until("the source to record its own close", || {
        serde_json::from_str::<Value>(&scene.world.read(run_dir(scene).join("report.json")))
            .is_ok_and(|report| report["source_closed"] == true)
    });
    let receiver = scene.pane_of(target);
    scene.wait_for_first_step(&receiver);
    before.retain(|pane| pane != source);
    before.push(receiver.clone());
    let mut after = scene.world.panes();
    after.sort();
    before.sort();
    assert_eq!(after, before);
    assert_eq!(scene.world.tmux(&["display-message", "-p", "-t", "work:", "#{pane_id}"]), receiver);
}

/// Meets the sandbox as a user would, and saves the rule that the error gives.
fn follow_the_hint(scene: &Scene) -> String {
    let pane = scene.open_agent(&["codex", "--no-daemon"]);
    let command = hand_over(scene, "demo", &["--note", "From the sandbox"]);
    scene.ask(&pane, &[&command]);
    let error = json_in(&scene.output_of(&command))["error"].clone();
    assert_eq!(error["kind"], "denied", "{error:#}");
    assert!(!run_dir(scene).exists());
    let hint = error["hint"].as_str().unwrap().to_owned();
    assert!(hint.contains("~/.codex/rules/handover.rules"), "{hint}");
    let rules: Vec<_> = hint.lines().map(str::trim).filter(|line| line.starts_with("prefix_rule(")).collect();
    scene.world.write("home/.codex/rules/handover.rules", rules.join("\n"));
    scene.world.tmux(&["kill-pane", "-t", &pane]);
    hint
}

#[test]
fn claude_hands_to_codex_and_closes_its_own_tab() {
    let Some(scene) = Scene::new(&[Claude, Codex]) else { return };
    let rule = format!("--allowedTools=Bash({} *)", scene.command_line(&["start"]));
    let source = scene.open_agent(&["claude", &rule]);
    let before = scene.world.panes();
    scene.ask(&source, &[&hand_over(&scene, "codex", &["--close-current", "--delay", "0"])]);
    assert_closes_itself(&scene, &source, before, "codex");
}

#[test]
fn codex_with_the_rule_from_the_hint_hands_to_claude_and_closes_its_own_tab() {
    let Some(scene) = Scene::new(&[Codex, Claude]) else { return };
    follow_the_hint(&scene);
    let source = scene.open_agent(&["codex", "--no-daemon"]);
    let before = scene.world.panes();
    scene
        .ask(&source, &[&hand_over(&scene, "claude", &["--handshake", "verified", "--close-current", "--delay", "0"])]);
    assert_closes_itself(&scene, &source, before, "claude");
}

#[test]
fn codex_needs_no_rule_when_the_user_approves_the_command() {
    let Some(scene) = Scene::with(&[Codex], Trust::Given, |request| match request.prompt_with(RUN) {
        Some(prompt) if request.calls().is_empty() => {
            let command = prompt.lines().last();
            let call =
                json!({"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Hand over"});
            Reply::call("exec_command", call)
        }
        _ => obey(request),
    }) else {
        return;
    };
    let source = scene.open_agent(&["codex", "--no-daemon"]);
    let before = scene.world.panes();
    scene.ask(&source, &[&hand_over(&scene, "codex", &["--close-current", "--delay", "0"])]);
    scene.wait_for_text(&source, "Press enter to confirm");
    press_until(&scene.world, &source, "Enter", |screen| !screen.contains("Press enter to confirm"));
    assert_closes_itself(&scene, &source, before, "codex");
}

#[test]
fn the_rule_frees_three_verbs_from_the_sandbox_and_no_other() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    let hint = follow_the_hint(&scene);
    assert!(hint.contains("outside the sandbox"), "{hint}");
    let source = scene.open_agent(&["codex", "--no-daemon"]);
    let before = scene.world.panes();

    let open = scene.command_line(&["open", "--json", "--", "cat"]);
    scene.ask(&source, &[&open]);
    let error = json_in(&scene.output_of(&open))["error"].clone();
    assert_eq!(error["kind"], "denied");
    assert!(!error["hint"].to_string().contains("prefix_rule"), "{error:#}");
    assert_eq!(scene.world.panes(), before);

    // `init` stays in the sandbox, where it cannot prove its tab.
    let (dir, step) = (run_dir(&scene), format!("{STEP}touch {FIRST_STEP}."));
    let dir = dir.to_str().unwrap();
    let init = ["init", "--run-id", "run", "--target", "codex", "--task", "Fix it", "--remaining", &step];
    let launch = ["launch", "--run-dir", dir, "--target", "codex"];
    let close = ["close-current", "--run-dir", dir, "--execute", "--delay", "0"];
    let commands = [&init[..], &launch, &close].map(|args| scene.command_line(args));
    scene.wait_for_idle(&source, "codex");
    scene.ask(&source, &commands.each_ref().map(String::as_str));
    assert_closes_itself(&scene, &source, before, "codex");
}

#[test]
fn artifact_only_works_inside_the_sandbox() {
    let Some(scene) = Scene::new(&[Codex, Claude]) else { return };
    let source = scene.open_agent(&["codex", "--no-daemon"]);
    let before = scene.world.panes();
    let command = hand_over(&scene, "claude", &["--backend", "artifact"]);
    scene.ask(&source, &[&command]);
    let output = scene.output_of(&command);
    assert!(output.contains("exited with code 4"), "{output}");
    assert_eq!(scene.world.panes(), before);

    let line = json_in(&output)["targets"]["claude"]["command"].as_str().unwrap().to_owned();
    let terminal = scene.world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", &line]);
    scene.wait_for_first_step(&terminal);
    let validate = scene.command_line(&["validate", "--run-dir", run_dir(&scene).to_str().unwrap()]);
    scene.ask(&source, &[&validate]);
    assert_eq!(json_in(&scene.output_of(&validate))["complete"], true);
}

#[test]
fn under_the_shared_daemon_neither_of_two_tabs_is_closed() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    follow_the_hint(&scene);
    let (first, second) = (scene.open_agent(&["codex"]), scene.open_agent(&["codex"]));

    // The trap: a command from the second tab has the variables of the first.
    let command = hand_over(&scene, "demo", &["--close-current", "--delay", "0"]);
    let close = scene.command_line(&["close-current", "--run-dir", run_dir(&scene).to_str().unwrap(), "--execute"]);
    scene.ask(&second, &["printenv TMUX_PANE", &command, &close]);
    assert_eq!(scene.output_of("printenv TMUX_PANE").lines().last(), Some(first.as_str()));

    let output = scene.output_of(&command);
    let report = json_in(&output);
    assert!(output.contains("exited with code 3"), "{output}");
    assert_eq!((&report["complete"], &report["source_closed"]), (&Value::from(true), &Value::from(false)));
    assert!(report["source_close_reason"].as_str().unwrap().contains("--no-daemon"), "{report:#}");
    assert!(scene.output_of(&close).contains("exited with code 3"));
    assert!(scene.world.panes().contains(&first) && scene.world.panes().contains(&second));
}

#[test]
fn with_the_daemon_turned_off_in_its_config_plain_codex_closes_only_its_own_tab() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    follow_the_hint(&scene);
    let config = scene.world.read("home/.codex/config.toml");
    let config = config.replace("[features]", "[features]\ndaemon_auto_start = false");
    fs::write(scene.world.path("home/.codex/config.toml"), config).unwrap();
    let (_first, second) = (scene.open_agent(&["codex"]), scene.open_agent(&["codex"]));
    let before = scene.world.panes();
    scene.ask(&second, &[&hand_over(&scene, "codex", &["--close-current", "--delay", "0"])]);
    assert_closes_itself(&scene, &second, before, "codex");
}

#[test]
fn a_tmux_server_started_from_a_tool_call_does_not_pass_the_session_on() {
    let Some(scene) = Scene::new(&[Claude, Codex]) else { return };
    // Claude Code outside tmux, so that `start` begins a server, which inherits the tool call's variables.
    let sockets = scene.world.path("sockets");
    scene.world.tmux(&["kill-server"]);
    let command = scene.command_line(&Scene::start_args("printenv", &["--target", "codex"]));
    let rule = format!("--allowedTools=Bash({} *)", scene.command_line(&["start"]));
    let prompt = format!("{RUN}\nprintenv\n{command}");
    scene.world.run("claude", ["-p", &rule, "--allowedTools=Bash(printenv)", "--", &prompt]);

    let of = |wire| {
        scene.eventually("an environment", || {
            let requests = scene.model.requests();
            let mut calls = requests.iter().filter(|request| request.wire == wire).flat_map(|request| request.calls());
            calls.find(|(command, _)| *command == "printenv").map(|(_, output)| output.to_owned())
        })
    };
    let (source, receiver) = (of(Wire::Messages), of(Wire::Responses));
    assert!(receiver.contains(&format!("TMUX={}", sockets.display())));
    for name in ["CLAUDECODE=", "CLAUDE_CODE_SESSION_ID=", "CLAUDE_CODE_MESSAGING_TOKEN=", "CLAUDE_PID="] {
        assert!(source.contains(name) && !receiver.contains(name), "{name}");
    }
}

#[test]
fn from_a_cache_the_rule_names_the_copy_that_install_keeps() {
    for is_installed in [false, true] {
        let Some(mut scene) = Scene::new(&[Codex]) else { return };
        let cached = scene.world.write("home/.cache/uv/note", "").with_file_name("handover-display");
        scene.world.run("cp", [&scene.helper, &cached]);
        if is_installed {
            scene.world.run(&cached, ["install", "codex"]);
        }
        scene.helper = cached;
        let hint = follow_the_hint(&scene);
        let says = ["/.local/share/handover-display/bin/", "run `install`"].map(|text| hint.contains(text));
        assert_eq!(says, [is_installed, !is_installed], "{hint}");
    }
}
