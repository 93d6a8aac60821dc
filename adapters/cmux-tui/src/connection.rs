//! Requests and replies on the server's socket: one JSON object a line.

use std::io;
use std::path::Path;
use std::time::Duration;

use handover_display_core::process::read_line;
use handover_display_core::{Error, ErrorKind, Result, random_token};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

const PROTOCOL: &str = "cmux.protocol/2";
const VERSION_HINT: &str = "check that the socket is that of cmux-tui 0.13.4 or later";

pub(crate) struct Connection {
    stream: BufReader<UnixStream>,
    timeout: Duration,
    requests: u64,
}

/// What keeps a change from being made twice. A read has none.
type Key = Option<String>;

/// Why a change gave no result.
#[derive(derive_more::Into)]
pub(crate) struct Failure {
    #[into]
    pub(crate) error: Error,
    /// The host said that it did nothing. After any other failure the change may have been made.
    pub(crate) was_rejected: bool,
}

/// The [detail](Error::detail) of an error that is the host's own answer, after which the connection is still good.
pub(crate) struct Refusal {
    /// Where the target is, if the request looked for it in the wrong place.
    pub(crate) actual_parent: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    id: Option<String>,
    ok: bool,
    #[serde(default)]
    result: Value,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct Changed<T> {
    value: T,
}

impl Connection {
    pub(crate) async fn open(socket: &Path, timeout: Duration) -> Result<Self> {
        let connected = tokio::time::timeout(timeout, UnixStream::connect(socket)).await.map_err(|_| hung(timeout))?;
        let stream = connected.map_err(|error| unreachable(socket, &error))?;
        Ok(Self { stream: BufReader::new(stream), timeout, requests: 0 })
    }

    pub(crate) fn server_pid(&self) -> Option<u32> {
        self.stream.get_ref().peer_cred().ok()?.pid()?.try_into().ok()
    }

    /// Only the older protocol tells it.
    pub(crate) async fn version(mut self) -> Option<String> {
        self.stream.write_all(b"{\"id\":1,\"cmd\":\"identify\"}\n").await.ok()?;
        let line = read_line(&mut self.stream).await.ok()?;
        Some(serde_json::from_slice::<Value>(&line).ok()?["data"]["version"].as_str()?.to_owned())
    }

    /// An operation that changes nothing.
    pub(crate) async fn read<T: DeserializeOwned>(&mut self, operation: &str, params: Value) -> Result<T> {
        self.request(operation, params, None).await.map_err(|failure| failure.error)
    }

    /// An operation that changes something. Its key is new, so it is never taken for an earlier one.
    pub(crate) async fn change<T: DeserializeOwned>(&mut self, operation: &str, params: Value) -> Result<T, Failure> {
        let changed: Changed<T> = self.request(operation, params, Some(random_token()?)).await?;
        Ok(changed.value)
    }

    async fn request<T: DeserializeOwned>(&mut self, verb: &str, mut params: Value, key: Key) -> Result<T, Failure> {
        self.requests += 1;
        let id = self.requests.to_string();
        params["machine"] = "current".into();
        params["session"] = "current".into();
        let mut request = json!({"protocol": PROTOCOL, "type": "request", "id": id, "operation": verb});
        request["params"] = params;
        if let Some(key) = key {
            request["idempotency_key"] = key.into();
        }
        let timeout = self.timeout;
        let reply = tokio::time::timeout(timeout, self.exchange(&request, &id)).await.map_err(|_| hung(timeout))??;
        if !reply.ok {
            return Err(classify(&reply.error));
        }
        Ok(T::deserialize(&reply.result).map_err(|error| not_understood(error.to_string()))?)
    }

    async fn exchange(&mut self, request: &Value, id: &str) -> Result<Reply> {
        self.stream.write_all(format!("{request}\n").as_bytes()).await.map_err(|_| hung_up())?;
        let line = read_line(&mut self.stream).await.map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                Error::new(ErrorKind::Protocol, "the reply of cmux-tui is over the limit of 16 MiB")
                    .with_hint("read fewer lines, or clear the tab's history")
            }
            _ => hung_up(),
        })?;
        if !line.ends_with(b"\n") {
            return Err(hung_up());
        }
        // A request that the host could not read is refused without an id.
        let answers_us = |reply: &Reply| reply.id.as_deref().map_or(!reply.ok, |answered| answered == id);
        let reply = serde_json::from_slice(&line).ok().filter(answers_us);
        reply.ok_or_else(|| not_understood(String::from_utf8_lossy(&line)))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, was_rejected: false }
    }
}

pub(crate) fn not_understood(words: impl AsRef<str>) -> Error {
    let error = Error::new(ErrorKind::Protocol, "the reply of cmux-tui was not understood");
    error.with_host_words(words).with_hint(VERSION_HINT)
}

fn hung(timeout: Duration) -> Error {
    Error::new(ErrorKind::Timeout, format!("cmux-tui gave no answer within {timeout:?}"))
        .with_hint("the server may be hung: check it with `cmux server status`, or restart it")
        .retryable()
}

fn hung_up() -> Error {
    Error::new(ErrorKind::Unavailable, "cmux-tui closed the connection before it answered")
        .with_hint("the server may be restarting: check it with `cmux server status`")
        .retryable()
}

fn unreachable(socket: &Path, error: &io::Error) -> Error {
    let socket = socket.display();
    match error.kind() {
        io::ErrorKind::PermissionDenied => {
            Error::new(ErrorKind::Denied, format!("the cmux-tui socket {socket} may not be used from here"))
                .with_hint("run this outside the sandbox, as the user who owns the server, or use the artifact backend")
        }
        _ => Error::new(ErrorKind::Unavailable, format!("no cmux-tui server answers on {socket}"))
            .with_hint("start cmux-tui, or set CMUX_TUI_SOCKET to the socket of its session")
            .retryable(),
    }
    .with_host_words(error.to_string())
}

fn classify(refusal: &Value) -> Failure {
    let code = refusal["code"].as_str().unwrap_or_default();
    let scope = refusal["details"]["scope"].as_str().unwrap_or_default();
    let error = match (code, scope) {
        ("selector.not_found", "terminal" | "tab" | "pane" | "screen" | "workspace") => Error::gone(),
        ("revision.conflict", _) => {
            Error::new(ErrorKind::Conflict, "the session kept changing meanwhile").with_hint("try again").retryable()
        }
        ("mutation.indeterminate", _) => Error::new(ErrorKind::Timeout, "cmux-tui could not confirm the change")
            .with_hint("look at the tab: its program may not be reading its input"),
        ("operation.failed", _) => Error::new(ErrorKind::Io, "cmux-tui could not do it")
            .with_hint("check that the directory and the program exist, and that the tab is still running"),
        _ => Error::new(ErrorKind::Protocol, "cmux-tui refused the request").with_hint(VERSION_HINT),
    };
    let was_rejected = matches!(error.kind(), ErrorKind::Gone | ErrorKind::Conflict) || code == "validation.invalid";
    let words = refusal["message"].as_str().map_or_else(|| refusal.to_string(), |words| format!("{code}: {words}"));
    let detail = Refusal { actual_parent: refusal["details"]["actual_parent"].as_str().map(str::to_owned) };
    Failure { error: error.with_host_words(words).with_detail(detail), was_rejected }
}
