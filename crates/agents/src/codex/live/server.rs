//! Calls to one of Codex's app servers: the shared daemon, or a courier of our own.
//!
//! No thread is resumed through one, and no request of its is answered, so an approval stays with its person.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use handover_sys::process::ProcessId;
use handover_sys::{Error, ErrorKind, MAX_REPLY_BYTES, Result, Vars, files};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::home::Home;
use crate::codex::transcript::HOME_VARIABLE;
use crate::live::files::require_own;
use crate::transcript::records::{parse, text};

/// It covers a courier's start on a busy machine.
const DEADLINE: Duration = Duration::from_secs(15);

pub(super) struct Server {
    wire: Wire,
    last_id: u64,
}

enum Wire {
    Daemon(Box<WebSocketStream<UnixStream>>),
    /// It ends with its input, and so with us.
    Courier(Box<(Child, ChildStdin, BufReader<ChildStdout>)>),
}

impl Server {
    /// `None` if no daemon runs. None is started.
    pub(super) async fn daemon(home: &Home) -> Result<Option<Self>> {
        // It is a link, because a socket's path must be short.
        let Ok(socket) = home.daemon_socket().canonicalize() else { return Ok(None) };
        socket.metadata().and_then(|file| require_own(&file)).map_err(files::failed("use", &socket))?;
        let stream = match UnixStream::connect(&socket).await {
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => return Ok(None),
            connected => connected.map_err(files::failed("connect to", &socket))?,
        };
        let config = WebSocketConfig::default().max_message_size(Some(MAX_REPLY_BYTES));
        let upgrade = tokio_tungstenite::client_async_with_config("ws://localhost/", stream, Some(config));
        let (stream, _) = tokio::time::timeout(DEADLINE, upgrade).await.map_err(|_| too_slow())?.map_err(lost)?;
        Self::greeted(Wire::Daemon(Box::new(stream))).await.map(Some)
    }

    pub(super) async fn courier(program: &Path, home: &Home, vars: &Vars) -> Result<Self> {
        let mut command = Command::new(program);
        // In a project it would take on that project's settings.
        command.arg("app-server").env_clear().envs(vars).env(HOME_VARIABLE, &home.folder).current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let mut child = command.spawn().map_err(files::failed("run", program))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or_else(|| lost("it has no pipes"))?;
        Self::greeted(Wire::Courier(Box::new((child, input, BufReader::new(output))))).await
    }

    async fn greeted(wire: Wire) -> Result<Self> {
        let mut server = Self { wire, last_id: 0 };
        let client = json!({"name": "handover-display", "version": env!("CARGO_PKG_VERSION")});
        server.call("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}})).await?;
        server.wire.write(&json!({"method": "initialized"})).await?;
        Ok(server)
    }

    pub(super) fn is_daemon(&self) -> bool {
        matches!(self.wire, Wire::Daemon(_))
    }

    pub(super) fn process(&self) -> Option<ProcessId> {
        ProcessId::of(match &self.wire {
            Wire::Daemon(stream) => stream.get_ref().peer_cred().ok()?.pid()?.try_into().ok()?,
            Wire::Courier(courier) => courier.0.id()?,
        })
    }

    /// Only an error of the kind `Refused` is the server's own. After any other, this connection is of no more use.
    pub(super) async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let (id, wire) = (self.last_id, &mut self.wire);
        let exchange = async {
            wire.write(&json!({"id": id, "method": method, "params": params})).await?;
            loop {
                let message = parse(&wire.read().await?).ok_or_else(|| not_understood(method))?;
                if message["id"] == id && message.get("method").is_none() {
                    return Ok::<_, Error>(message);
                }
            }
        };
        let Ok(reply) = tokio::time::timeout(DEADLINE, exchange).await else {
            if let Wire::Courier(courier) = &mut self.wire {
                let _ = courier.0.start_kill();
            }
            return Err(too_slow());
        };
        let mut reply = reply?;
        reply.get_mut("result").map(Value::take).ok_or_else(|| refused(method, text(&reply["error"]["message"])))
    }
}

impl Wire {
    async fn write(&mut self, message: &Value) -> Result<()> {
        match self {
            Self::Daemon(stream) => stream.send(Message::text(message.to_string())).await.map_err(lost),
            Self::Courier(courier) => courier.1.write_all(format!("{message}\n").as_bytes()).await.map_err(lost),
        }
    }

    async fn read(&mut self) -> Result<Vec<u8>> {
        match self {
            Self::Daemon(stream) => loop {
                if let Message::Text(text) = stream.next().await.ok_or_else(|| lost("it has ended"))?.map_err(lost)? {
                    return Ok(text.as_bytes().to_vec());
                }
            },
            Self::Courier(courier) => {
                let mut line = Vec::new();
                (&mut courier.2).take(MAX_REPLY_BYTES as u64).read_until(b'\n', &mut line).await.map_err(lost)?;
                if line.is_empty() { Err(lost("it has ended")) } else { Ok(line) }
            }
        }
    }
}

/// Its errors share one code, so only their words tell them apart.
pub(super) fn refused(method: &str, words: &str) -> Error {
    let hint = match words {
        _ if words.contains("unknown variant") => "update Codex, as this version does not know that call",
        _ if words.starts_with("queue cannot contain more") => "repeat this call once it has worked some of them off",
        _ => "look at its tab; `codex doctor` checks its installation",
    };
    Error::new(ErrorKind::Refused, format!("Codex refused {method}")).with_host_words(words).with_hint(hint)
}

pub(super) fn not_understood(method: &str) -> Error {
    Error::new(ErrorKind::Protocol, format!("Codex's answer to {method} is in a form that this version does not know"))
        .with_hint("update this program")
}

pub(super) fn too_slow() -> Error {
    Error::new(ErrorKind::Timeout, "Codex's app server gave no answer in time").with_hint("try again")
}

fn lost(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unavailable, format!("Codex's app server cannot be reached: {why}"))
        .with_hint("`codex doctor` checks it; in a sandbox, run this outside it")
}
