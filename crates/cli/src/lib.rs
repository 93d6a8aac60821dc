//! The `handover-display` command as a library, so that a backend's author can ship it with their
//! backend in it.
//!
//! ```no_run
//! # use handover_display_core::BackendFactory;
//! # fn example(my_factory: impl BackendFactory + 'static) -> std::process::ExitCode {
//! handover_display::Cli::new().backend(my_factory).run()
//! # }
//! ```

mod app;
mod args;
mod handover;
mod manual;
mod mcp;
mod notes;
mod output;
mod progress;
mod sandbox_hint;
#[cfg(feature = "schema")]
#[doc(hidden)]
pub mod schemas;
mod sessions;
mod tabs;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use app::App;
use args::{Arguments, Verb};
use clap::Parser;
use handover_display_core::{BackendFactory, Context, Error, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use output::Exit;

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

    /// Adds a backend. In a tie it comes before the built-in ones.
    pub fn backend(mut self, factory: impl BackendFactory + 'static) -> Self {
        self.added.push(Arc::new(factory));
        self
    }

    /// Runs with this process's arguments and environment. Call it outside any async runtime.
    pub fn run(self) -> ExitCode {
        let words: Vec<OsString> = std::env::args_os().collect();
        if let Some(exit) = sessions::hook::shortcut(&words) {
            return exit.into();
        }
        let arguments = match Arguments::try_parse_from(&words) {
            Ok(arguments) => arguments,
            Err(error) => return output::usage(&error, &words).into(),
        };
        allow_more_open_files();
        let json = arguments.json;
        let result = caller().and_then(|context| dispatch(arguments.verb, &App::new(context, json, self.added)));
        result.unwrap_or_else(|error| output::fail(&error, json)).into()
    }
}

/// macOS starts a shell with a limit of 256, which about 30 targets use up.
fn allow_more_open_files() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        // If this is refused, a target that finds no file left says so.
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(4096)), hard);
    }
}

fn caller() -> Result<Context> {
    let cwd = std::env::current_dir().map_err(|error| {
        Error::io("find the current directory", &error).with_hint("change to a directory that exists")
    })?;
    Ok(Context::new(std::env::vars_os(), cwd))
}

fn dispatch(verb: Verb, app: &App) -> Result<Exit> {
    let has_rule = sandbox_hint::has_rule(&verb);
    let result = match verb {
        Verb::Handover(verb) => handover::run(verb, app),
        Verb::Tabs(verb) => tabs::run(verb, app),
        Verb::Notes(verb) => notes::run(verb, app),
        Verb::Sessions(verb) => sessions::run(verb, app),
        // The path is learnt now, before an upgrade can take the file away.
        Verb::Mcp(flags) => app.helper().and_then(|_| mcp::run(&flags, app)),
        Verb::Completions(flags) => manual::run(&flags, app),
    };
    result.map_err(|error| sandbox_hint::explain(error, has_rule, app))
}
