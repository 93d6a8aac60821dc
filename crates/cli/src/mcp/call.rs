//! One call of a tool, which turns what its operation tells into progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_core::{Error, Result};
use handover_run::Event;
use tokio::sync::mpsc::UnboundedSender;

use crate::ops::{App, Notice};

/// What a tool is given besides its arguments.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) app: App,
    must_finish: Arc<AtomicBool>,
}

impl Call {
    /// Notes and warnings go on to the server's own stderr.
    pub(super) fn new(server: App, progress: UnboundedSender<String>) -> Self {
        let must_finish = Arc::<AtomicBool>::default();
        let (is_committed, to_server) = (must_finish.clone(), server.on_notice.clone());
        let on_notice = move |notice| {
            if matches!(notice, Notice::Sending | Notice::Closing | Notice::Handover(Event::ClosingSource)) {
                is_committed.store(true, Ordering::Relaxed);
            }
            match notice {
                Notice::Note(_) | Notice::Warning(_) => to_server(notice),
                Notice::Waiting(what) => drop(progress.send(what)),
                Notice::Handover(event) => drop(describe(event).map(|message| progress.send(message))),
                Notice::Sending | Notice::Closing => {}
            }
        };
        Self { app: App { on_notice: Arc::new(on_notice), ..server }, must_finish }
    }

    /// Whether the call has to run to its end, even if it is cancelled or the client is gone.
    pub(super) fn must_finish(&self) -> bool {
        self.must_finish.load(Ordering::Relaxed)
    }

    /// Runs work that waits for files, locks or git, so that cancelling need not wait for it.
    pub(super) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.app.clone();
        let task = tokio::task::spawn_blocking(move || work(&app));
        task.await.map_err(|error| Error::io("finish the call", &error.into()))?
    }
}

fn describe(event: Event) -> Option<String> {
    Some(match event {
        Event::Run { dir, .. } => format!("run: {}", dir.display()),
        Event::Launching { target, command, bypasses_approvals, .. } => {
            format!("starting {target}{}: {command}", if bypasses_approvals { ", without approvals" } else { "" })
        }
        Event::Target { target, state, detail, .. } => {
            format!("{target} is {}{}", state.as_str(), detail.map(|text| format!("; {text}")).unwrap_or_default())
        }
        Event::Warning(warning) => format!("warning: {warning}"),
        Event::SourceCloseScheduled(delay) => format!("closing the source in {delay:?}; cancelling keeps it"),
        Event::ClosingSource => "closing the source".to_owned(),
        _ => return None,
    })
}
