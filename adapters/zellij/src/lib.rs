//! The zellij backend, for zellij 0.45 and later. A tab is a tab with one pane, or a pane where no client is attached.
//!
//! Each session has a server of its own. A handle names that server's process, and not the session, whose name can
//! change and be used again. Calls go straight to its socket: `zellij action` shows text to `ps`, waits for every other
//! session, and takes the first reply that comes, which can be another caller's.

mod backend;
mod create;
mod factory;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod gate;
mod handle;
mod listing;
mod messages;
mod program;
mod requests;
mod room;
mod session;
mod sockets;
mod terminal;
mod wire;

pub use factory::ZellijFactory;

const NAME: &str = "zellij";
