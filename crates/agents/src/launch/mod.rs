//! Which agent to start, and how.
//!
//! [`Config::load`] reads the user's settings, [`Config::choose_targets`] turns flags and words into targets,
//! [`Config::launch`] says what to run for one of them, and [`Config::screen_state`] what its screen shows.

mod command;
pub(crate) mod config;
mod profile;
mod redact;
mod screen;
mod tags;
mod target;
mod variables;
mod words;

use std::ffi::{OsStr, OsString};

pub use command::{Command, Launch, LaunchRequest};
pub use config::Config;
pub use handover_brief::Vars;
pub use screen::ScreenState;
pub use target::{Choice, MAX_TARGETS, Target, TargetSource};

pub use crate::shell::join;

/// A mistake in what the user gave us: the config file, a variable or the targets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What is wrong, and where.
    pub message: String,
    /// How to put it right.
    pub hint: String,
}

impl Error {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}

/// An empty variable counts as unset.
fn var<'a>(vars: &'a Vars, name: &str) -> Option<&'a OsStr> {
    vars.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
}
