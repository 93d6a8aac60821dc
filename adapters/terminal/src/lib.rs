//! The backend for those who run no multiplexer.
//!
//! Each surface is a *holder*: a detached process with a pty, a screen and a private socket. A window of the user's
//! terminal app is only a *viewer* of it, so a tab also works where no window can be opened.
//!
//! Holder and viewer are one program, which is `handover-display` or else your own:
//!
//! ```no_run
//! # use handover_display_core::{Context, Registry};
//! # use handover_display_terminal::{TerminalFactory, run_if_asked};
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
//!     if let Some(ended) = run_if_asked(&std::env::args_os().collect::<Vec<_>>(), &context) {
//!         return Ok(ended?);
//!     }
//!     let registry = Registry::new().with(TerminalFactory::new(std::env::current_exe()?))?;
//!     # Ok(())
//! }
//! ```

mod address;
mod apps;
mod backend;
mod client;
mod create;
mod entry;
mod factory;
mod folder;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod holder;
mod screen;
mod variables;
mod viewer;
mod wire;

pub use entry::run_if_asked;
pub use factory::TerminalFactory;
pub use viewer::{Left, attach};

/// The backend's name in flags and handles.
pub const NAME: &str = "terminal";
