//! The repository as a plugin marketplace, in the real agents.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use handover_display_agent_rig::{Agent, Reply};
use handover_display_testkit::Sandbox;
use handover_display_tests::repository;
use serde_json::{Value, json};

use crate::in_agents::trust_hooks;
use crate::scene::Scene;
use crate::{helper, json_of, text};

const PLUGIN: &str = "crates/integration/plugin";
const ID: &str = "handover-display@handover-display";
/// An open entry of the ledger, which the hook tells a new session of.
const ENTRY: &str = "Check the quoting";

fn plugin_file(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repository().join(PLUGIN).join(name)).unwrap()).unwrap()
}

fn leave_an_entry(sandbox: &Sandbox, agent: Agent) {
    json_of(sandbox, &["ledger", "send", "--to", agent.name(), "--action", "review", ENTRY]);
}

#[track_caller]
fn succeeds(scene: &Scene, words: &[&str]) -> String {
    let output = scene.headless(words);
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(output.status.success(), "{words:?}: {said}");
    said
}

/// How often the first request with `prompt` holds `text`.
fn count(scene: &Scene, prompt: &str, text: &str) -> usize {
    scene.request_with(prompt).body.to_string().matches(text).count()
}

#[test]
fn the_plugin_has_this_version_and_the_events_that_install_adds() {
    assert_eq!(plugin_file(".claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
    let sandbox = Sandbox::new();
    json_of(&sandbox, &["install", "codex", "--hooks"]);
    let installed: Value = serde_json::from_str(&sandbox.read("home/.codex/hooks.json")).unwrap();
    let events = |file: &Value| file["hooks"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(events(&plugin_file("hooks/hooks.json")), events(&installed));
}

#[test]
fn its_hook_is_silent_without_the_program_and_answers_only_where_no_installed_hook_does() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    leave_an_entry(&sandbox, Agent::Claude);
    let hooks = plugin_file("hooks/hooks.json");
    let command = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(hooks["hooks"].as_object().unwrap().values().all(|groups| *groups == hooks["hooks"]["SessionStart"]));
    // More than a pipe holds, so that a hook which does not read it breaks the pipe.
    let more = "x".repeat(1 << 18);
    let event = json!({"hook_event_name": "SessionStart", "session_id": "a", "cwd": sandbox.project(), "more": more});
    let answer = || {
        let mut hook = sandbox.command("sh");
        hook.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut hook = hook.spawn().unwrap();
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        text(&output.stdout)
    };
    assert_eq!(answer(), "");
    sandbox.link("handover-display", helper());
    assert!(answer().contains(ENTRY));
    json_of(&sandbox, &["install", "codex", "--hooks"]);
    assert!(answer().contains(ENTRY));
    json_of(&sandbox, &["install", "claude", "--hooks"]);
    assert_eq!(answer(), "");
    let settings = "home/.claude/settings.json";
    sandbox.write(settings, sandbox.read(settings).replace("/bin/handover-display", "/gone/handover-display"));
    assert!(answer().contains(ENTRY));
}

#[test]
fn claude_validates_it_installs_it_and_runs_its_hook_once() {
    let Some(scene) = Scene::with(&[Agent::Claude]) else { return };
    let (root, plugin) = (repository(), repository().join(PLUGIN));
    for folder in [root.to_str().unwrap(), plugin.to_str().unwrap()] {
        succeeds(&scene, &["claude", "plugin", "validate", "--strict", folder]);
    }
    succeeds(&scene, &["claude", "plugin", "marketplace", "add", root.to_str().unwrap()]);
    succeeds(&scene, &["claude", "plugin", "install", ID]);
    leave_an_entry(&scene.sandbox, Agent::Claude);

    succeeds(&scene, &["claude", "-p", "/handover-display:handover alone"]);
    assert_eq!(["cold prompt cache", ENTRY].map(|text| count(&scene, "alone", text)), [1, 0]);
    scene.sandbox.link("handover-display", helper());
    succeeds(&scene, &["claude", "-p", "/handover-display:handoff with the program"]);
    assert_eq!(["Never guess a run id", ENTRY].map(|text| count(&scene, "with the program", text)), [1, 1]);
    json_of(&scene.sandbox, &["install", "claude", "--hooks"]);
    succeeds(&scene, &["claude", "-p", "Installed both ways"]);
    assert_eq!(count(&scene, "Installed both ways", ENTRY), 1);
}

#[test]
fn codex_installs_it_and_runs_its_hook_once() {
    let Some(scene) = Scene::with(&[Agent::Codex]) else { return };
    let config = "home/.codex/config.toml";
    scene.sandbox.write(config, scene.sandbox.read(config).replace("plugins = false", "remote_plugin = false"));
    succeeds(&scene, &["codex", "plugin", "marketplace", "add", repository().to_str().unwrap()]);
    succeeds(&scene, &["codex", "plugin", "add", ID]);
    leave_an_entry(&scene.sandbox, Agent::Codex);
    scene.sandbox.link("handover-display", helper());

    succeeds(&scene, &["codex", "exec", "$handover-display:handover $handover-display:handoff not yet trusted"]);
    let texts = ["cold prompt cache", "Never guess a run id", ENTRY];
    assert_eq!(texts.map(|text| count(&scene, "not yet trusted", text)), [1, 1, 0]);
    for prompt in ["By the plugin", "Installed both ways"] {
        scene.on(prompt, [Reply::say("Heard.")]);
        trust_hooks(&scene.open(&format!("codex --no-daemon -- '{prompt}'"))).settles_on("Heard.").quit();
        assert_eq!(count(&scene, prompt, ENTRY), 1, "{prompt}");
        json_of(&scene.sandbox, &["install", "codex", "--hooks"]);
    }
}
