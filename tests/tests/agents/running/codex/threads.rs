//! Which thread each Codex shows.

use handover_display_agent_rig::Agent::{Codex, Omx};
use handover_display_agent_rig::press_until;

use super::Daemon::{self, With, Without};
use super::{APPROVAL, answer, blank, by_hand, clear, converse, hold, is_gone, kill, open, settle, stage};
use crate::scene::cases;

cases!(two_in_one_folder_are_told_apart: without_the_daemon(Without), with_the_daemon(With));

fn two_in_one_folder_are_told_apart(daemon: Daemon) {
    let Some(stage) = stage(Codex) else { return };
    let (one, two) = (by_hand(&stage, daemon), blank(&stage, daemon));
    hold(&stage, &two, "two");
    let (first, second) = (stage.shows(&one, "idle"), stage.shows(&two, "working"));
    assert!(first["name"] != second["name"] && stage.agents().len() == 2);

    // Its sub-agent's thread is newer, and at work. That one's approval is shown in its tab.
    stage.prompt(&one, "[[delegate hold part]]");
    stage.wait_for_model("[[hold part]]");
    settle(&stage, &one, "after the delegate");
    assert_eq!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    stage.prompt(&one, "[[delegate escalate touch part]]");
    stage.wait_for_text(&one, APPROVAL);
    stage.shows(&one, "waiting");
    answer(&stage, &one, "y", APPROVAL);
    stage.release("part");
    stage.wait_for_idle(&one, "codex");

    // The cleared thread is still loaded when it is resumed.
    clear(&stage, &one, "after the delegate");
    assert_ne!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    stage.prompt(&one, &format!("/resume {}", first["session_id"].as_str().unwrap()));
    settle(&stage, &one, "after the delegate");
    assert_eq!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    assert_eq!(stage.shows(&two, "working")["session_id"], second["session_id"]);

    kill(&stage, &second);
    is_gone(&stage, &second);
    assert_eq!(stage.agents().len(), 1);
}

#[test]
fn a_turn_that_a_killed_codex_left_open_is_over_when_its_thread_is_resumed() {
    let Some(mut stage) = stage(Codex) else { return };
    let pane = blank(&stage, Without);
    stage.tell(&pane, &[], "too early").refused("until its thread has had a prompt");
    hold(&stage, &pane, "never");
    let killed = stage.shows(&pane, "working");
    kill(&stage, &killed);
    is_gone(&stage, &killed);

    // The caller knows nothing of this home.
    let (home, thread) = (stage.world.path("moved"), killed["session_id"].as_str().unwrap());
    std::fs::rename(stage.world.path("home/.codex"), &home).unwrap();
    stage.world.tmux(&["set-environment", "-g", "CODEX_HOME", "../moved"]);
    stage.world.unset("CODEX_HOME");
    assert!(home.join(format!("thread-writer-locks/{thread}.lock")).exists());
    let pane = open(&stage, &["codex", "resume", "--no-daemon", thread]);
    assert_eq!(stage.shows(&pane, "idle")["session_id"], thread);
    assert_eq!(stage.tell(&pane, &["--wait"], "[[say again]]").ok().json()["reply"], "heard again");
}

#[test]
fn a_codex_that_turns_to_anothers_thread_is_unknown_and_gets_no_message() {
    let Some(stage) = stage(Codex) else { return };
    let (one, two) = (by_hand(&stage, With), blank(&stage, With));
    converse(&stage, &two, "second");
    let first = stage.shows(&one, "idle");
    stage.prompt(&two, &format!("/resume {}", first["session_id"].as_str().unwrap()));
    press_until(&stage.world, &two, "Enter", |screen| screen.contains("heard hello"));
    assert!(stage.shows(&two, "unknown")["session_id"].is_null());
    stage.tell(&two, &[], "to whom?").refused("nothing tells which thread");
    assert_eq!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
}

#[test]
fn omx_started_by_hand_is_one_agent_that_takes_messages() {
    let Some(stage) = stage(Omx) else { return };
    let pane = open(&stage, &["omx", "--direct"]);
    hold(&stage, &pane, "a");
    stage.shows(&pane, "working");
    assert_eq!(stage.tell(&pane, &["--id", "a"], "[[say b]]").ok().json()["delivery"], "queued");
    assert_eq!(stage.agents().len(), 1);
    stage.release("a");
    assert_eq!(stage.tell(&pane, &["--id", "a", "--wait"], "[[say b]]").ok().json()["reply"], "heard b");
}
