//! One call of a tool: who makes it, its progress, and its cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Result};
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, JsonObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::tool::{Tool, failure};
use crate::app::App;

/// Some clients give up on a call that is silent for long.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// What the main thread has, on which the verbs do the same work.
const STACK_BYTES: usize = 8 << 20;

/// What a tool is given besides its arguments.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) app: App,
    progress: UnboundedSender<String>,
    must_finish: Arc<AtomicBool>,
}

impl Call {
    /// Tells the client what is happening, if it asked to be told.
    pub(super) fn report(&self, message: impl Into<String>) {
        let _ = self.progress.send(message.into());
    }

    /// From here on the call runs to its end, even if it is cancelled or the client is gone.
    pub(super) fn see_through(&self) {
        self.must_finish.store(true, Ordering::Relaxed);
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

/// Runs a tool. Cancelling drops its work, as Ctrl-C does a verb's.
pub(super) async fn run(
    tool: Tool,
    arguments: JsonObject,
    mut app: App,
    request: RequestContext<RoleServer>,
) -> CallToolResult {
    // Codex names its session in each call, and not in the server's variables.
    if let Some(thread) = request.meta.get("threadId").and_then(|id| id.as_str()) {
        app.context = app.context.with_var("CODEX_THREAD_ID", thread);
    }
    let (progress, mut messages) = unbounded_channel();
    let call = Call { app, progress, must_finish: Arc::default() };
    let (cancelled, (sender, mut outcome)) = (request.ct.clone().cancelled_owned(), oneshot::channel());
    // Whatever a tool waits for, it holds up neither the other calls nor the protocol.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ = sender.send(work(&tool, arguments, &call, cancelled).unwrap_or_else(|error| failure(&error)));
    });
    if let Err(error) = thread {
        return failure(&Error::io("start the call", &error));
    }

    let mut sent = 0.0;
    let mut notify = async |message: String| {
        let Some(token) = request.meta.get_progress_token().filter(|_| !request.ct.is_cancelled()) else { return };
        sent += 1.0;
        let _ = request.peer.notify_progress(ProgressNotificationParam::new(token, sent).with_message(message)).await;
    };
    let mut latest = "working".to_owned();
    let relay = async {
        loop {
            match tokio::time::timeout(HEARTBEAT, messages.recv()).await {
                Ok(Some(message)) => latest = message,
                Ok(None) => std::future::pending().await,
                Err(_) => {}
            }
            notify(latest.clone()).await;
        }
    };
    let result = tokio::select! {
        biased;
        result = &mut outcome => result,
        never = relay => never,
    };
    while let Ok(message) = messages.try_recv() {
        notify(message).await;
    }
    result.unwrap_or_else(|_| failure(&Error::new(ErrorKind::Io, "the call ended without a result")))
}

/// Runs a tool on a runtime of its own, until it ends or is cancelled.
fn work(tool: &Tool, arguments: JsonObject, call: &Call, cancelled: impl Future) -> Result<CallToolResult> {
    let runtime = call.app.runtime()?;
    let result = runtime.block_on(async {
        let mut work = std::pin::pin!(tool.call(call.clone(), arguments));
        tokio::select! {
            biased;
            _ = cancelled => {}
            result = &mut work => return Ok(result),
        }
        if call.must_finish.load(Ordering::Relaxed) {
            return Ok(work.await);
        }
        Err(Error::new(ErrorKind::Refused, "the call was cancelled"))
    });
    runtime.shutdown_background();
    result
}
