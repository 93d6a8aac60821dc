//! The `handover-display` command as a library, so that a backend's author can ship it with their
//! backend in it.
//!
//! ```no_run
//! # use handover_display_core::BackendFactory;
//! # fn example(my_factory: impl BackendFactory + 'static) -> std::process::ExitCode {
//! handover_display::Cli::new().backend(my_factory).run()
//! # }
//! ```

mod backends;
mod config;
mod mcp;
mod ops;
mod process;
mod schemas;
mod terminal;
mod verbs;

use std::process::ExitCode;
use std::sync::Arc;

use handover_display_core::BackendFactory;
pub use schemas::SCHEMAS;

/// The command line, with the built-in backends and any others.
#[derive(Default)]
#[must_use]
pub struct Cli {
    added: Vec<Arc<dyn BackendFactory>>,
}

impl Cli {
    /// The command with its built-in backends.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a backend. It replaces a built-in one of the same name, and in a tie comes before the others.
    pub fn backend(mut self, factory: impl BackendFactory + 'static) -> Self {
        self.added.push(Arc::new(factory));
        self
    }

    /// Runs with this process's arguments and environment. Call it outside any async runtime.
    pub fn run(self) -> ExitCode {
        verbs::run(&std::env::args_os().collect::<Vec<_>>(), self.added)
    }
}
