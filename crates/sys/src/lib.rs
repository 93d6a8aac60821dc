//! What the other crates of `handover-display` need of the system, each written once.
//!
//! Nothing here reads this process's own environment: the caller's variables are handed in as [`Vars`].

pub mod checkup;
mod error;
pub mod files;
pub mod folders;
pub mod git;
pub mod json;
mod lock;
mod poll;
pub mod process;
pub mod programs;
#[cfg(feature = "redact")]
mod redact;
#[cfg(feature = "schema")]
mod schemas;
pub mod shell;
mod sweep;
pub mod text;
pub mod token;
mod vars;

pub use error::{Error, ErrorKind, Result, unless_gone};
pub use lock::{Held, Lock};
pub use poll::Poll;
#[cfg(feature = "redact")]
pub use redact::Redactor;
#[cfg(feature = "schema")]
pub use schemas::Schemas;
pub use sweep::Sweep;
pub use vars::{Vars, is_among, is_login_variable, is_variable_name, var};

/// The most that a backend reads of one reply from its host: 16 MiB.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
