//! Listing, aborting and tidying runs. Only tabs that we opened are closed here.

mod abort;
mod listing;
mod prune;

pub(crate) use abort::{abort, refuse_if_at_work};
pub use listing::RunSummary;
pub(crate) use listing::{known_runs, runs};
pub(crate) use prune::prune;
pub use prune::{Kept, Pruned};
