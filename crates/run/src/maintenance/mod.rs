//! Listing, aborting and tidying runs. Only tabs that we opened are closed here.

mod abort;
mod finding;
mod leftovers;
mod listing;
mod prune;
mod records;

pub(crate) use abort::{abort, refuse_if_at_work};
pub(crate) use finding::find_run;
pub use listing::RunSummary;
pub(crate) use listing::{known_runs, runs};
pub(crate) use prune::prune;
pub use prune::{Kept, Pruned};
