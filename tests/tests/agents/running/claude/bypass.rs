//! In bypass mode a message is held, unless we launched that Claude Code and its user has no setting for its inbox.

use std::io::Write;
use std::os::unix::net::UnixStream;

use handover_display_testkit::installed_tool;
use serde_json::json;

use super::messages::queue;
use super::{Stage, assert_setback, choose_next, configure, set, settle, stage, start};
use crate::model::FINISHED;
use crate::scene::Scene;

const BYPASS: &str = "--dangerously-skip-permissions";
const HELD: &str = "Held message from another session";

fn bypass_stage() -> Option<Stage> {
    let mut stage = stage()?;
    // As root it allows this mode only in a container, which is where tests run as root.
    set(&mut stage, "IS_SANDBOX", "1");
    set(&mut stage, "HANDOVER_CLAUDE_ARGS", BYPASS);
    Some(stage)
}

#[track_caller]
fn hold(stage: &Stage, pane: &str, id: &str, text: &str, remedy: &str) {
    assert_setback(&stage.tell(pane, &["--id", id], text).exits(5).json(), Some("held"), true, &[remedy]);
    assert_eq!(stage.times_heard(text), 0);
}

#[test]
fn one_that_a_person_started_holds_a_message_for_them() {
    let Some(stage) = bypass_stage() else { return };
    let pane = &stage.open_agent(&["claude", BYPASS]);
    hold(&stage, pane, "approved", "[[say approved]]", "Deliver this message");
    stage.wait_for_text(pane, HELD);
    assert!(stage.shows(pane, "waiting")["detail"].as_str().unwrap().contains("held"));
    choose_next(&stage, pane, "Deliver this message");
    assert_eq!(stage.outcome(pane, "approved", "[[say approved]]", 0)["reply"], "heard approved");

    hold(&stage, pane, "denied", "plain words", "Deliver this message");
    stage.wait_for_text(pane, HELD);
    stage.answer(pane, "Escape", HELD);
    assert_setback(&stage.outcome(pane, "denied", "plain words", 1), None, false, &["denied", "another id"]);
}

#[test]
fn one_that_we_launched_takes_our_messages_and_no_others() {
    let Some(stage) = bypass_stage() else { return };
    let pane = &start(&stage, "a");
    for (number, opening) in ["/clear", " /clear", "!mkdir typed", "-x @a.txt"].into_iter().enumerate() {
        let text = format!("{opening}\n\t한글 \\ $HOME  \r\n[[say {number}]]\n");
        assert_eq!(stage.outcome(pane, &format!("whole-{number}"), &text, 0)["reply"], format!("heard {number}"));
        assert_eq!(stage.times_heard(&text), 1);
    }
    assert!(!stage.world.project().join("typed").exists());

    stage.prompt(pane, "[[hold busy]]");
    stage.wait_for_model("[[hold busy]]");
    queue(&stage, pane, "later", "Sort the list by date [[say later]]");
    stage.release("busy");
    assert_eq!(stage.outcome(pane, "later", "Sort the list by date [[say later]]", 0)["reply"], "heard later");

    let status = format!("home/.claude/sessions/{}.json", stage.shows(pane, "idle")["pid"]);
    let mut inbox =
        UnixStream::connect(stage.world.json_file(stage.world.path(status))["messagingSocketPath"].as_str().unwrap())
            .unwrap();
    writeln!(inbox, "{}", json!({"type": "user", "message": {"role": "user", "content": "From another program"}}))
        .unwrap();
    stage.wait_for_text(pane, HELD);
    stage.answer(pane, "Escape", HELD);

    // Claude Code holds every message while this is misspelt, and does not tell its plugins.
    configure(&stage, json!({"crossSessionInbound": "Refuse"}));
    hold(&stage, pane, "misspelt", "[[say no]]", "asks its user");
}

#[test]
fn the_users_setting_for_the_inbox_stands_in_one_that_we_launched() {
    let Some(mut stage) = bypass_stage() else { return };
    configure(&stage, json!({"crossSessionInbound": "refuse"}));
    let pane = &start(&stage, "a");
    assert_setback(&stage.outcome(pane, "refused", "[[say no]]", 1), None, false, &["refuse"]);

    // Once this file is gone, only the plugin can know of the setting.
    configure(&stage, json!({}));
    let given = stage.world.write("given.json", json!({"crossSessionInbound": "hold"}).to_string());
    set(&mut stage, "HANDOVER_CLAUDE_ARGS", &format!("{BYPASS} --settings={}", given.display()));
    let pane = &start(&stage, "b");
    std::fs::remove_file(given).unwrap();
    hold(&stage, pane, "held", "[[say no]]", "crossSessionInbound");
}

#[test]
fn under_a_policy_against_plugins_it_starts_without_ours() {
    let Some(stage) = bypass_stage() else { return };
    let (claude, policy) = (installed_tool("claude").unwrap(), json!({"disableSideloadFlags": true}));
    stage.world.script("claude", &format!("exec '{}' --managed-settings '{policy}' \"$@\"", claude.display()));
    let started = stage.call(&Scene::start_args("true", &["--backend", "tmux", "--target=a=claude"])).ok();
    assert!((started.stdout + &started.stderr).contains("managed settings may forbid"));
    let pane = &stage.pane_of("a");
    settle(&stage, pane, FINISHED);
    hold(&stage, pane, "held", "[[say held]]", "Deliver this message");
}
