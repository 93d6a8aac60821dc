//! The files of a run, in schema 1. No host is asked here. Anyone who can write the project can write these files, so
//! nothing that is executed or closed comes from them.

mod done;
mod handshake;
mod journal;
mod log;
pub(crate) mod markers;
mod offer;
mod package;
mod part;
mod prompt;
mod role;
mod run;
mod turn;
mod validation;
mod wait;
mod watcher;

#[cfg(feature = "schema")]
pub(crate) use done::DoneFile;
pub use done::{Done, Finish};
pub use handshake::{Answer, Marked};
#[cfg(feature = "schema")]
pub(crate) use journal::JournalFile;
pub(crate) use journal::{Journal, cast, present_tree, stored_tree};
#[cfg(feature = "schema")]
pub(crate) use log::LogLine;
pub(crate) use log::Logged;
pub use offer::Handshake;
#[cfg(feature = "schema")]
pub(crate) use offer::OfferFile;
pub(crate) use offer::{LaunchCommand, Offer, OfferedSource, OfferedTarget, ReviewPlan, SCHEMA_VERSION, check_slug};
pub(crate) use package::{Package, REPLACED_PREFIX, STAGING_PREFIX, holds_only_run_files};
pub use part::Part;
pub(crate) use part::how_to_finish;
pub use prompt::Prompt;
pub(crate) use prompt::{prompt, waits_to_be_asked};
pub use role::{Assignment, Role};
pub(crate) use run::DEFAULT_OUT_ROOT;
pub use run::Run;
pub use validation::{TargetMarkers, Validation};
pub(crate) use watcher::Watcher;
