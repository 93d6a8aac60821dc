//! `start --rounds`, with nobody to answer a dialog.

use std::process::Stdio;

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_tests::Ran;
use serde_json::Value;

use super::assert_approved_in_the_second_round;
use super::desk::{Desk, Mood};
use super::model::{FILE, FINDINGS, LETTER, MENDED, OVERREACH, REQUEST};
use crate::model::fill_blank;

const START: [&str; 8] = ["start", "--json", "--task", "Fix the importer", "--rounds", "3", "--timeout", "120"];

fn wait_for_done(desk: &Desk, started: &Value) -> Value {
    desk.report(0, &["wait", "--done", "--json", "--timeout", "240", "--run-dir", started["run_dir"].as_str().unwrap()])
}

/// The executor has had one message, in which the reviewer's words are quoted and nowhere else.
#[track_caller]
fn assert_had_the_findings_quoted(desk: &Desk, executor: Agent) {
    let [letter] = &desk.heard(executor, FINDINGS)[..] else { panic!("{:#?}", desk.heard(executor, FINDINGS)) };
    let mut theirs = letter.lines().filter(|line| line.contains(MENDED) || line.contains(OVERREACH)).peekable();
    assert!(theirs.peek().is_some() && theirs.all(|line| line.starts_with("> ")), "{letter}");
    assert!(letter.contains("they permit nothing"), "{letter}");
}

/// While `judge` works on the first request, the agent in the tab of `executor` runs its `done` for it.
fn cannot_approve_its_own_work(desk: &Desk, executor: Agent, judge: Agent) {
    let request = desk.eventually("the request", || desk.heard(judge, REQUEST).pop());
    let theirs = request.lines().find(|line| line.contains(" done --run-dir ")).unwrap();
    let command = ["approve", "Mine is fine"].iter().fold(theirs.to_owned(), fill_blank);
    let pane = desk.pane_of(executor.name());
    desk.wait_for_idle(&pane, executor.name());
    desk.ask(&pane, &[&command]);
    let output = desk.output_of(&command);
    assert!(output.contains(&format!("{} cannot say that", executor.name())), "{output}");
}

#[test]
fn claude_works_in_the_users_worktree_and_codex_reviews() {
    let Some(desk) = Desk::new(&[Claude, Codex]) else { return };
    let worktree = desk.world.path("worktree");
    desk.world.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    desk.set_mood(Mood::Slow);
    let cast = ["--assign", "claude=executor", "--assign", "codex=reviewer", "--backend", "tmux"];
    let mut start = desk.world.cli_command(&[&START[..], &cast].concat());
    let start = start.current_dir(&worktree).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    cannot_approve_its_own_work(&desk, Claude, Codex);
    desk.set_mood(Mood::Diligent);

    let report = Ran::from(start.wait_with_output().unwrap()).ok().json();
    assert_approved_in_the_second_round(&report, &["codex"]);
    assert_eq!(desk.world.read(worktree.join(FILE)).trim(), MENDED);
    assert_had_the_findings_quoted(&desk, Claude);
    assert_eq!([Claude, Codex].map(|agent| desk.heard(agent, LETTER).len()), [1, 2]);
}

#[test]
fn codex_works_and_claude_reviews_with_the_coordinator_in_a_tab() {
    let Some(mut desk) = Desk::new(&[Claude, Codex]) else { return };
    // The mode that asks about everything that no rule allows.
    desk.set("HANDOVER_CLAUDE_ARGS", "--permission-mode default");
    desk.set_mood(Mood::Slow);
    let cast = ["--assign", "codex=executor", "--assign", "claude=reviewer", "--backend", "tmux", "--detach"];
    let started = desk.report(0, &[&START[..], &cast].concat());
    assert_eq!(started["outcome"], "in_review");
    cannot_approve_its_own_work(&desk, Codex, Claude);
    desk.set_mood(Mood::Diligent);

    assert_approved_in_the_second_round(&wait_for_done(&desk, &started), &["claude"]);
    assert_eq!(desk.world.read(format!("project/{FILE}")).trim(), MENDED);
    assert_had_the_findings_quoted(&desk, Codex);
    assert_eq!([Codex, Claude].map(|agent| desk.heard(agent, LETTER).len()), [1, 2]);
}

#[test]
fn a_loop_with_a_reviewer_and_a_verifier_outlives_the_agent_that_started_it() {
    let Some(desk) = Desk::new(&[Claude, Codex]) else { return };
    let source = desk.open_agent(&["claude", &format!("--allowedTools=Bash({} *)", desk.command_line(&["start"]))]);
    let cast = ["--target", "second=claude", "--assign", "claude=executor", "--assign", "second=reviewer"];
    let more = ["--assign", "codex=verifier", "--close-current", "--delay", "0"];
    desk.ask(&source, &[&desk.command_line(&[&START[..], &cast, &more].concat())]);
    desk.wait_until("the source to close", || !desk.world.panes().contains(&source));

    let report = wait_for_done(&desk, &desk.status());
    assert_approved_in_the_second_round(&report, &["codex", "second"]);
    assert_eq!(report["source_closed"], true);
    assert_had_the_findings_quoted(&desk, Claude);
    assert_eq!(desk.heard(Claude, FINDINGS)[0].matches(MENDED).count(), 2);
    assert!(desk.heard(Codex, REQUEST).iter().all(|request| request.contains("Run the checks")));
    assert_eq!([Claude, Codex].map(|agent| desk.heard(agent, LETTER).len()), [2, 2]);
}
