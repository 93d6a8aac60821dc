//! Profiles: how to start an agent, and what its screen shows.

mod builder;
mod resolved;
mod words;
mod written;

pub(crate) use builder::in_code;
pub(crate) use resolved::{PROMPT, Resolved};
pub(crate) use words::split;
pub(crate) use written::Mistake;
pub use written::Profile;
