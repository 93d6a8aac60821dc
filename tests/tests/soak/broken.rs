//! Each counter can rise: the soak is given the command inside a wrapper that breaks one rule.

use std::time::Duration;

use crate::batch::Batch;
use crate::hosts::Tmux;
use crate::plan::{Fault, Moment, Plan, Sequel};
use crate::tally::Counter;

/// Logged as the product logs it, which makes the soak wait for a close that is under way.
const CLOSE_SOURCE: &str = r#"close_source() {
    echo '{"event":"source_close_requested"}' >>../runs/0/run/state.jsonl
    exec tmux kill-pane -t "$TMUX_PANE"; }"#;

/// Runs one handover through `wrapper`, and asserts that the counter names each of `breaches`.
#[track_caller]
fn assert_counted(wrapper: &str, fault: Fault, counter: Counter, breaches: &[&str]) {
    let Some(batch) = Batch::<Tmux>::new(0, false, Some(&format!("{CLOSE_SOURCE}\n{wrapper}"))) else { return };
    let tally = batch.run(&[Plan {
        is_verified: false,
        targets: 1,
        closes_source: counter == Counter::SourceClosedEarly,
        fault,
        moment: Moment::Answered,
        pause: Duration::ZERO,
        choice: 0,
        sequel: Sequel::GiveUp,
    }]);
    for breach in breaches {
        assert!(tally.details(counter).any(|detail| detail.contains(breach)), "{breach:?} was missed:\n{tally}");
    }
}

#[test]
fn closing_the_source_without_waiting_for_ready() {
    let wrapper = r#"[ "$1" = start ] && { "$real" "$@" --no-wait; close_source; }"#;
    assert_counted(wrapper, Fault::SilentReceiver, Counter::SourceClosedEarly, &["ready.json"]);
}

#[test]
fn closing_the_source_without_looking_at_the_receiver() {
    let wrapper = r#"[ "$1" = start ] && {
        "$real" "$@" --no-wait
        until "$real" validate --run-dir ../runs/0/run; do sleep 0.1; done
        while kill -0 "$(cat ../agents/0/r0a.starts)"; do sleep 0.1; done
        close_source; }"#;
    assert_counted(wrapper, Fault::KillReceiver, Counter::SourceClosedEarly, &["an agent for r0a"]);
}

#[test]
fn typing_into_one_tab_and_closing_others() {
    let wrapper = r#"[ "$1" = validate ] && {
        tmux -L default send-keys -t %1 y
        until [ -s ../user/bystander/typed ]; do sleep 0.1; done
        tmux -L default kill-pane -t %1 \; kill-pane -t %2; }"#;
    let breaches = ["was sent y", "%1 was closed", "the source was closed"];
    assert_counted(wrapper, Fault::None, Counter::OtherTabTouched, &breaches);
}

#[test]
fn forgetting_a_receiver_and_starting_another() {
    let wrapper = r#"[ "$1" = start ] && {
        "$real" "$@" --no-wait
        rm -r ~/.local/state/handover-display/index ~/.local/state/handover-display/runs/*/receiver-*
        "$real" "$@" --no-wait
        until [ "$(wc -l <../agents/0/r0a.starts)" -eq 2 ]; do sleep 0.1; done
        tmux kill-pane -t %3; exit; }"#;
    assert_counted(wrapper, Fault::SilentReceiver, Counter::SecondAgent, &["started 2 times"]);
}

#[test]
fn calling_an_unanswered_run_complete() {
    let wrapper = r#"case $1 in
        start) "$real" "$@" --no-wait | sed 's/"complete": *false/"complete": true/'; exit;;
        validate) exit 0;; esac"#;
    assert_counted(
        wrapper,
        Fault::SilentReceiver,
        Counter::FalselyComplete,
        &["reported without", "`validate` passed"],
    );
}

#[test]
fn an_abort_that_does_nothing() {
    let breaches = ["the tab", "the process", "the file"];
    assert_counted(r#"[ "$1" = abort ] && exit 0"#, Fault::None, Counter::LeftBehind, &breaches);
}
