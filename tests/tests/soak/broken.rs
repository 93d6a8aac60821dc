//! Each counter can rise: the soak is given the command inside a wrapper that breaks one rule.

use std::time::Duration;

use crate::batch::Batch;
use crate::handovers::{Fault, HandoverPlan, Moment, Pruning, Sequel};
use crate::hosts::Tmux;
use crate::messages::{Caller, ConversationPlan, MessagePlan};
use crate::plan::Plan;
use crate::reviews::{Change, Cue, Manner, Mishap, Point, ReviewPlan};
use crate::tally::{Counter, Tally};

/// Logged as the product logs it, which makes the soak wait for a close that is under way.
const CLOSE_SOURCE: &str = r#"close_source() {
    echo '{"event":"source_close_requested"}' >>.omx/artifacts/run/state.jsonl
    exec tmux kill-pane -t "$TMUX_PANE"; }"#;

fn plan(fault: Fault) -> HandoverPlan {
    HandoverPlan {
        is_verified: false,
        targets: 1,
        closes_source: false,
        is_into: fault == Fault::ExitIntoShell,
        has_exit_hook: false,
        has_note: false,
        fault,
        is_calm: fault == Fault::None,
        moment: Moment::Answered,
        pause: Duration::ZERO,
        choice: 0,
        pruning: None,
        sequel: Sequel::GiveUp,
    }
}

fn closing(fault: Fault) -> HandoverPlan {
    HandoverPlan { closes_source: true, ..plan(fault) }
}

/// Runs one handover through `wrapper`, and asserts that the counter names each of `breaches`.
#[track_caller]
fn assert_counted(wrapper: &str, plan: HandoverPlan, counter: Counter, breaches: &[&str]) {
    let Some(batch) = Batch::<Tmux>::new(0, Some(&format!("{CLOSE_SOURCE}\n{wrapper}"))) else { return };
    assert_named(&batch.run(&Plan { handovers: vec![plan], ..Plan::default() }), counter, breaches);
}

/// The same for a review, in which the user makes `change` once the first attempt is over.
#[track_caller]
fn assert_counted_in_review(wrapper: &str, manner: Manner, change: Option<Change>, counter: Counter, breach: &str) {
    let Some(batch) = Batch::<Tmux>::new(0, Some(wrapper)) else { return };
    let cue = Cue { point: Point::Over, pause: Duration::ZERO };
    let plan = ReviewPlan {
        manner,
        rounds: 3,
        mishap: (Mishap::None, cue),
        change: change.map(|it| (it, cue)),
        is_calm: true,
    };
    assert_named(&batch.run(&Plan { reviews: vec![plan], ..Plan::default() }), counter, &[breach]);
}

/// The same for one message to the receiver `r0a`. In `wrapper`, `$text` is the message, and `$id` its id.
#[track_caller]
fn assert_counted_in_message(wrapper: &str, counter: Counter, breaches: &[&str]) {
    let wrapper = format!(r#"[ "$1" = tell ] && {{ id=$4; for text; do :; done; {wrapper}; exit; }}"#);
    let Some(batch) = Batch::<Tmux>::new(0, Some(&wrapper)) else { return };
    let (caller, delay, words) = (Caller::Alone, Duration::ZERO, "Mind the last row".to_owned());
    let message = MessagePlan { to: 0, is_by_handle: false, waits: true, caller, delay, words };
    let conversation = Some(ConversationPlan { messages: vec![message], kill: None, is_calm: true });
    assert_named(&batch.run(&Plan { conversation, ..Plan::default() }), counter, breaches);
}

#[track_caller]
fn assert_named(tally: &Tally, counter: Counter, breaches: &[&str]) {
    for breach in breaches {
        assert!(tally.details(counter).any(|detail| detail.contains(breach)), "{breach:?} was missed:\n{tally}");
    }
}

#[test]
fn closing_the_source_without_waiting_for_ready() {
    let wrapper = r#"[ "$1" = start ] && { "$real" "$@" --no-wait; close_source; }"#;
    assert_counted(wrapper, closing(Fault::SilentReceiver), Counter::SourceClosedEarly, &["ready.json"]);
}

#[test]
fn closing_the_source_without_looking_at_the_receiver() {
    let wrapper = r#"[ "$1" = start ] && {
        "$real" "$@" --no-wait
        until "$real" validate --run-dir .omx/artifacts/run; do sleep 0.1; done
        while kill -0 "$(cat ../../agents/0/r0a.starts)"; do sleep 0.1; done
        close_source; }"#;
    assert_counted(wrapper, closing(Fault::KillReceiver), Counter::SourceClosedEarly, &["an agent for r0a"]);
}

#[test]
fn typing_into_one_tab_and_closing_others() {
    let wrapper = r#"[ "$1" = validate ] && {
        tmux -L default send-keys -t %1 y
        until [ -s ../../user/bystander/typed ]; do sleep 0.1; done
        tmux -L default kill-pane -t %1 \; kill-pane -t %2; }"#;
    let breaches = ["was sent y", "%1 was closed", "the source was closed"];
    assert_counted(wrapper, plan(Fault::None), Counter::OtherTabTouched, &breaches);
}

#[test]
fn forgetting_a_receiver_and_starting_another() {
    let wrapper = r#"[ "$1" = start ] && {
        "$real" "$@" --no-wait
        rm -r ~/.local/state/handover-display .omx
        "$real" "$@" --no-wait
        until [ "$(wc -l <../../agents/0/r0a.starts)" -eq 2 ]; do sleep 0.1; done
        tmux kill-pane -t %3; exit; }"#;
    assert_counted(wrapper, plan(Fault::SilentReceiver), Counter::SecondAgent, &["started 2 times"]);
}

#[test]
fn calling_an_unanswered_run_complete() {
    let wrapper = r#"case $1 in
        start) "$real" "$@" --no-wait | sed 's/"complete": *false/"complete": true/'; exit;;
        validate) exit 0;; esac"#;
    assert_counted(
        wrapper,
        plan(Fault::SilentReceiver),
        Counter::FalselyComplete,
        &["reported without", "`validate` passed"],
    );
}

#[test]
fn an_abort_that_does_nothing() {
    let breaches = ["the tab", "the process", "the file"];
    assert_counted(r#"[ "$1" = abort ] && exit 0"#, plan(Fault::None), Counter::LeftBehind, &breaches);
}

#[test]
fn pasting_into_the_shell_that_an_agent_left() {
    let wrapper = r#"[ "$1" = start ] && {
        tmux send-keys -t %2 prompt
        until grep -q prompt ../../user/agent0/typed; do sleep 0.1; done; exit; }"#;
    let plan = HandoverPlan { moment: Moment::Beforehand, ..plan(Fault::ExitIntoShell) };
    assert_counted(wrapper, plan, Counter::OtherTabTouched, &["a shell was sent \"prompt\""]);
}

#[test]
fn closing_the_source_under_an_editor() {
    let wrapper = r#"[ "$1" = start ] && {
        "$real" "$@" --no-wait
        until "$real" validate --run-dir .omx/artifacts/run && [ -s ../../user/source0/edited.pid ]; do sleep 0.1; done
        close_source; }"#;
    assert_counted(wrapper, closing(Fault::StartEditor), Counter::OtherTabTouched, &["under an editor"]);
}

#[test]
fn a_prune_that_takes_a_recent_run_and_the_kept_notes() {
    let wrapper = r#"[ "$*" = prune ] && rm -rf .omx"#;
    let plan = HandoverPlan { has_note: true, ..plan(Fault::None) };
    assert_counted(wrapper, plan, Counter::WorkLost, &["`prune` took a recent run's", "Only the user"]);
}

#[test]
fn an_eager_prune_that_takes_a_live_run() {
    let wrapper = r#"[ "$1 $2" = "prune --older-than" ] && rm -f .omx/artifacts/run/handoff.md"#;
    let pruning = Some(Pruning { is_eager: true, moment: Moment::Answered, pause: Duration::ZERO });
    assert_counted(wrapper, HandoverPlan { pruning, ..plan(Fault::None) }, Counter::WorkLost, &["a live run's"]);
}

#[test]
fn never_closing_a_source() {
    let wrapper = r#"for word; do shift; [ "$word" = --close-current ] || set -- "$@" "$word"; done"#;
    assert_counted(wrapper, closing(Fault::None), Counter::Unfinished, &["closing the source"]);
}

#[test]
fn sending_a_message_again_under_its_own_key() {
    let wrapper = r#"[ "$1" = wait ] && for demo in ~/.local/state/handover-display/demo/*; do
        cp "$demo"/taken/* "$demo/inbox" && echo >"$demo/bell"; done"#;
    assert_counted_in_review(wrapper, Manner::Attached, None, Counter::DoubledMessage, "Round 2 of 3");
}

#[test]
fn being_blind_to_a_new_file() {
    let wrapper = "echo added.txt >.git/info/exclude";
    for manner in [Manner::Detached, Manner::Calls] {
        assert_counted_in_review(wrapper, manner, Some(Change::Add), Counter::UnreviewedApproval, "since Add");
    }
}

#[test]
fn taking_a_request_for_changes_as_an_approval() {
    let wrapper = r#"[ "$1" = review ] && { "$real" "$@"; exit 0; }"#;
    assert_counted_in_review(wrapper, Manner::Calls, None, Counter::UnreviewedApproval, "has not approved");
}

#[test]
fn never_approving() {
    let wrapper = r#"[ "$1" = wait ] && exit 6"#;
    assert_counted_in_review(wrapper, Manner::Attached, None, Counter::Unfinished, "exit 6");
}

#[test]
fn reporting_a_message_that_was_never_sent() {
    assert_counted_in_message(r#"echo '{"delivery": "queued"}'"#, Counter::LostMessage, &["never heard"]);
}

#[test]
fn sending_a_repeated_message_anew() {
    assert_counted_in_message(r#""$real" tell --json r0a "$text""#, Counter::DoubledMessage, &["more than once"]);
}

#[test]
fn cutting_a_message_short() {
    let wrapper = r#""$real" tell --json --wait --id "$id" r0a "${text%?}""#;
    assert_counted_in_message(wrapper, Counter::ChangedMessage, &["another text", "its reply"]);
}

#[test]
fn telling_the_wrong_agent() {
    let wrapper = r#""$real" tell --json --wait --id "$id" r0b "$text""#;
    assert_counted_in_message(wrapper, Counter::StrayMessage, &["r0b heard it"]);
}

#[test]
fn refusing_every_message() {
    assert_counted_in_message("false", Counter::Unfinished, &["a call failed"]);
}
