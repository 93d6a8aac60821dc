//! From the rounds and what is seen to the next step.

use std::collections::BTreeMap;
use std::time::Duration;

use super::state::{Event, Letter, Post, Rounds, Told};
use crate::verdicts::Verdict;

/// An agent is idle for a moment between two turns, so one such look is not enough.
const STEADY: Duration = Duration::from_secs(1);
/// A limit that outlasts its reset is tried again after this many seconds, and then after ever longer ones.
const SHORTEST_RETRY: u64 = 60;

/// Where a target's agent stands, as far as the rounds care.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Condition {
    /// It works, has a message to come to, or has not been looked at.
    #[default]
    Busy,
    /// Its turn is over, and no message of ours waits.
    Resting,
    OnAPerson,
    /// `resets_at` is absent if it is not known, or the agent needs no waking.
    Limited {
        resets_at: Option<u64>,
    },
    /// It may run, and cannot be given a message.
    Unreachable,
    Exited,
}

/// A condition, and how long every look has shown it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Seen {
    pub(crate) condition: Condition,
    pub(crate) lasted: Duration,
}

/// All that is known beside the events.
#[derive(Debug, Clone, Default)]
pub(crate) struct Facts {
    /// The `done`s of the latest round. They are read after the looks, so that none was missed in between.
    pub(crate) done: BTreeMap<String, Option<Verdict>>,
    pub(crate) seen: BTreeMap<String, Seen>,
    /// Seconds since 1970.
    pub(crate) now: u64,
    /// How long a target may keep the rounds waiting without working.
    pub(crate) patience: Duration,
}

/// Why a target's part will not be finished as things are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Why {
    Exited,
    Unreachable,
    OnAPerson,
    /// It has ended its turn with its part open.
    Silent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step {
    Record(Event),
    /// Take the tree, and record [`Event::Submitted`].
    Submit,
    /// Take the tree, and record [`Event::Judged`].
    Judge,
    /// Send this message, unless its id has been sent.
    Deliver(String, Post),
    Wait,
    Halt(String, Why),
    /// There is nothing to do, or nothing until the caller submits a tree.
    Over,
}

impl Rounds {
    pub(crate) fn next(&self, facts: &Facts) -> Step {
        let said = |target: &String| Some(Event::Done { target: target.clone(), verdict: *facts.done.get(target)? });
        if let Some(done) = self.awaited().find_map(said) {
            return Step::Record(done);
        }
        if self.can_be_judged() {
            return Step::Judge;
        }
        if self.awaited().next().is_none() {
            let is_due = self.ending.is_none() && self.cast.most.is_some() && self.latest.tree.is_none();
            return if is_due { Step::Submit } else { Step::Over };
        }
        let seen = |target: &String| facts.seen.get(target).copied().unwrap_or_default();
        if let Some(target) = self.needed().find(|target| seen(target).condition == Condition::Exited) {
            return Step::Halt(target.clone(), Why::Exited);
        }
        let steps = self.awaited().map(|target| self.step_for(target, seen(target), facts));
        // One that is stuck must not keep the others from being asked.
        let rank =
            |step: &Step| [Step::Wait == *step, matches!(step, Step::Halt(..)), matches!(step, Step::Deliver(..))];
        steps.min_by_key(rank).unwrap_or(Step::Wait)
    }

    fn step_for(&self, target: &str, seen: Seen, facts: &Facts) -> Step {
        let told = self.latest.told.get(target).cloned().unwrap_or_default();
        let post = |letter| Step::Record(Event::Posted { target: target.to_owned(), letter, at: facts.now });
        let or_wait = |why: Option<Why>| why.map_or(Step::Wait, |why| Step::Halt(target.to_owned(), why));
        match (seen.condition, told.post.filter(|post| !post.has_arrived)) {
            (Condition::Unreachable, _) => or_wait(why_stuck(seen, facts.patience)),
            (Condition::Limited { resets_at: Some(reset) }, _) if facts.now < reset => Step::Wait,
            (_, Some(post)) => Step::Deliver(target.to_owned(), post),
            _ if !told.is_asked => post(Letter::Request),
            (Condition::Limited { resets_at: Some(reset) }, _) if is_time_to_wake(&told, reset, facts.now) => {
                post(Letter::Waking)
            }
            (Condition::Resting, _) if !told.is_reminded && seen.lasted >= STEADY => post(Letter::Reminder),
            (Condition::Resting, _) if !told.is_reminded => Step::Wait,
            _ => or_wait(why_stuck(seen, facts.patience)),
        }
    }
}

/// Why a target with an open part, which is not going to be told anything, is given up on.
pub(crate) fn why_stuck(Seen { condition, lasted }: Seen, patience: Duration) -> Option<Why> {
    match condition {
        Condition::Exited => Some(Why::Exited),
        _ if lasted < patience.max(STEADY) => None,
        Condition::Resting => Some(Why::Silent),
        Condition::OnAPerson => Some(Why::OnAPerson),
        Condition::Unreachable => Some(Why::Unreachable),
        Condition::Busy | Condition::Limited { .. } => None,
    }
}

fn is_time_to_wake(told: &Told, reset: u64, now: u64) -> bool {
    let Some(woken) = told.woken_at else { return true };
    now.saturating_sub(woken) >= woken.saturating_sub(reset).max(SHORTEST_RETRY)
}
