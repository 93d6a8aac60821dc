//! Each state of Claude Code shows in time, whoever started it.

use handover_display_core::shell::join;
use serde_json::Value;

use super::{APPROVAL, MANUAL, RESET, Stage, choose_next, settle, stage, start};

#[test]
fn two_in_one_folder_are_each_followed_through_every_state() {
    let Some(stage) = stage() else { return };
    let (ours, theirs) = (start(&stage, "a"), stage.open_agent(&MANUAL));
    let (receiver, other) = (stage.shows(&ours, "idle"), stage.shows(&theirs, "idle"));
    assert_eq!((&receiver["name"], &receiver["cwd"]), (&"a".into(), &other["cwd"]));
    assert_eq!(other["name"], format!("claude-{:.8}", other["session_id"].as_str().unwrap()));
    assert_eq!((&other["agent"], &other["evidence"]), (&"claude-code".into(), &"agent".into()));

    for (pane, bystander, word) in [(&ours, &theirs, "ours"), (&theirs, &ours, "theirs")] {
        let before = stage.shows(bystander, "idle");
        through_turns(&stage, pane, word);
        through_dialogs(&stage, pane, word);
        through_errors(&stage, pane);
        through_commands(&stage, pane);
        assert_eq!(stage.shows(bystander, "idle"), before);
    }

    stage.prompt(&theirs, "/exit");
    stage.wait_until("it to quit", || stage.agents().len() == 1);
    stage.signal(&receiver, "KILL");
    stage.wait_until("it to go", || stage.agents().is_empty());
    assert!(stage.world.path(format!("home/.claude/sessions/{}.json", receiver["pid"])).exists());
}

/// Asserts the state, and that its detail comes to hold `words`. The transcript is written after the status file.
#[track_caller]
fn shows_with(stage: &Stage, pane: &str, state: &str, words: &str) -> Value {
    let has_words = |agent: &Value| agent["detail"].as_str().is_some_and(|detail| detail.contains(words));
    stage.eventually(words, || Some(stage.shows(pane, state)).filter(has_words))
}

fn through_turns(stage: &Stage, pane: &str, word: &str) {
    let hold = |cue: &str| {
        stage.prompt(pane, cue);
        stage.wait_for_model(cue);
        stage.shows(pane, "working");
    };
    hold(&format!("[[hold {word}]]"));
    stage.release(word);
    settle(stage, pane, &format!("heard {word}"));
    stage.shows(pane, "idle");

    hold(&format!("[[hold {word} for ever]]"));
    stage.keys(pane, &["Escape"]);
    stage.wait_until("the interrupt", || !stage.screen(pane).contains("esc to interrupt"));
    stage.shows(pane, "idle");
    // The prompt is back in the box.
    stage.keys(pane, &["C-u"]);
    stage.wait_for_idle(pane, "claude");
}

fn through_dialogs(stage: &Stage, pane: &str, word: &str) {
    stage.world.write("project/job.sh", "touch \"$1.began\"; until [ -e \"$1.ends\" ]; do sleep 0.05; done");
    stage.prompt(pane, &format!("[[run sh job.sh {word}]]"));
    stage.wait_for_text(pane, APPROVAL);
    shows_with(stage, pane, "waiting", &format!("Bash: sh job.sh {word}"));
    stage.answer(pane, "Enter", APPROVAL);
    stage.wait_until("the job", || stage.world.project().join(format!("{word}.began")).exists());
    shows_with(stage, pane, "working", "Bash: sh job.sh");
    stage.world.write(format!("project/{word}.ends"), "");
    settle(stage, pane, "ran it");
    stage.shows(pane, "idle");

    stage.prompt(pane, "[[run mkdir refused]]");
    stage.wait_for_text(pane, APPROVAL);
    shows_with(stage, pane, "waiting", "Bash: mkdir refused");
    stage.answer(pane, "Escape", APPROVAL);
    stage.shows(pane, "idle");

    stage.prompt(pane, "[[ask 어느 색?]]");
    stage.wait_for_text(pane, "enter to select");
    shows_with(stage, pane, "waiting", "어느 색?");
    stage.answer(pane, "Enter", "enter to select");
    settle(stage, pane, "a fine choice");

    stage.prompt(pane, "/model");
    stage.wait_for_text(pane, "Select model");
    shows_with(stage, pane, "waiting", "dialog open");
    stage.answer(pane, "Escape", "Select model");
    stage.shows(pane, "idle");
}

fn through_errors(stage: &Stage, pane: &str) {
    for (cue, state, words) in [
        ("[[throttle]]", "failed", "not your usage limit"),
        ("[[overload]]", "failed", "529"),
        ("[[limit]]", "limited", "hit your 5-hour limit"),
    ] {
        stage.prompt(pane, cue);
        stage.wait_for_text(pane, words);
        let resets_at = shows_with(stage, pane, state, words)["resets_at"].take();
        let resets_at = resets_at.as_str().map(|time| time.parse::<jiff::Timestamp>().unwrap().as_second());
        assert_eq!(resets_at, (state == "limited").then_some(*RESET));
    }
    stage.prompt(pane, "[[say it is back]]");
    settle(stage, pane, "heard it is back");
    stage.shows(pane, "idle");
}

fn through_commands(stage: &Stage, pane: &str) {
    let session = || stage.shows(pane, "idle")["session_id"].take();
    let first = session();
    stage.prompt(pane, "/compact");
    settle(stage, pane, "Compacted");
    assert_eq!(session(), first);
    stage.prompt(pane, "/clear");
    stage.wait_until("an empty screen", || !stage.screen(pane).contains("Compacted"));
    stage.wait_until("a new session", || session() != first);
}

#[test]
fn one_is_seen_before_its_status_file_and_in_a_home_of_its_own_and_a_headless_one_never() {
    let Some(stage) = stage() else { return };
    let open = |words: &[&str]| stage.world.tmux(&["new-window", "-P", "-F", "#{pane_id}", &join(words)]);
    open(&["claude", "mcp", "serve"]);
    open(&["claude", "-p", "[[hold headless]]"]);
    stage.wait_for_model("[[hold headless]]");
    assert_eq!(stage.agents(), Vec::<Value>::new());

    stage.world.write("elsewhere/.claude.json", r#"{"hasCompletedOnboarding": true}"#);
    let home = format!("CLAUDE_CONFIG_DIR={}", stage.world.path("elsewhere").display());
    let pane = &open(&[&["env", &home], &MANUAL[..]].concat());
    stage.wait_for_text(pane, "Trust this folder?");
    let untrusted = stage.shows(pane, "waiting");
    assert_eq!((&untrusted["evidence"], &untrusted["session_id"]), (&"screen".into(), &Value::Null));
    choose_next(&stage, pane, "Yes, I trust");
    stage.wait_for_idle(pane, "claude");
    stage.wait_until("its records", || stage.shows(pane, "idle")["evidence"] == "agent");
    assert_eq!(stage.tell(pane, &["--wait"], "[[say from afar]]").ok().json()["reply"], "heard from afar");
    assert_eq!(stage.agents().len(), 1);
    stage.release("headless");
}
