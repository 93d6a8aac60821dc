//! Listing, aborting and tidying runs.

mod abort;
mod listing;
mod prune;

pub use listing::RunSummary;
pub use prune::{Kept, Pruned};
