//! What is known of coding agents: how to launch them, and what their sessions hold.

mod files;
pub mod hooks;
pub mod install;
pub mod launch;
pub mod programs;
mod prune;
#[cfg(feature = "schema")]
#[doc(hidden)]
pub mod schemas;
pub mod sessions;
mod shell;
