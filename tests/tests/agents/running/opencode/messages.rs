//! Messages reach an opencode's model once and whole, disturb nothing, and have their true outcome.

use handover_display_agent_rig::{Turn, press_until};
use serde_json::Value;

use super::{APPROVAL, Stage, interrupt, run_command, settle, stage, start};

#[test]
fn messages_arrive_whole_in_every_state_and_have_their_true_outcome() {
    let Some(mut stage) = stage() else { return };
    stage.world.set("HANDOVER_OPENCODE_ARGS", "--model loopback/second");
    let pane = &start(&stage);

    stage.keys(pane, &["my draft"]);
    stage.wait_for_text(pane, "my draft");
    let long = "\"\\ \u{2028}🙂\r\n".repeat(9000);
    for (number, opening) in ["/new", "!mkdir typed", "-x @README.md", &long].into_iter().enumerate() {
        let text = format!("{opening}\n\t한글 $HOME  \n[[say {number}]]\n");
        assert_eq!(stage.outcome(pane, &format!("whole-{number}"), &text, 0)["reply"], format!("heard {number}"));
        assert_heard(&stage, &text);
    }
    assert!(stage.screen(pane).contains("my draft") && !stage.world.project().join("typed").exists());
    stage.keys(pane, &["C-u"]);

    during_a_turn(&stage, pane);
    at_a_question_and_in_a_menu(&stage, pane);
    at_a_limit(&stage, pane);
    after_a_turn_that_was_ended(&stage, pane);

    // The session keeps the agent that a person chose, and its model.
    stage.keys(pane, &["Tab"]);
    stage.wait_for_text(pane, "Plan ·");
    stage.prompt(pane, "[[say planning]]");
    settle(&stage, pane, "heard planning");
    stage.outcome(pane, "plan", "[[say still planning]]", 0);
    let request = stage.model.requests().pop().unwrap();
    assert_eq!(request.body["model"], "second");
    assert!(request.body["messages"].as_array().unwrap().last().unwrap().to_string().contains("Plan Mode"));

    run_command(&stage, pane, "/undo", "Undo previous message");
    stage.wait_for_text(pane, "reverted");
    assert!(stage.tell(pane, &[], "[[say undone]]").stderr.contains("/redo"));
    stage.keys(pane, &["C-x", "r"]);
    stage.wait_until("the redo", || !stage.screen(pane).contains("reverted"));

    // A call that is too long is made again after a compaction, and that one has the reply.
    assert_eq!(stage.outcome(pane, "compacted", "[[overflow once]]", 0)["reply"], "it fits now");
    assert!(stage.screen(pane).contains("Compaction"));

    // The reply of one that was killed is still found.
    queue(&stage, pane, "last", "[[say last]]");
    stage.wait_for_text(pane, "heard last");
    let agent = stage.eventually("the turn's end", || stage.agents().pop().filter(|agent| agent["state"] == "idle"));
    stage.signal(&agent, "KILL");
    stage.wait_until("it to go", || stage.agents().is_empty());
    let repeated = stage.report(0, &["tell", "--json", "--wait", "--id", "last", "a", "[[say last]]"]);
    assert_eq!(repeated["reply"], "heard last");
}

fn during_a_turn(stage: &Stage, pane: &str) {
    stage.prompt(pane, "[[hold call]]");
    stage.wait_for_model("[[hold call]]");
    assert_eq!(queue(stage, pane, "call", "[[say after the call]]"), "queued");
    stage.release("call");
    assert_eq!(stage.outcome(pane, "call", "[[say after the call]]", 0)["reply"], "heard after the call");
    assert_heard(stage, "[[say after the call]]");

    stage.prompt(pane, "[[run mkdir approved]]");
    stage.wait_for_text(pane, APPROVAL);
    assert_eq!(queue(stage, pane, "approval", "[[say after the approval]]"), "queued");
    assert!(stage.screen(pane).contains(APPROVAL) && !stage.world.project().join("approved").exists());
    stage.answer(pane, "Enter", APPROVAL);
    assert_eq!(stage.outcome(pane, "approval", "[[say after the approval]]", 0)["reply"], "heard after the approval");
    assert_heard(stage, "[[say after the approval]]");

    // The reply is that at the turn's end, after its tool calls, and no later message may change it.
    let slow = "[[run until test -e go; do sleep 0.1; done]]";
    stage.tell(pane, &["--wait", "--id", "tools", "--timeout", "1"], slow).exits(1);
    stage.wait_for_model(slow);
    assert_eq!(stage.tell(pane, &["--timeout", "1"], "[[say too early]]").exits(1).json()["may_still_run"], false);
    std::fs::write(stage.world.project().join("go"), "").unwrap();
    assert_eq!(stage.outcome(pane, "tools", slow, 0)["reply"], "ran it");
}

fn at_a_question_and_in_a_menu(stage: &Stage, pane: &str) {
    stage.prompt(pane, "[[ask Which colour?]]");
    stage.wait_for_text(pane, "esc dismiss");
    assert_eq!(queue(stage, pane, "question", "[[say after the question]]"), "queued");
    assert!(stage.screen(pane).contains("esc dismiss"));
    stage.answer(pane, "Enter", "esc dismiss");
    assert_eq!(stage.outcome(pane, "question", "[[say after the question]]", 0)["reply"], "heard after the question");

    press_until(&stage.world, pane, "C-p", |screen| screen.contains("Commands"));
    assert_eq!(stage.outcome(pane, "menu", "[[say behind the menu]]", 0)["reply"], "heard behind the menu");
    assert!(stage.screen(pane).contains("Commands"));
    stage.answer(pane, "Escape", "Commands");
}

/// opencode stays in its turn until the reset, which here is an hour away.
fn at_a_limit(stage: &Stage, pane: &str) {
    let tell = || stage.tell(pane, &["--wait", "--id", "limit"], "[[fail 429 Usage limit reached]]");
    let limited = tell();
    assert!(limited.stderr.contains("usage limit"), "{}", limited.stderr);
    let told = limited.exits(1).json();
    assert_eq!((&told["delivery"], &told["may_still_run"]), (&"taken".into(), &true.into()));
    interrupt(stage, pane);
    let told = tell().exits(1).json();
    assert_eq!((&told["delivery"], &told["may_still_run"]), (&"taken".into(), &false.into()));
}

fn after_a_turn_that_was_ended(stage: &Stage, pane: &str) {
    let park = |id: &str, text: &str| {
        stage.prompt(pane, "[[run mkdir refused]]");
        stage.wait_for_text(pane, APPROVAL);
        queue(stage, pane, id, text);
        stage.answer(pane, "Escape", APPROVAL);
        stage.wait_for_idle(pane, "opencode");
        let parked = stage.tell(pane, &["--wait", "--id", id, "--blocked-timeout", "0"], text);
        assert!(parked.stderr.contains("parked"), "{}", parked.stderr);
        assert_eq!((parked.exits(5).json()["delivery"].as_str(), stage.times_heard(text)), (Some("queued"), 0));
    };
    park("parked", "left over");
    stage.prompt(pane, "[[say go on]]");
    assert_eq!(stage.outcome(pane, "parked", "left over", 0)["reply"], "heard go on");
    assert_heard(stage, "left over");
    stage.wait_for_idle(pane, "opencode");

    queue(stage, pane, "escaped", "[[hold escaped]]");
    stage.wait_for_model("[[hold escaped]]");
    interrupt(stage, pane);
    assert_eq!(stage.outcome(pane, "escaped", "[[hold escaped]]", 1)["delivery"], "taken");
    let failed = stage.tell(pane, &["--wait"], "[[fail 401 No such key]]");
    assert!(failed.stderr.contains("met an error (No such key)"), "{}", failed.stderr);

    // A parked message does not follow a person to another session, and is not left to run in the old one.
    park("left", "never to run");
    run_command(stage, pane, "/new", "New session");
    stage.wait_for_text(pane, "Ask anything");
    stage.prompt(pane, "[[say anew]]");
    settle(stage, pane, "heard anew");
    let left = stage.tell(pane, &["--wait", "--id", "left"], "never to run");
    assert!(left.stderr.contains("was withdrawn"), "{}", left.stderr);
    stage.keys(pane, &["C-x", "l"]);
    stage.wait_for_text(pane, "Sessions");
    stage.keys(pane, &["Down", "Enter"]);
    settle(stage, pane, "mkdir refused");
    stage.outcome(pane, "back", "[[say back]]", 0);
    assert!(stage.model.requests().last().unwrap().prompt_with("left over").is_some());
    assert_eq!(stage.times_heard("never to run"), 0);
}

#[track_caller]
fn queue(stage: &Stage, pane: &str, id: &str, text: &str) -> Value {
    stage.tell(pane, &["--id", id], text).exits(0).json()["delivery"].clone()
}

#[track_caller]
fn assert_heard(stage: &Stage, text: &str) {
    assert!(stage.model.requests().last().unwrap().turns.contains(&Turn::User(text.to_owned())), "{text:.80}");
    assert_eq!(stage.times_heard(text), 1);
}
