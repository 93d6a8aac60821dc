//! Sessions, transcripts and usage.
//!
//! A [`Session`] is found by id, as a project's newest, or as the [`Caller`]'s own. A
//! [`Checkpoint`] turns its transcript into a brief without calling a model.

mod caller;
pub(crate) mod checkpoint;
mod harness;
mod last;
mod process;
mod session;
pub(crate) mod transcript;

pub use caller::{Caller, own_session_id};
pub use checkpoint::{Checkpoint, CheckpointOptions, Saved};
pub use harness::Harness;
pub use process::session_of_process;
pub use session::Session;

pub use crate::prune::prune_checkpoints;
