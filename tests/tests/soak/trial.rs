//! The steps of what a batch runs.

/// A handover or a review. All those of a batch take each step side by side.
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
