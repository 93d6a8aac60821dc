//! What is known of coding agents: how to launch them, what their sessions hold, and how to follow them while they run.
//!
//! Each agent has a folder, in which it implements one trait, and a place in the list of [`Kind`]s. The other modules
//! are the same for all of them.

mod agent;
pub mod census;
pub mod checkpoint;
pub mod checkup;
mod claude;
pub mod clip;
mod codex;
pub mod demo;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod gemini;
mod kind;
pub mod launch;
pub mod limit;
pub mod live;
mod omp;
mod opencode;
mod profile;
pub mod programs;
mod resuming;
pub mod running;
mod screen;
pub mod sessions;
pub mod settings;
mod transcript;
mod trial;
mod usage;

pub use claude::StatusLine;
pub use kind::Kind;
pub use profile::Profile;
pub use resuming::Occupancy;
pub use screen::{Pattern, ScreenState};
pub use transcript::Recorded;
pub use trial::Trial;
pub use usage::{Usage, Window};

/// The JSON Schemas of what this crate stores.
#[cfg(feature = "schema")]
pub const SCHEMAS: handover_sys::Schemas = handover_sys::schemas!["stored/config" => launch::config::Document];
