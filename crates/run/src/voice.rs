//! What a handover says: its progress, and the commands that it gives people and receivers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use handover_sys::shell;

use crate::TargetState;
use crate::directory::Run;

/// Progress, as it happens.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The run exists. [`launch`](crate::Handover::launch) continues it from here, whatever happens next.
    #[non_exhaustive]
    Run {
        /// The run directory.
        dir: PathBuf,
        /// Whether it is an unfinished run that was found again.
        continued: bool,
    },
    /// A command is about to run.
    #[non_exhaustive]
    Launching {
        /// Whose it is.
        target: String,
        /// The command, without its prompt and secrets.
        command: String,
        /// Whether the agent will act without asking.
        bypasses_approvals: bool,
    },
    /// A target's state has changed.
    #[non_exhaustive]
    Target {
        /// Its name.
        target: String,
        /// Its new state.
        state: TargetState,
        /// The reason, or else how to see its tab.
        detail: Option<String>,
    },
    /// Something has happened in a round of a review.
    #[non_exhaustive]
    Round {
        /// Its number.
        round: u32,
        /// One sentence. It may quote an agent, with credentials redacted.
        what: String,
    },
    /// A round waits for other targets than before.
    #[non_exhaustive]
    Awaiting {
        /// Its number.
        round: u32,
        /// Those whose part is open.
        targets: Vec<String>,
    },
    /// Something that the user should know.
    Warning(String),
    /// The source will be checked once more after this pause, and then closed.
    SourceCloseScheduled(Duration),
    /// The source is closed next. If it is the caller's own tab, a process that wants to outlive it
    /// must ignore SIGHUP and SIGTERM from now on.
    ClosingSource,
}

#[derive(Clone)]
pub(crate) struct Voice {
    /// The absolute path of the `handover-display` program.
    pub(crate) helper: String,
    pub(crate) on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Voice {
    pub(crate) fn tell(&self, event: Event) {
        (self.on_event)(event);
    }

    /// One of our own commands on a run, as a shell line.
    pub(crate) fn command_line(&self, verb: &str, run: &Run, rest: &[&str]) -> String {
        shell::join([&self.helper, verb, "--run-dir", &run.dir.to_string_lossy()].iter().chain(rest))
    }
}
