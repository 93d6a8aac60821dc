//! A session at its usage limit: how far it had got, what it is told, and keeping it from work that has moved on.

mod hold;
mod progress;
mod words;

pub use hold::{Hold, folder_of, folders};
pub use progress::Progress;
pub use words::{GO_ON, is_notice, moved_notice};
