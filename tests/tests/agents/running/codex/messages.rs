//! Each outcome of a message is the true one, and has its remedy.

use std::process::Child;

use handover_display_agent_rig::Agent::Codex;
use handover_display_agent_rig::Turn;
use handover_display_tests::Ran;
use serde_json::json;

use super::Daemon::{self, With, Without};
use super::{Stage, blank, by_hand, by_us, clear, converse, hold, interrupt, is_gone, open, settle, stage};
use crate::scene::cases;

cases!(outcomes_are_true: without_the_daemon(Without), with_the_daemon(With));

fn outcomes_are_true(daemon: Daemon) {
    let Some(mut stage) = stage(Codex) else { return };
    if daemon == With {
        stage.world.set("HANDOVER_CODEX_COMMAND", "codex");
    }
    let pane = by_us(&stage, "codex");
    texts_stay_text(&stage, &pane);
    turns_without_a_reply(&stage, &pane);
    parked_and_withdrawn(&stage, &pane);
    cleared_and_closed(&stage, &pane, daemon);
    assert_eq!(stage.world.path("home/.codex/app-server-daemon/daemon.pid").exists(), daemon == With);
}

/// Queues each text behind a turn, which spares the wait for a Codex without the daemon to look at its queue.
#[track_caller]
fn queue(stage: &Stage, pane: &str, texts: &[(&str, &str)]) {
    hold(stage, pane, texts[0].0);
    for (id, text) in texts {
        assert_eq!(stage.tell(pane, &["--id", id], text).ok().json()["delivery"], "queued");
    }
}

/// Goes on waiting for a message.
fn await_reply(stage: &Stage, pane: &str, (id, text): (&str, &str)) -> Child {
    stage.world.spawn(&["tell", "--json", &stage.surface(pane), "--wait", "--id", id, "--", text])
}

fn outcome(call: Child) -> Ran {
    call.wait_with_output().unwrap().into()
}

fn texts_stay_text(stage: &Stage, pane: &str) {
    let texts = [
        ("slash", "/clear [[say slash]]"),
        ("bang", "!ls\t한글 \"$(id)\"\n [[say bang]]\n"),
        ("dash", "-x [[say dash]]"),
    ];
    queue(stage, pane, &texts);
    stage.release("slash");
    for (id, text) in texts {
        assert_eq!(outcome(await_reply(stage, pane, (id, text))).ok().json()["reply"], format!("heard {id}"));
        let turns = stage.model.requests().pop().unwrap().turns;
        assert_eq!(turns.iter().filter(|turn| matches!(turn, Turn::User(prompt) if prompt == text)).count(), 1, "{id}");
    }
    settle(stage, pane, "heard dash");
}

fn turns_without_a_reply(stage: &Stage, pane: &str) {
    let texts = [("limit", "[[limit]]"), ("throttle", "[[throttle]]"), ("stopped", "[[hold never]]")];
    queue(stage, pane, &texts);
    stage.release("limit");
    outcome(await_reply(stage, pane, texts[0])).refused("met its usage limit");
    outcome(await_reply(stage, pane, texts[1])).refused("met an error");
    stage.wait_for_model(texts[2].1);
    assert_eq!(stage.tell(pane, &["--id", texts[2].0], texts[2].1).ok().json()["delivery"], "taken");

    let late = stage.tell(pane, &["--wait", "--timeout", "1"], "[[say late]]").refused("was withdrawn");
    assert_eq!(late.json()["may_still_run"], false);
    interrupt(stage, pane);
    outcome(await_reply(stage, pane, texts[2])).refused("was interrupted");
}

/// The last turn was interrupted.
fn parked_and_withdrawn(stage: &Stage, pane: &str) {
    let message = ("parked", "[[say parked]]");
    let parked = stage.tell(pane, &["--id", message.0], message.1).exits(5);
    assert_eq!(json!([parked.json()["delivery"], parked.json()["may_still_run"]]), json!(["queued", true]));
    assert!(parked.stderr.contains("parked") && parked.stderr.contains("give it a prompt"), "{}", parked.stderr);
    assert_eq!(stage.times_heard(message.1), 0);
    converse(stage, pane, "remedy");
    assert_eq!(outcome(await_reply(stage, pane, message)).ok().json()["reply"], "heard parked");
    settle(stage, pane, "heard parked");
    // It would have come first.
    assert_eq!(stage.times_heard("[[say late]]"), 0);
}

/// A message waits in a parked queue while its thread is cleared, and another while Codex is killed.
fn cleared_and_closed(stage: &Stage, pane: &str, daemon: Daemon) {
    let park = |message: (&str, &str)| {
        queue(stage, pane, &[message]);
        interrupt(stage, pane);
    };
    let message = ("cleared", "[[say cleared]]");
    park(message);
    clear(stage, pane, "heard parked");
    outcome(await_reply(stage, pane, message)).refused("has left the session").refused("was withdrawn");

    let message = ("closed", "[[say closed]]");
    park(message);
    let agent = stage.shows(pane, "idle");
    stage.signal(&agent, "KILL");
    is_gone(stage, &agent);
    let again = |id| stage.call(&["tell", "--json", "codex", "--wait", "--id", id, message.1]);
    again("new").exits(1);
    assert_eq!(again(message.0).json()["may_still_run"], false);

    // A message that was still there would run after this prompt, and before the next.
    let pane = open(stage, &[daemon.command(), &["resume", agent["session_id"].as_str().unwrap()]].concat());
    converse(stage, &pane, "resumed");
    converse(stage, &pane, "done");
    assert_eq!(stage.times_heard(message.1) + stage.times_heard("[[say cleared]]"), 0);
}

cases!(only_the_daemon_goes_on_with_a_turn: without_it(Without), with_it(With));

fn only_the_daemon_goes_on_with_a_turn(daemon: Daemon) {
    let Some(stage) = stage(Codex) else { return };
    let (pane, text) = (by_hand(&stage, daemon), "[[hold orphan]]");
    queue(&stage, &pane, &[("orphan-first", text)]);
    stage.release("orphan-first");
    stage.wait_for_model(text);
    let agent = stage.shows(&pane, "working");
    stage.signal(&agent, "KILL");
    is_gone(&stage, &agent);
    let again =
        || stage.call(&["tell", "--json", agent["name"].as_str().unwrap(), "--wait", "--id", "orphan-first", text]);
    assert_eq!(again().refused("has exited").json()["may_still_run"], daemon == With);
    stage.release("orphan");
    if daemon == With {
        stage.wait_until("its reply", || again().json()["reply"] == "heard orphan");
    }
}

#[test]
fn the_daemon_takes_a_first_message_at_once_and_is_never_started_for_one() {
    let Some(stage) = stage(Codex) else { return };
    let pane = blank(&stage, With);
    // Well within the 10 s for which a queue may lie unseen, three times over.
    for word in ["one", "two", "three"] {
        let told = stage.tell(&pane, &["--wait", "--timeout", "5"], &format!("[[say {word}]]")).ok().json();
        assert_eq!(told["reply"], format!("heard {word}"));
    }
    stage.wait_for_text(&pane, "heard three");

    let daemon = stage.world.json_file("home/.codex/app-server-daemon/daemon.pid");
    stage.signal(&daemon, "KILL");
    is_gone(&stage, &daemon);
    stage.shows(&pane, "unknown");
    stage.tell(&pane, &[], "anybody?").refused("its daemon is not running");
}
