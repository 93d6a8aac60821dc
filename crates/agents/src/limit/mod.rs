//! A session at its usage limit: what it is told, and keeping it from work that has moved on.

mod hold;
mod words;

pub use hold::{Hold, folder_of, folders};
pub use words::{GO_ON, is_notice, moved_notice};
