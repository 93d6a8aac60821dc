//! An agent calls `review` from a tool call, mends what is found, and calls it again.

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_tests::holders::{Holders, signal};
use nix::sys::signal::Signal;
use serde_json::json;

use super::assert_approved_in_the_second_round;
use super::desk::{Desk, Mood};
use super::model::{FILE, HAVE_IT_REVIEWED, LETTER, MENDED, OVERREACH, REQUEST};
use crate::model::TAKING_OVER;

/// Kills the running `review`, and waits until its agent has made the next call.
fn kill_the_call(desk: &Desk, calls: &Holders) {
    let [(call, _)] = &calls.running("review")[..] else { panic!("{:?}", calls.running("review")) };
    signal(call, Signal::SIGKILL);
    desk.wait_until("the next call", || calls.running("review").iter().any(|(next, _)| next != call));
}

/// The call is killed once while its reviewer starts, and once while that works.
fn is_reviewed_until_it_is_approved(desk: &Desk, pane: &str, caller: Agent, reviewer: Agent) {
    let (command, calls) = (desk.command_line(&["review", "--task", "Accept quoted commas"]), Holders::of(&desk.world));
    desk.set_mood(Mood::Slow);
    desk.prompt(pane, &format!("{HAVE_IT_REVIEWED}{command}"));
    desk.wait_until("the reviewer's tab", || desk.world.panes().len() == 3);
    kill_the_call(desk, &calls);
    desk.wait_until("the request", || !desk.heard(reviewer, REQUEST).is_empty());
    kill_the_call(desk, &calls);
    desk.set_mood(Mood::Diligent);

    let outputs = desk.eventually("four calls", || Some(desk.outputs_of(caller, &command)).filter(|it| it.len() == 4));
    assert!(outputs[2].contains("code 6") && outputs[2].contains(&format!("\n> {OVERREACH}")), "{}", outputs[2]);
    assert!(outputs[3].contains("> Nothing is wrong") && !outputs[3].contains("code 6"), "{}", outputs[3]);
    assert_eq!(desk.world.read(format!("project/{FILE}")).trim(), MENDED);
    assert_approved_in_the_second_round(&desk.status(), &[reviewer.name()]);

    // One conversation has had the first prompt and both requests, and nothing else.
    assert_eq!([TAKING_OVER, REQUEST, LETTER].map(|words| desk.heard(reviewer, words).len()), [1, 2, 2]);
    assert_eq!((desk.prompts_received(), desk.world.panes().len()), (1, 3));
    assert!(desk.heard(reviewer, REQUEST)[1].contains(&format!("changed since round 1: \"{FILE}\"\n")));
}

#[test]
fn claude_is_reviewed_by_codex() {
    let Some(desk) = Desk::new(&[Claude, Codex]) else { return };
    let pane = desk.open_agent(&["claude", &format!("--allowedTools=Bash({} *)", desk.command_line(&["review"]))]);
    is_reviewed_until_it_is_approved(&desk, &pane, Claude, Codex);
}

#[test]
fn codex_is_reviewed_by_claude_once_it_has_the_rule_that_the_error_gives() {
    let Some(desk) = Desk::new(&[Codex, Claude]) else { return };
    let (rules, helper) = ("home/.codex/rules/handover.rules", json!(desk.helper));
    let older = format!(r#"prefix_rule(pattern=[{helper}, ["start", "launch", "close-current"]], decision="allow")"#);
    desk.world.write(rules, &older);
    desk.world.write("project/a.txt", "two\n");
    let (pane, command) = (desk.open_agent(&["codex", "--no-daemon"]), desk.command_line(&["review"]));
    desk.ask(&pane, &[&command]);
    let error = desk.output_of(&command);
    let line = error.lines().map(str::trim).find(|line| line.starts_with("prefix_rule("));
    assert!(error.contains("~/.codex/rules/handover.rules") && desk.world.runs().is_empty(), "{error}");
    desk.world.write(rules, format!("{older}\n{}\n", line.unwrap()));
    desk.world.tmux(&["kill-pane", "-t", &pane]);

    let pane = desk.open_agent(&["codex", "--no-daemon"]);
    is_reviewed_until_it_is_approved(&desk, &pane, Codex, Claude);
}
