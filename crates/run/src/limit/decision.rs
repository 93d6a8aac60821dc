//! Who gets a limited session's work, and when. Nothing here looks at the world.

use std::time::{Duration, SystemTime};

use handover_agents::launch::Target;

use crate::state::Case;
use crate::state::limits::RESET_MARGIN;

/// One entry of the user's list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Substitute {
    /// Another agent, and the name of its kind.
    Agent { target: Target, kind: String },
    /// The same session, after the reset.
    Wait,
}

/// Where the session is now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Limited,
    /// It no longer shows its limit, is in no turn, and its model has not answered since.
    Stopped,
    /// Its model has answered since.
    WentOn,
    /// It is closed, or in a turn that may meet the limit again, or nothing shows.
    Unseen,
}

/// Who else has a say in the session's work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    Nobody,
    /// A run has taken it.
    Moved,
    /// It is a member of a review.
    Review,
    /// It is a receiver that has not taken its run's work, which is still its source's.
    Starter,
    /// It has a part such as a reviewer's. A successor would take the run's task for its own.
    Role,
}

#[derive(Debug, Clone)]
pub(super) struct Facts<'a> {
    pub(super) case: &'a Case,
    pub(super) standing: Standing,
    pub(super) claim: Claim,
    /// How long after the reset it is told to go on.
    pub(super) waking_delay: Duration,
    /// The kinds that have met a limit, each with the time at which that ends.
    pub(super) limited: Vec<(String, SystemTime)>,
    pub(super) now: SystemTime,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Decision {
    /// Go on with the handover that was begun.
    Continue,
    HandOver(Target),
    /// Tell it to go on, at this time.
    Wait(SystemTime),
    TellToGoOn,
    /// Nobody is free.
    Notify,
    /// Somebody else decides.
    Leave(Claim),
    /// The work goes on without us.
    Close,
    Nothing,
}

pub(super) fn decide(substitutes: &[Substitute], facts: &Facts<'_>) -> Decision {
    match (facts.standing, facts.claim) {
        _ if facts.case.attempt.is_some() => Decision::Continue,
        _ if facts.case.is_over => Decision::Nothing,
        (Standing::WentOn, _) => Decision::Close,
        (Standing::Unseen, _) | (_, Claim::Moved) => Decision::Nothing,
        (_, Claim::Review | Claim::Starter) => Decision::Leave(facts.claim),
        (standing, claim) => match substitutes.iter().find_map(|substitute| offer(substitute, facts)) {
            Some(decision) => decision,
            None if standing == Standing::Stopped => Decision::Nothing,
            None if claim == Claim::Role => Decision::Leave(claim),
            None => Decision::Notify,
        },
    }
}

/// What `substitute` can do, if anything.
fn offer(substitute: &Substitute, facts: &Facts<'_>) -> Option<Decision> {
    let Facts { case, now, .. } = *facts;
    match substitute {
        Substitute::Wait => {
            let due = case.limit.resets_at?.checked_add(facts.waking_delay)?;
            Some(if now < due { Decision::Wait(due) } else { Decision::TellToGoOn })
        }
        Substitute::Agent { target, kind } => {
            let may_move = facts.standing == Standing::Limited && facts.claim == Claim::Nobody;
            let is_limited = facts.limited.iter().any(|(limited, end)| limited == kind && now < *end + RESET_MARGIN);
            let is_free = *kind != case.limit.agent && !is_limited && !case.failed.contains(&target.to_string());
            (may_move && is_free).then(|| Decision::HandOver(target.clone()))
        }
    }
}
