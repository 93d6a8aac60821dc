//! What a seed decides of a review.

use std::time::Duration;

use fastrand::Rng;

use crate::plan::AT_A_TIME;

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
    /// The server stays up, so the review must come to its end.
    pub(crate) is_calm: bool,
}

impl ReviewPlan {
    pub(crate) fn batch(seed: u64) -> Vec<Self> {
        use {Change::*, Mishap::*, Point::*};
        let (mut random, is_calm) = (Rng::with_seed(seed), seed % 10 != 2);
        let cue = |random: &mut Rng, points: &[Point]| Cue {
            point: *random.choice(points).unwrap(),
            // Mostly short, as a `demo` answers at once.
            pause: Duration::from_millis(100).mul_f64(random.f64().powi(4)),
        };
        let draw = |number| {
            let manner = random.choice([Manner::Attached, Manner::Detached, Manner::Calls]).unwrap();
            let mishap = match random.choice([None, KillCoordinator, KillCoordinator, KillExecutor, KillReviewer]) {
                _ if number == 0 && !is_calm => KillServer,
                Some(KillExecutor) if manner == Manner::Calls => KillCoordinator,
                drawn => drawn.unwrap(),
            };
            let mishap = (mishap, cue(&mut random, &[ReviewerStarted, Asked(1), Answered(1), Asked(2), Answered(2)]));
            // Mostly around the round that approves.
            let points = [ReviewerStarted, Asked(1), Answered(1), Asked(2), Asked(2), Asked(2), Answered(2), Over];
            let change = (random.choice([Edit, Add, Remove, Commit]).unwrap(), cue(&mut random, &points));
            Self { manner, rounds: random.u32(2..=3), mishap, change: (random.u8(..4) != 0).then_some(change), is_calm }
        };
        (0..AT_A_TIME).map(draw).collect()
    }
}
