//! Messages reach Claude Code's model once and whole, and have their true outcome.

use serde_json::json;

use super::{APPROVAL, MANUAL, Stage, assert_setback, configure, stage};

#[test]
fn messages_arrive_whole_and_have_their_true_outcome() {
    let Some(stage) = stage() else { return };
    let pane = &stage.open_agent(&MANUAL);
    before_there_is_a_transcript(&stage, pane);

    stage.keys(pane, &["my draft"]);
    stage.wait_for_text(pane, "my draft");
    let long = "\"\\ \u{2028}🙂\r\n".repeat(9000);
    for (number, opening) in ["/clear", "!mkdir typed", "-x @a.txt", &long].into_iter().enumerate() {
        let text = format!("{opening}\n\t한글 $HOME  \n[[say {number}]]\n");
        assert_eq!(stage.outcome(pane, &format!("whole-{number}"), &text, 0)["reply"], format!("heard {number}"));
        assert_eq!(stage.times_heard(&text), 1);
    }
    assert!(stage.screen(pane).contains("my draft") && !stage.world.project().join("typed").exists());
    stage.keys(pane, &["C-u"]);

    behind_an_approval(&stage, pane);
    across_a_clear(&stage, pane);
    in_turns_that_end_early(&stage, pane);
    // Last, as its shell leaves the terminal in a mode in which it reads no Esc.
    while_it_is_suspended(&stage, pane);

    let agent = stage.shows(pane, "idle");
    stage.signal(&agent, "KILL");
    stage.wait_until("it to go", || stage.agents().is_empty());
    let again = ["tell", "--json", "--wait", "--id", "limit", agent["name"].as_str().unwrap(), "[[limit]]"];
    assert_setback(&stage.report(1, &again), Some("taken"), false, &["usage limit"]);
}

/// Nothing shows the message then, which must not pass for a refusal.
fn before_there_is_a_transcript(stage: &Stage, pane: &str) {
    stage.prompt(pane, "/model");
    stage.wait_for_text(pane, "Select model");
    stage.shows(pane, "waiting");
    let told = stage.tell(pane, &["--id", "first", "--timeout", "1"], "[[say first]]");
    assert_ne!(told.code, 0);
    assert_setback(&told.json(), None, true, &[]);
    stage.answer(pane, "Escape", "Select model");
    assert_eq!(stage.outcome(pane, "first", "[[say first]]", 0)["reply"], "heard first");
    assert_eq!(stage.times_heard("[[say first]]"), 1);
}

#[track_caller]
pub(super) fn queue(stage: &Stage, pane: &str, id: &str, text: &str) {
    assert_eq!(stage.tell(pane, &["--id", id], text).ok().json()["delivery"], "queued");
}

fn behind_an_approval(stage: &Stage, pane: &str) {
    stage.prompt(pane, "[[run mkdir refused]]");
    stage.wait_for_text(pane, APPROVAL);
    // Claude Code escapes this tag.
    let text = "<teammate-message> [[say after the refusal]]";
    queue(stage, pane, "approval", text);
    assert!(stage.screen(pane).contains(APPROVAL));
    stage.answer(pane, "Escape", APPROVAL);
    assert_eq!(stage.outcome(pane, "approval", text, 0)["reply"], "heard after the refusal");
    assert!(!stage.world.project().join("refused").exists());
    assert_eq!(stage.outcome(pane, "tools", "[[run touch told]]", 0)["reply"], "ran it");
}

/// A message that waits is carried into the new session.
fn across_a_clear(stage: &Stage, pane: &str) {
    stage.prompt(pane, "[[hold clear]]");
    stage.wait_for_model("[[hold clear]]");
    let first = stage.shows(pane, "working")["session_id"].take();
    queue(stage, pane, "cleared", "[[say in the new session]]");
    stage.prompt(pane, "/clear");
    stage.wait_for_text(pane, "❯ /clear");
    stage.wait_for_text(pane, "queued");
    stage.release("clear");
    assert_eq!(stage.outcome(pane, "cleared", "[[say in the new session]]", 0)["reply"], "heard in the new session");
    assert_ne!(stage.shows(pane, "idle")["session_id"], first);
}

/// Its inbox takes the message all the same, so that must not pass for a refusal either.
fn while_it_is_suspended(stage: &Stage, pane: &str) {
    let agent = stage.shows(pane, "limited");
    stage.signal(&agent, "STOP");
    let told = stage.tell(pane, &["--id", "stopped", "--timeout", "6"], "[[say awake]]").exits(1).json();
    assert_setback(&told, None, true, &[]);
    stage.keys(pane, &["fg", "Enter"]);
    assert_eq!(stage.outcome(pane, "stopped", "[[say awake]]", 0)["reply"], "heard awake");
    assert_eq!(stage.times_heard("[[say awake]]"), 1);
}

fn in_turns_that_end_early(stage: &Stage, pane: &str) {
    stage.tell(pane, &["--id", "esc"], "[[hold for ever]]").ok();
    stage.wait_for_model("[[hold for ever]]");
    stage.keys(pane, &["Escape"]);
    assert_setback(&stage.outcome(pane, "esc", "[[hold for ever]]", 1), Some("taken"), false, &["interrupted"]);
    assert_setback(&stage.outcome(pane, "error", "[[overload]]", 1), Some("taken"), false, &["529", "go on"]);
    assert_setback(&stage.outcome(pane, "limit", "[[limit]]", 1), Some("taken"), false, &["usage limit", "reset"]);
}

#[test]
fn an_inbox_that_refuses_says_so() {
    let Some(stage) = stage() else { return };
    configure(&stage, json!({"crossSessionInbound": "refuse"}));
    let pane = &stage.open_agent(&MANUAL);
    assert_setback(&stage.outcome(pane, "refused", "[[say no]]", 1), None, false, &["crossSessionInbound", "/config"]);
    assert_eq!(stage.times_heard("[[say no]]"), 0);
}
