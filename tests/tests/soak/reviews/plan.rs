//! What a seed decides of a review.
//!
//! At one moment the coordinator, a member or the server may be killed. At another, in three of four, a file is edited,
//! added or removed, or a commit is made. The review is then continued to its end, and asked for its verdict once more.

use std::time::Duration;

use fastrand::Rng;

use crate::trial::short_pause;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// `start --rounds`.
    Attached,
    /// The same with `--detach`, and `wait --done` beside its board.
    Detached,
    /// The soak is the executor, and calls `review`.
    Calls,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mishap {
    None,
    KillCoordinator,
    KillExecutor,
    KillReviewer,
    KillServer,
}

/// What the user does to the tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Edit,
    Add,
    Remove,
    Commit,
}

/// How far a review has got. The numbers are rounds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Point {
    ReviewerStarted,
    Asked(u32),
    Answered(u32),
    /// The first attempt has ended.
    Over,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cue {
    pub(crate) point: Point,
    pub(crate) pause: Duration,
}

#[derive(Debug, Clone)]
pub(crate) struct ReviewPlan {
    pub(crate) manner: Manner,
    /// With 2, a change in the round that approves leaves no round for the new tree.
    pub(crate) rounds: u32,
    pub(crate) mishap: (Mishap, Cue),
    pub(crate) change: Option<(Change, Cue)>,
    /// No fault hits its whole batch, so the review must come to its end.
    pub(crate) is_calm: bool,
}

impl ReviewPlan {
    pub(crate) fn draw(is_calm: bool, random: &mut Rng) -> Self {
        use {Change::*, Mishap::*, Point::*};
        let cue = |random: &mut Rng, points: &[Point]| Cue {
            point: *random.choice(points).unwrap(),
            pause: short_pause(100, random),
        };
        let manner = random.choice([Manner::Attached, Manner::Detached, Manner::Calls]).unwrap();
        let mishap = match random.choice([None, KillCoordinator, KillCoordinator, KillExecutor, KillReviewer]) {
            Some(KillExecutor) if manner == Manner::Calls => KillCoordinator,
            drawn => drawn.unwrap(),
        };
        let mishap = (mishap, cue(random, &[ReviewerStarted, Asked(1), Answered(1), Asked(2), Answered(2)]));
        // Mostly around the round that approves.
        let points = [ReviewerStarted, Asked(1), Answered(1), Asked(2), Asked(2), Asked(2), Answered(2), Over];
        let change = (random.choice([Edit, Add, Remove, Commit]).unwrap(), cue(random, &points));
        Self { manner, rounds: random.u32(2..=3), mishap, change: (random.u8(..4) != 0).then_some(change), is_calm }
    }
}
