//! The steps of what a batch runs.

use std::time::Duration;

use fastrand::Rng;

/// A handover, a review or a conversation. All those of a batch take each step side by side.
pub(crate) trait Trial: Send {
    /// The first attempt, with its fault.
    fn begin(&mut self);

    /// Continues the run or gives it up, and then tidies while the others are still at work.
    fn carry_on(&mut self);

    /// Each pruned while others were at work, and rightly left what might be theirs.
    fn tidy(&mut self);

    /// What must still hold once the whole batch is over.
    fn audit(&self) {}
}

/// How long after its moment a fault lands. Mostly soon, as the narrowest windows follow right after each moment.
pub(crate) fn short_pause(most_ms: u64, random: &mut Rng) -> Duration {
    Duration::from_millis(most_ms).mul_f64(random.f64().powi(3))
}
