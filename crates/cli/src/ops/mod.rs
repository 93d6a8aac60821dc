//! One function for each operation, typed in and out. Nothing here prints.
//!
//! What joins two crates lives here. An input derives `Args` to be a verb's flags, and `Deserialize` to be a tool's
//! arguments. Its fields' doc comments are what a person or a model reads. An operation that is one call of `run`
//! needs no function here.

pub(crate) mod agents;
mod app;
pub(crate) mod brief;
pub(crate) mod doctor;
mod failure;
pub(crate) mod handover;
pub(crate) mod hosts;
pub(crate) mod ledger;
pub(crate) mod list;
pub(crate) mod names;
pub(crate) mod notes;
pub(crate) mod prune;
mod replies;
pub(crate) mod reviews;
pub(crate) mod sessions;
pub(crate) mod steps;
pub(crate) mod tab_wait;
pub(crate) mod tabs;
pub(crate) mod values;
pub(crate) mod which;

pub(crate) use app::{App, Notice};
pub(crate) use failure::{Failure, redacted};
