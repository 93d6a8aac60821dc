//! What a look at the user's set-up finds. Each crate checks what it knows, and changes nothing.

mod anonymous;
mod check;
mod system;
mod version;

pub use anonymous::Anonymiser;
pub use check::{Check, Outcome, without_quoted};
pub use system::{check_git, check_state};
pub use version::Version;
