//! One function for each operation, typed in and out. Nothing here prints.
//!
//! What joins two crates lives here. An input that derives `Deserialize` is a tool's arguments as well, and its doc
//! comments are what a model reads.

mod app;
pub(crate) mod brief;
mod failure;
pub(crate) mod handover;
pub(crate) mod hosts;
pub(crate) mod ledger;
pub(crate) mod list;
pub(crate) mod notes;
pub(crate) mod prune;
pub(crate) mod sessions;
pub(crate) mod steps;
pub(crate) mod tabs;

pub(crate) use app::{App, Notice};
pub(crate) use failure::{Failure, redacted};
