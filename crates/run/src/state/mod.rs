//! What the user's state directory knows of a run. Unlike the run directory, it is trusted. No host is asked here.

mod folder;
pub(crate) mod limits;
mod models;
mod records;
mod targets;

pub(crate) use folder::{RunState, StateFinder};
pub(crate) use limits::{Attempt, Case, Limit, Moved};
pub(crate) use records::{
    DEFAULT_BLOCKED_TIMEOUT, Identity, KeptSession, Place, Posted, ReceiverRecord, Record, Source,
};
