//! Running a tool on a thread of its own, with its progress and its cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use handover_agents::running::session_variable;
use handover_display_core::{Error, ErrorKind, Result};
use handover_run::Event;
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, JsonObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::tool::{Tool, failure};
use crate::config::LazyConfig;
use crate::ops::{App, Notice};
use crate::process::runtime;

/// Some clients give up on a call that is silent for long.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// What the main thread has, on which the verbs do the same work.
const STACK_BYTES: usize = 8 << 20;

/// Runs a tool. Cancelling drops its work, as Ctrl-C does a verb's.
pub(super) async fn run(
    tool: Tool,
    input: JsonObject,
    mut app: App,
    request: RequestContext<RoleServer>,
) -> CallToolResult {
    if let Some((name, session)) = session_variable(|key| request.meta.get(key)?.as_str()) {
        app.context = app.context.with_var(name, session);
    }
    let (progress, mut messages) = unbounded_channel();
    let call = Call::new(app, progress);
    let (cancelled, (sender, mut outcome)) = (request.ct.clone().cancelled_owned(), oneshot::channel());
    // Whatever a tool waits for, it holds up neither the other calls nor the protocol.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ = sender.send(work(&tool, input, &call, cancelled).unwrap_or_else(|error| failure(&error)));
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
    let runtime = runtime(&call.app.context)?;
    let result = runtime.block_on(async {
        let mut work = std::pin::pin!(tool.call(call.app.clone(), arguments));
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

/// One call of a tool, which turns what its operation tells into progress.
struct Call {
    app: App,
    /// It has to run to its end, even if it is cancelled or the client is gone.
    must_finish: Arc<AtomicBool>,
}

impl Call {
    /// Notes and warnings go on to the server's own stderr.
    fn new(server: App, progress: UnboundedSender<String>) -> Self {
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
                Notice::Sent => is_committed.store(false, Ordering::Relaxed),
                Notice::Sending | Notice::Closing => {}
            }
        };
        // The server outlives changes to the config.
        Self { app: App { on_notice: Arc::new(on_notice), config: LazyConfig::default(), ..server }, must_finish }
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
