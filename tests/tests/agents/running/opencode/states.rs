//! Each state of an opencode shows in time.

use std::net::TcpListener;
use std::path::PathBuf;

use handover_display_agent_rig::press_until;
use serde_json::Value;

use super::{APPROVAL, Stage, interrupt, launch, run_command, settle, stage};
use crate::model::FINISHED;
use crate::scene::Scene;

#[test]
fn one_that_we_launched_shows_every_state_and_another_in_its_folder_stays_apart() {
    let Some(mut stage) = stage() else { return };
    // Of two that make opencode's database at the same moment, one can die.
    stage.world.run("opencode", ["session", "list"]);
    assert!(stage.world.path("home/.local/share/opencode/opencode.db").exists());
    let loaded = users_plugin(&stage, "tui.json");
    // With any plugin, opencode installs a library into such a folder. Its start must not wait for that.
    std::fs::create_dir(stage.world.project().join(".opencode")).unwrap();
    let silent_registry = TcpListener::bind("127.0.0.1:0").unwrap();
    stage.world.set("npm_config_registry", format!("http://{}", silent_registry.local_addr().unwrap()));
    stage.world.set("npm_config_offline", "false");
    let [pane, other] = &launch(&stage, ["a", "b"]);
    assert!(loaded.exists());
    silent_registry.set_nonblocking(true).unwrap();
    let _unanswered = stage.eventually("the install to begin", || silent_registry.accept().ok());
    let (first, second) = (stage.shows(pane, "idle"), stage.shows(other, "idle"));
    assert_eq!(
        (&first["name"], &first["agent"], &first["evidence"]),
        (&"a".into(), &"opencode".into(), &"agent".into())
    );
    assert!(first["session_id"].is_string() && first["session_id"] != second["session_id"]);

    stage.prompt(pane, "[[hold first]]");
    stage.wait_for_model("[[hold first]]");
    stage.shows(pane, "working");
    stage.shows(other, "idle");
    interrupt(&stage, pane);
    stage.shows(pane, "idle");

    stage.signal(&second, "STOP");
    stage.shows(other, "unknown");
    stage.shows(pane, "idle");
    stage.signal(&second, "KILL");
    stage.wait_until("the killed one to go", || stage.agents().len() == 1);

    at_dialogs(&stage, pane, &first["session_id"]);
    at_errors(&stage, pane);

    run_command(&stage, pane, "/compact", "Compact session");
    settle(&stage, pane, "Compaction");
    assert_eq!(stage.shows(pane, "idle")["session_id"], first["session_id"]);
    run_command(&stage, pane, "/new", "New session");
    stage.wait_for_text(pane, "Ask anything");
    assert_eq!(stage.shows(pane, "idle")["session_id"], Value::Null);
    stage.tell(pane, &[], "to nobody").exits(1);
    stage.prompt(pane, "[[say anew]]");
    settle(&stage, pane, "heard anew");
    let anew = &stage.shows(pane, "idle")["session_id"];
    assert!(anew.is_string() && *anew != first["session_id"]);

    run_command(&stage, pane, "/exit", "Exit the app");
    stage.wait_until("it to go", || stage.agents().is_empty());
}

/// Lists a plugin in the user's file `settings`, and gives the path of the file that it makes when it is loaded.
fn users_plugin(stage: &Stage, settings: &str) -> PathBuf {
    let loaded = stage.world.path("their-plugin-ran");
    let plugin = format!("export default {{id: 'theirs', tui: async () => void await Bun.write({loaded:?}, '')}}");
    stage.world.write("home/.config/opencode/theirs.js", plugin);
    stage.world.write(format!("home/.config/opencode/{settings}"), r#"{"plugin": ["./theirs.js"]}"#);
    loaded
}

#[track_caller]
fn shows_with(stage: &Stage, pane: &str, state: &str, detail: &str) -> Value {
    let agent = stage.shows(pane, state);
    assert!(agent["detail"].as_str().is_some_and(|found| found.contains(detail)), "{agent}");
    agent
}

fn at_dialogs(stage: &Stage, pane: &str, session: &Value) {
    stage.prompt(pane, "[[run mkdir approved; until test -e go; do sleep 0.1; done]]");
    stage.wait_for_text(pane, APPROVAL);
    shows_with(stage, pane, "waiting", "mkdir approved");
    stage.answer(pane, "Enter", APPROVAL);
    shows_with(stage, pane, "working", "bash: mkdir approved");
    std::fs::write(stage.world.project().join("go"), "").unwrap();
    settle(stage, pane, "ran it");
    stage.shows(pane, "idle");

    stage.prompt(pane, "[[run mkdir refused]]");
    stage.wait_for_text(pane, APPROVAL);
    stage.answer(pane, "Escape", APPROVAL);
    stage.wait_for_idle(pane, "opencode");
    stage.shows(pane, "idle");

    stage.prompt(pane, "[[ask Which colour?]]");
    stage.wait_for_text(pane, "esc dismiss");
    shows_with(stage, pane, "waiting", "Which colour?");
    stage.answer(pane, "Enter", "esc dismiss");
    settle(stage, pane, "after the ask");

    stage.prompt(pane, "[[delegate mkdir delegated]]");
    stage.wait_for_text(pane, APPROVAL);
    assert_eq!(&shows_with(stage, pane, "waiting", "mkdir delegated")["session_id"], session);
    stage.answer(pane, "Enter", APPROVAL);
    settle(stage, pane, "after the delegate");
    stage.keys(pane, &["C-x", "Down"]);
    stage.wait_for_text(pane, "Parent");
    assert_eq!(&stage.shows(pane, "idle")["session_id"], session);
    stage.answer(pane, "Up", "Parent");

    press_until(&stage.world, pane, "C-p", |screen| screen.contains("Commands"));
    shows_with(stage, pane, "waiting", "menu");
    stage.answer(pane, "Escape", "Commands");
    stage.shows(pane, "idle");
}

fn at_errors(stage: &Stage, pane: &str) {
    let retried = [("429 Slow down", "working"), ("529 Overloaded", "working"), ("429 Usage limit reached", "limited")];
    for (refusal, state) in retried {
        stage.prompt(pane, &format!("[[fail {refusal}]]"));
        stage.wait_for_text(pane, "[retrying");
        let agent = shows_with(stage, pane, state, &refusal[5..]);
        assert_eq!(agent["resets_at"].is_null(), state != "limited", "{agent}");
        interrupt(stage, pane);
        stage.shows(pane, "idle");
    }
    stage.prompt(pane, "[[delegate-failure 429 Usage limit of the subagent]]");
    stage.wait_for_model("[[fail 429 Usage limit of the subagent]]");
    shows_with(stage, pane, "limited", "of the subagent");
    interrupt(stage, pane);
    stage.shows(pane, "idle");
    for (refusal, state) in [("400 Your credit balance is too low", "limited"), ("401 No such key", "failed")] {
        stage.prompt(pane, &format!("[[fail {refusal}]]"));
        stage.wait_until("the error", || stage.screen(pane).matches(&refusal[4..]).count() > 1);
        stage.wait_for_idle(pane, "opencode");
        shows_with(stage, pane, state, &refusal[4..]);
    }
}

#[test]
fn one_whose_user_names_their_own_settings_keeps_them_and_starts_without_our_plugin() {
    let Some(mut stage) = stage() else { return };
    let loaded = users_plugin(&stage, "mine.json");
    let settings = stage.world.path("home/.config/opencode/mine.json");
    stage.world.set("OPENCODE_TUI_CONFIG", settings);
    let started = stage.call(&Scene::start_args("true", &["--backend", "tmux", "--target=opencode"])).exits(0);
    assert!(started.stderr.contains("OPENCODE_TUI_CONFIG is set"), "{}", started.stderr);
    let pane = &stage.pane_of("opencode");
    settle(&stage, pane, FINISHED);
    assert!(loaded.exists());
    assert_eq!(stage.shows(pane, "idle")["evidence"], "screen");
}

#[test]
fn one_that_was_started_by_hand_is_read_from_its_screen_and_takes_no_message() {
    let Some(stage) = stage() else { return };
    let pane = &stage.open_agent(&["opencode"]);
    assert_eq!(stage.shows(pane, "idle")["evidence"], "screen");
    let refused = stage.tell(pane, &[], "hello");
    assert!(refused.stderr.contains("start --target opencode"), "{}", refused.stderr);

    // Its other uses are no agents, also in a terminal.
    let run = stage.world.tmux(&["new-window", "-P", "-F", "#{pane_id}", "opencode run '[[hold headless]]'"]);
    stage.wait_for_model("[[hold headless]]");
    assert_eq!(stage.agents().len(), 1);
    stage.world.tmux(&["kill-pane", "-t", &run]);

    press_until(&stage.world, pane, "C-p", |screen| screen.contains("Commands"));
    stage.shows(pane, "waiting");
    stage.answer(pane, "Escape", "Commands");
    stage.prompt(pane, "[[ask Which colour?]]");
    stage.wait_for_text(pane, "esc dismiss");
    stage.shows(pane, "waiting");
}
