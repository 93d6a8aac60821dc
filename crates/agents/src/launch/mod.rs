//! Which agent to start, and how.
//!
//! [`Config::load`] reads the user's settings, [`Config::choose_targets`] turns flags and words into targets,
//! [`Config::launch`] says what to run for one of them, and [`Config::screen_state`] what its screen shows.

mod command;
pub(crate) mod config;
mod environment;
mod looks;
mod profile;
mod running;
mod screen;
mod styles;
mod tags;
mod target;
mod variables;
mod words;

use std::ffi::{OsStr, OsString};

pub use command::{Command, Launch, LaunchRequest};
pub use config::Config;
pub use environment::is_under_shared_daemon;
use handover_sys::Vars;
pub use screen::ScreenState;
pub use target::{Choice, MAX_TARGETS, Target, TargetSource};

use handover_sys::Error;

/// An empty variable counts as unset.
fn var<'a>(vars: &'a Vars, name: &str) -> Option<&'a OsStr> {
    vars.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
}
