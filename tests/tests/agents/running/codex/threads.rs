//! Which thread each Codex shows.

use handover_display_agent_rig::Agent::{Codex, Omx};

use super::Daemon::{self, With, Without};
use super::{APPROVAL, blank, by_hand, clear, converse, hold, is_gone, open, settle, stage};
use crate::scene::cases;

cases!(two_in_one_folder_are_told_apart: without_the_daemon(Without), with_the_daemon(With));

fn two_in_one_folder_are_told_apart(daemon: Daemon) {
    let Some(stage) = stage(Codex) else { return };
    let (one, two) = (by_hand(&stage, daemon), blank(&stage, daemon));
    hold(&stage, &two, "two");
    let (first, second) = (stage.shows(&one, "idle"), stage.shows(&two, "working"));
    assert!(first["name"] != second["name"] && stage.agents().len() == 2);

    // A sub-agent's thread is newer, and at work. Its approval is shown in its parent's tab.
    stage.prompt(&one, "[[delegate hold part]]");
    stage.wait_for_model("[[hold part]]");
    settle(&stage, &one, "after the delegate");
    assert_eq!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    stage.prompt(&one, "[[delegate escalate touch part]]");
    stage.wait_for_text(&one, APPROVAL);
    stage.shows(&one, "waiting");
    stage.answer(&one, "y", APPROVAL);
    stage.release("part");
    stage.wait_for_idle(&one, "codex");

    // The cleared thread is still loaded when it is resumed.
    clear(&stage, &one, "after the delegate");
    assert_ne!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    stage.prompt(&one, &format!("/resume {}", first["session_id"].as_str().unwrap()));
    settle(&stage, &one, "after the delegate");
    assert_eq!(stage.shows(&one, "idle")["session_id"], first["session_id"]);
    assert_eq!(stage.shows(&two, "working")["session_id"], second["session_id"]);

    stage.signal(&second, "KILL");
    is_gone(&stage, &second);
    assert_eq!(stage.agents().len(), 1);
}

cases!(a_turn_that_a_killed_codex_left_open_is_over: without_the_daemon(Without), with_the_daemon(With));

/// One Codex is killed, and another, which runs already, takes over the lock that it left.
fn a_turn_that_a_killed_codex_left_open_is_over(daemon: Daemon) {
    let Some(stage) = stage(Codex) else { return };
    // The caller knows nothing of this home.
    let home = stage.world.path("moved");
    std::fs::rename(stage.world.path("home/.codex"), &home).unwrap();
    // So that the stage finds the daemon, and ends it.
    let daemons = stage.world.write("home/.codex/config.toml", "").with_file_name("app-server-daemon");
    std::os::unix::fs::symlink(home.join("app-server-daemon"), daemons).unwrap();
    stage.world.tmux(&["set-environment", "-g", "CODEX_HOME", "../moved"]);
    let (pane, heir) = (blank(&stage, Without), by_hand(&stage, daemon));
    stage.tell(&pane, &[], "too early").refused("until its thread has had a prompt");
    hold(&stage, &pane, "never");
    let killed = stage.shows(&pane, "working");
    stage.signal(&killed, "KILL");
    is_gone(&stage, &killed);

    let thread = killed["session_id"].as_str().unwrap();
    assert!(home.join(format!("thread-writer-locks/{thread}.lock")).exists());
    stage.prompt(&heir, &format!("/resume {thread}"));
    settle(&stage, &heir, "[[hold never]]");
    assert_eq!(stage.shows(&heir, "idle")["session_id"], thread);
    // Behind a turn, it need not wait for a look at the queue.
    hold(&stage, &heir, "heir");
    stage.tell(&heir, &["--id", "again"], "[[say again]]").ok();
    stage.release("heir");
    assert_eq!(stage.outcome(&heir, "again", "[[say again]]", 0)["reply"], "heard again");
}

#[test]
fn a_damaged_rollout_makes_only_its_own_codex_unknown() {
    let Some(stage) = stage(Codex) else { return };
    let (one, two) = (by_hand(&stage, Without), by_hand(&stage, Without));
    let name = format!("*{}.jsonl", stage.shows(&one, "idle")["session_id"].as_str().unwrap());
    let rollout = stage.world.run("find", ["../home/.codex/sessions", "-name", &name]);
    stage.world.run("sh", ["-c", r#"echo '{"version": 2}' >>"$0""#, rollout.trim()]);
    assert!(
        stage.shows(&one, "unknown")["detail"].as_str().unwrap().contains("a form that this version does not know")
    );
    stage.tell(&one, &[], "hello?").refused("its rollout cannot be read");
    stage.shows(&two, "idle");
}

#[test]
fn a_codex_that_turns_to_anothers_thread_is_unknown_and_gets_no_message() {
    let Some(stage) = stage(Codex) else { return };
    let (one, two) = (by_hand(&stage, With), blank(&stage, With));
    converse(&stage, &two, "second");
    let first = stage.shows(&one, "idle");
    stage.prompt(&two, &format!("/resume {}", first["session_id"].as_str().unwrap()));
    settle(&stage, &two, "heard hello");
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
