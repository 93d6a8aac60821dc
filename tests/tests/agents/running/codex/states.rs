//! One agent, walked through every state.

use handover_display_agent_rig::Agent::{Codex, Omx};
use serde_json::{Value, json};

use super::{APPROVAL, Daemon, Stage, by_hand, by_us, clear, converse, hold, interrupt, is_gone, settle, stage};

#[test]
fn started_by_hand_without_the_daemon() {
    let Some(stage) = stage(Codex) else { return };
    walk(&stage, &by_hand(&stage, Daemon::Without), "screen");
}

#[test]
fn started_by_hand_with_the_daemon() {
    let Some(stage) = stage(Codex) else { return };
    walk(&stage, &by_hand(&stage, Daemon::With), "agent");
}

#[test]
fn omx_started_by_us() {
    let Some(mut stage) = stage(Omx) else { return };
    // Our own command for it asks for no approvals.
    stage.world.set("HANDOVER_OMX_COMMAND", "omx --direct --no-daemon");
    walk(&stage, &by_us(&stage, "omx"), "screen");
}

/// `evidence` is what tells of an approval.
fn walk(stage: &Stage, pane: &str, evidence: &str) {
    let first = stage.shows(pane, "idle");
    assert_eq!(
        json!([first["agent"], first["evidence"], first["cwd"]]),
        json!(["codex", "agent", stage.world.project()])
    );
    assert_eq!(stage.agents().len(), 1);
    turns(stage, pane);
    approvals(stage, pane, evidence);
    question_and_menu(stage, pane);
    errors(stage, pane);
    compact_and_clear(stage, pane, &first);
    stage.prompt(pane, "/quit");
    is_gone(stage, &first);
}

fn turns(stage: &Stage, pane: &str) {
    hold(stage, pane, "a");
    stage.shows(pane, "working");
    stage.release("a");
    settle(stage, pane, "heard a");
    stage.shows(pane, "idle");

    stage.prompt(pane, &format!("[[run {}]]", gate("call")));
    pass_gate(stage, pane, "call");
    settle(stage, pane, "ran it");

    hold(stage, pane, "never");
    interrupt(stage, pane);
    stage.shows(pane, "idle");
}

/// A command that runs until [`pass_gate`].
fn gate(name: &str) -> String {
    format!("touch {name}; while test -e {name}; do sleep 0.1; done")
}

#[track_caller]
fn pass_gate(stage: &Stage, pane: &str, name: &str) {
    let file = stage.world.project().join(name);
    stage.wait_until("the command", || file.exists());
    assert!(stage.shows(pane, "working")["detail"].is_string());
    std::fs::remove_file(file).unwrap();
}

fn approvals(stage: &Stage, pane: &str, evidence: &str) {
    stage.prompt(pane, "[[escalate touch refused]]");
    stage.wait_for_text(pane, APPROVAL);
    let waiting = stage.shows(pane, "waiting");
    assert_eq!(json!([waiting["detail"], waiting["evidence"]]), json!(["touch refused", evidence]));
    let typed = stage.call(&["send", &stage.surface(pane), "yes, please"]).refused("tell");
    assert!(typed.stderr.contains("--key") && typed.stderr.contains("--force"), "{}", typed.stderr);
    stage.answer(pane, "Escape", APPROVAL);
    settle(stage, pane, "You canceled the request");
    stage.shows(pane, "idle");
    assert!(!stage.world.project().join("refused").exists());

    stage.prompt(pane, &format!("[[escalate {}]]", gate("approved")));
    stage.wait_for_text(pane, APPROVAL);
    stage.answer(pane, "y", APPROVAL);
    pass_gate(stage, pane, "approved");
    settle(stage, pane, "after the escalate");
}

fn question_and_menu(stage: &Stage, pane: &str) {
    // Only in that mode may the model ask.
    stage.prompt(pane, "/plan");
    settle(stage, pane, "Plan mode");
    stage.prompt(pane, "[[ask Which colour?]]");
    stage.wait_for_text(pane, "enter to submit");
    assert_eq!(stage.shows(pane, "waiting")["detail"], "Which colour?");
    stage.answer(pane, "Enter", "enter to submit");
    settle(stage, pane, "after the ask");
    stage.shows(pane, "idle");

    stage.prompt(pane, "/model");
    stage.wait_for_text(pane, "enter select");
    assert_eq!(stage.shows(pane, "waiting")["evidence"], "screen");
    stage.answer(pane, "Escape", "enter select");
    stage.shows(pane, "idle");
}

fn errors(stage: &Stage, pane: &str) {
    let after = |cue: &str, words: &str, state: &str| {
        stage.prompt(pane, cue);
        settle(stage, pane, words);
        let agent = stage.shows(pane, state);
        assert!(agent["detail"].as_str().unwrap().contains(words), "{agent}");
        agent["resets_at"].clone()
    };
    assert_eq!(after("[[limit]]", "hit your usage limit", "limited"), "2100-01-01T00:00:00Z");
    assert_eq!(after("[[throttle]]", "exceeded retry limit", "failed"), Value::Null);
    assert_eq!(after("[[overload]]", "at capacity", "failed"), Value::Null);
}

fn compact_and_clear(stage: &Stage, pane: &str, first: &Value) {
    stage.prompt(pane, "/compact");
    settle(stage, pane, "Context compacted");
    assert_eq!(stage.shows(pane, "idle")["session_id"], first["session_id"]);
    clear(stage, pane, "Context compacted");
    let cleared = stage.shows(pane, "idle");
    assert!(cleared["session_id"].is_string() && cleared["session_id"] != first["session_id"], "{cleared}");
    converse(stage, pane, "anew");
    hold(stage, pane, "b");
    assert_eq!(stage.shows(pane, "working")["session_id"], cleared["session_id"]);
    stage.release("b");
    settle(stage, pane, "heard b");
}
