//! kitty's remote-control protocol: JSON between two escape sequences, on a Unix socket.

use std::io;
use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, MAX_REPLY_BYTES, Result, ServerId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

const START: &str = "\x1bP@kitty-cmd";
const END: &str = "\x1b\\";
/// kitty refuses a client that claims to be newer than itself.
const VERSION: [u32; 3] = [0, 26, 0];

pub const SET_UP: &str = "start kitty with `-o allow_remote_control=socket-only --listen-on unix:/path/to/socket`";

#[derive(Deserialize)]
struct Reply {
    ok: bool,
    data: Option<Value>,
    #[serde(default)]
    error: String,
}

/// A connection, good for one request.
pub struct Remote {
    stream: UnixStream,
    timeout: Duration,
    /// Which run of kitty answers here. Window ids are never reused within one run.
    pub instance: String,
}

impl Remote {
    pub async fn connect(socket: &ServerId, timeout: Duration) -> Result<Self> {
        let unreachable = |error: io::Error| match error.kind() {
            io::ErrorKind::PermissionDenied => Error::io(format_args!("connect to {socket}"), &error),
            _ => Error::new(ErrorKind::Unavailable, format!("no kitty answers at {socket}: {error}")).with_hint(SET_UP),
        };
        let stream = within(timeout, UnixStream::connect(socket.as_str())).await?.map_err(unreachable)?;
        let pid = stream.peer_cred().map_err(unreachable)?.pid().and_then(|pid| pid.try_into().ok());
        let kitty = pid.and_then(ProcessId::of).ok_or_else(|| {
            Error::new(ErrorKind::Denied, "kitty's process cannot be seen").with_hint("run this outside the sandbox")
        })?;
        Ok(Self { stream, timeout, instance: format!("{}-{}", kitty.pid(), kitty.started()) })
    }

    /// The reply's data. It is empty for a command that has none.
    pub async fn request(mut self, command: &str, payload: Value) -> Result<String> {
        let request = format!("{START}{}{END}", json!({"cmd": command, "version": VERSION, "payload": payload}));
        let mut reply = String::new();
        // `send-text` has no reply. After our end of input, kitty hangs up once it has done the work.
        let exchange = async {
            self.stream.write_all(request.as_bytes()).await?;
            self.stream.shutdown().await?;
            (&mut self.stream).take(MAX_REPLY_BYTES as u64).read_to_string(&mut reply).await
        };
        within(self.timeout, exchange).await?.map_err(|error| Error::io("talk to kitty", &error))?;
        if reply.is_empty() && command == "send-text" {
            return Ok(reply);
        }
        let body = reply.strip_prefix(START).and_then(|rest| rest.strip_suffix(END));
        match parse(body.unwrap_or_default())? {
            Reply { ok: true, data: Some(Value::String(text)), .. } => Ok(text),
            Reply { ok: true, data, .. } => Ok(data.map(|data| data.to_string()).unwrap_or_default()),
            Reply { error, .. } if error.starts_with("No matching") => Err(Error::gone()),
            Reply { error, .. } if error.starts_with("Remote control") => {
                Err(Error::new(ErrorKind::Denied, "kitty refuses us").with_host_words(error).with_hint(SET_UP))
            }
            Reply { error, .. } => {
                Err(Error::new(ErrorKind::Protocol, "kitty reports an error").with_host_words(error))
            }
        }
    }
}

/// The error quotes nothing, because a list of windows holds their variables.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|_| {
        Error::new(ErrorKind::Protocol, "the reply is malformed, or over the limit of 16 MiB")
            .with_hint("check that the socket belongs to kitty 0.26 or later")
    })
}

async fn within<T>(timeout: Duration, work: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(timeout, work).await.map_err(|_| {
        Error::new(ErrorKind::Timeout, format!("no answer within {timeout:?}")).with_hint("kitty may be hung: check it")
    })
}
