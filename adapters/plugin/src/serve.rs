//! The plugin's side of the protocol, for any Rust backend.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use handover_display_core::process::read_line;
use handover_display_core::{BackendFactory, Context, DisplayBackend, Error, ErrorKind, Result};
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::wire::{
    self, Caller, CloseOutcome, Done, Focused, Found, Greeting, Handle, Message, Probed, Reply, Request, Sent, Session,
    Shared, Splitting, TabsTerminal, VERSION,
};

/// Serves a backend on this process's stdin and stdout, until stdin ends.
///
/// `context` supplies the variables, and the caller's directory, process id and deadline come with
/// its requests. The backend may log to stderr, and must leave stdout alone.
///
/// ```no_run
/// # use handover_display_core::{BackendFactory, Context};
/// # async fn example(factory: impl BackendFactory) -> std::io::Result<()> {
/// handover_display_plugin::serve(factory, Context::new(std::env::vars_os(), "/")).await
/// # }
/// ```
pub async fn serve(factory: impl BackendFactory, context: Context) -> io::Result<()> {
    let mut server = Server { factory, context, backend: None };
    let (mut stdin, mut stdout) = (BufReader::new(tokio::io::stdin()), tokio::io::stdout());
    loop {
        let line = read_line(&mut stdin).await?;
        if !line.ends_with(b"\n") {
            return Ok(());
        }
        let Message { protocol, id, body } = serde_json::from_slice(&line)?;
        let answer = tokio::select! {
            biased;
            answer = server.answer(protocol, body) => answer,
            // The caller has given up. Dropping the call ends the programs that it started.
            () = end_of(&mut stdin) => return Ok(()),
        };
        let reply = Reply { error: answer.as_ref().err().cloned(), result: answer.ok() };
        stdout.write_all(&wire::to_line(id, reply)?).await?;
        stdout.flush().await?;
    }
}

async fn end_of(input: &mut (impl AsyncBufRead + Unpin)) {
    if input.fill_buf().await.is_ok_and(|waiting| !waiting.is_empty()) {
        std::future::pending().await
    }
}

struct Server<F> {
    factory: F,
    context: Context,
    backend: Option<Arc<dyn DisplayBackend>>,
}

impl<F: BackendFactory> Server<F> {
    async fn answer(&mut self, protocol: u64, request: Value) -> Result<Value> {
        if protocol != VERSION {
            return Err(Error::new(ErrorKind::Protocol, format!("this plugin speaks protocol {VERSION} alone")));
        }
        // The reason is left out, as it may quote the text that was to be sent.
        let request = serde_json::from_value(request).map_err(|_| Error::unsupported("that request"))?;
        let ours = |handle: Handle| handle.of_backend(self.factory.name());
        let backend =
            self.backend.clone().ok_or_else(|| Error::new(ErrorKind::Protocol, "`connect` must be the first request"));
        match request {
            Request::Probe { caller } => result(Probed::from(self.factory.probe(&self.context_of(caller)).await)),
            Request::Connect { caller, server } => {
                let backend = self.factory.connect(&self.context_of(caller), server.as_ref()).await?;
                result(Greeting { capabilities: self.backend.insert(backend).info().capabilities.clone() })
            }
            Request::Create(spec) => result(Found::from(backend?.create_surface(&spec).await?)),
            Request::CreateSplit(Splitting { beside, side, spec }) => {
                result(Found::from(backend?.create_split(&ours(beside)?, side, &spec).await?))
            }
            Request::Notify { surface, text } => {
                result(backend?.notify(&ours(surface)?, &text).await.map(|()| Done {})?)
            }
            Request::Send { surface, input } => {
                result(Sent { delivery: backend?.send(&ours(surface)?, &input).await? })
            }
            Request::Read(read) => result(backend?.read_screen(&ours(read.surface)?, &read.options).await?),
            Request::Health { surface } => result(backend?.health(&ours(surface)?).await?),
            Request::Close { surface } => result(CloseOutcome { outcome: backend?.close(&ours(surface)?).await? }),
            Request::Resolve { host_id } => {
                result(Found { surface: Handle::from(&backend?.resolve(&host_id).await?), attach: None })
            }
            Request::Focus { surface } => result(backend?.focus(&ours(surface)?).await.map(|()| Done {})?),
            Request::SharesSession { surface, other } => {
                let (surface, other) = (ours(surface)?, ours(other)?);
                result(Shared { shared: backend?.shares_session(&surface, &other).await? })
            }
            Request::HasFocus { surface } => result(Focused { focused: backend?.has_focus(&ours(surface)?).await? }),
            Request::TerminalOf { surface } => {
                result(TabsTerminal { terminal: backend?.terminal_of(&ours(surface)?).await? })
            }
            Request::SessionOf { surface } => result(Session { session: backend?.session_of(&ours(surface)?).await? }),
        }
    }

    fn context_of(&self, Caller { cwd, pid, timeout_ms }: Caller) -> Context {
        self.context.clone().with_cwd(cwd).with_pid(pid).with_call_timeout(Duration::from_millis(timeout_ms))
    }
}

fn result(value: impl Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::Protocol, error.to_string()))
}
