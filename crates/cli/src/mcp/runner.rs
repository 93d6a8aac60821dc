//! Running a tool on a thread of its own, with its progress and its cancellation.

use std::time::Duration;

use handover_agents::running::session_variable;
use handover_display_core::{Error, ErrorKind, Result};
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, JsonObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use tokio::sync::mpsc::unbounded_channel;
use tokio::sync::oneshot;

use super::call::Call;
use super::tool::{Tool, failure};
use crate::ops::App;
use crate::process::runtime;

/// Some clients give up on a call that is silent for long.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// What the main thread has, on which the verbs do the same work.
const STACK_BYTES: usize = 8 << 20;

/// Runs a tool. Cancelling drops its work, as Ctrl-C does a verb's.
pub(super) async fn run(
    tool: Tool,
    arguments: JsonObject,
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
    let runtime = runtime(&call.app.context)?;
    let result = runtime.block_on(async {
        let mut work = std::pin::pin!(tool.call(call.clone(), arguments));
        tokio::select! {
            biased;
            _ = cancelled => {}
            result = &mut work => return Ok(result),
        }
        if call.must_finish() {
            return Ok(work.await);
        }
        Err(Error::new(ErrorKind::Refused, "the call was cancelled"))
    });
    runtime.shutdown_background();
    result
}
