//! Profiles: how to start an agent, and what its screen shows.

mod builder;
mod resolved;
mod written;

pub(crate) use builder::in_code;
pub(crate) use resolved::{MODEL, PROMPT, Resolved};
pub use written::Profile;
pub(crate) use written::{Mistake, Words, split, words};
