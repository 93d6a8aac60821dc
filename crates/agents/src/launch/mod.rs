//! Which agent to start, and how.
//!
//! [`Config::load`] reads the user's settings, [`Config::choose_targets`] turns flags and words into targets,
//! [`Config::launch`] says what to run for one of them, and [`Config::screen_state`] what its screen shows.

mod additions;
mod checkup;
mod choice;
mod command;
pub(crate) mod config;
mod environment;
mod model;
mod resume;
mod running;
mod screen;
mod tags;
mod target;
mod variables;
mod words;

pub use checkup::check_config;
pub use choice::{Choice, TargetSource};
pub use command::{Command, Launch, LaunchRequest};
pub use config::Config;
use handover_sys::{Error, Result, Vars, var};
pub use target::{MAX_TARGETS, Target};
