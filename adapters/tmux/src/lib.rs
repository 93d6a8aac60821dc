//! The tmux backend, for tmux 3.3a and later. A surface is a pane, in a window of its own or in a split.
//!
//! Each call is one run of the `tmux` client. The check that a handle still names its pane and the
//! action on that pane are one command to the server, so nothing can come between them.

mod backend;
mod client;
mod create;
mod factory;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod guard;
mod history;
mod log;
mod notify;
mod pane;
mod server;
mod sessions;
mod split;
mod survey;

pub use factory::TmuxFactory;

const NAME: &str = "tmux";
