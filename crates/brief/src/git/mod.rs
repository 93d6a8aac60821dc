//! The state of a repository, and how two states differ.

mod changes;
mod drift;
mod facts;
mod operation;
mod snapshot;
mod status;
mod tree;

pub use changes::Changes;
pub use drift::{Drift, DriftKind};
pub use facts::GitFacts;
pub(crate) use operation::in_progress;
pub use snapshot::GitSnapshot;
pub(crate) use status::{Change, Status, Untracked};
pub use tree::Tree;
