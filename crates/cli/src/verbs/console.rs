//! What every verb is given: the operations' needs, and the terminal that shows what they do.

use std::sync::Arc;

use handover_display_core::{BackendFactory, Context, Error, Result};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::output::{self, Exit};
use super::progress::Progress;
use crate::ops::App;
use crate::process::runtime;

pub(super) struct Console {
    pub(super) app: App,
    pub(super) json: bool,
    pub(super) progress: Progress,
}

impl Console {
    pub(super) fn new(context: Context, json: bool, added: Vec<Arc<dyn BackendFactory>>) -> Self {
        let progress = Progress::default();
        let shown = progress.clone();
        Self {
            app: App {
                context,
                config: Default::default(),
                added,
                is_confined: false,
                on_notice: Arc::new(move |notice| shown.show(notice)),
            },
            json,
            progress,
        }
    }

    /// Prints `value` as JSON if that was asked for, and otherwise `text`.
    pub(super) fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Exit> {
        self.progress.finish();
        if self.json { output::json(value) } else { output::line(&text()) }
    }

    /// Runs an async verb. Ctrl-C drops it, which ends any child process, and says how to continue.
    pub(super) fn block_on(&self, verb: impl Future<Output = Result<Exit>>) -> Result<Exit> {
        let runtime = runtime(&self.app.context)?;
        let result = runtime.block_on(async {
            let mut interrupt =
                signal(SignalKind::interrupt()).map_err(|error| Error::io("watch for Ctrl-C", &error))?;
            tokio::select! {
                result = verb => result,
                _ = interrupt.recv() => Ok(self.progress.interrupted(self.app.helper().ok().as_deref())),
            }
        });
        self.progress.finish();
        // Work on another thread, such as a read of stdin, must not hold up the exit.
        runtime.shutdown_background();
        result
    }
}
