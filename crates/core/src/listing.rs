//! What a host's list of all its tabs says of one.

use crate::Health;

/// One answer of [`DisplayBackend::survey`](crate::DisplayBackend::survey).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// What `health` would give.
    Known(Health),
    /// The tab is there. The list does not tell whether its first process has ended.
    Open,
    /// The list does not tell, so `health` is asked.
    Unclear,
}
