//! What a seed decides of a batch. The machine decides the rest: where each process is when a fault lands.

use fastrand::Rng;

use crate::handovers::{Fault, HandoverPlan};
use crate::hosts::Host;
use crate::messages::ConversationPlan;
use crate::reviews::{Mishap, ReviewPlan};

/// All that shares one server and one state directory.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) handovers: Vec<HandoverPlan>,
    pub(crate) reviews: Vec<ReviewPlan>,
    pub(crate) conversation: Option<ConversationPlan>,
}

impl Plan {
    pub(crate) fn of<H: Host>(seed: u64, has_small_disks: bool) -> Self {
        let (random, shared) = (&mut Rng::with_seed(seed), shared_fault(seed));
        let (is_calm, reviews) = (shared == Fault::None, if H::IS_SLOW { 1 } else { 2 });
        let mut plan = Self {
            handovers: (0..2 * reviews).map(|_| HandoverPlan::beside(shared, has_small_disks, random)).collect(),
            reviews: (0..reviews).map(|_| ReviewPlan::draw(is_calm, random)).collect(),
            conversation: Some(ConversationPlan::draw(is_calm, random)),
        };
        // A review takes longer than a handover, so its late moments are only met if it gives the cue itself.
        if shared == Fault::KillServer && seed % 20 > 10 {
            plan.reviews[0].mishap.0 = Mishap::KillServer;
        } else if !is_calm {
            plan.handovers[0] = HandoverPlan::with(shared, false, random);
        }
        plan
    }
}

/// These hit the whole batch, so they are kept rare enough for the others to play out.
fn shared_fault(seed: u64) -> Fault {
    match seed % 10 {
        2 => Fault::KillServer,
        4 if seed % 20 == 4 => Fault::LoseState,
        4 => Fault::EmptyState,
        6 => Fault::DeleteSocket,
        7 => Fault::ReuseServersId,
        _ => Fault::None,
    }
}
