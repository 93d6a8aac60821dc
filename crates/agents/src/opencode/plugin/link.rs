//! Asking the plugin of one opencode.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::process::ProcessId;
use handover_sys::{Error, ErrorKind, MAX_REPLY_BYTES, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

use super::sockets::socket;

/// The same as in `plugin.js`. An opencode keeps its plugin while we are upgraded.
const PROTOCOL: u32 = 1;

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    /// What the tab shows.
    Look,
    /// A session, with its messages from the time `mark` on.
    History { session: &'a str, mark: u64 },
    /// Gives a message to the session, if the tab shows it.
    Send { session: &'a str, key: &'a str, text: &'a str },
    /// Deletes a message, if the session is in no turn.
    Remove { session: &'a str, message: &'a str, key: &'a str },
}

/// The reply to [`Request::Send`].
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sending {
    Sent,
    NotShown,
    Undone,
}

#[derive(Serialize)]
struct Versioned<'a> {
    protocol: u32,
    #[serde(flatten)]
    request: Request<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Done(T),
    Failed(String),
}

/// The way to one process's plugin. It connects when it has to.
pub(crate) struct Link {
    process: ProcessId,
    socket: PathBuf,
    /// Absent during a request, so that a late reply is never taken for that of the next.
    stream: Option<BufReader<UnixStream>>,
}

impl Link {
    pub(crate) fn new(folder: &Path, process: &ProcessId) -> Self {
        Self { process: process.clone(), socket: socket(folder, process.pid()), stream: None }
    }

    /// `Gone` means that no plugin of this process listens, so that nothing was sent.
    pub(crate) async fn ask<T: DeserializeOwned>(&mut self, request: Request<'_>, patience: Duration) -> Result<T> {
        let line = tokio::time::timeout(patience, self.exchange(request)).await.map_err(|_| {
            Error::new(ErrorKind::Timeout, format!("opencode gave no answer within {patience:?}"))
                .with_hint("it may be hung or stopped: look at its tab")
        })??;
        match serde_json::from_slice(&line) {
            Ok(Reply::Done(reply)) => Ok(reply),
            Ok(Reply::Failed(words)) => Err(not_understood("opencode's server refused").with_host_words(words)),
            Err(error) => Err(not_understood("opencode's answer is in an unknown form").caused_by(error)),
        }
    }

    async fn exchange(&mut self, request: Request<'_>) -> Result<Vec<u8>> {
        let mut stream = match self.stream.take() {
            Some(stream) => stream,
            None => BufReader::new(self.connect().await?),
        };
        let mut reply = Vec::new();
        let talk = async {
            let mut line = serde_json::to_vec(&Versioned { protocol: PROTOCOL, request })?;
            line.push(b'\n');
            stream.write_all(&line).await?;
            (&mut stream).take(MAX_REPLY_BYTES as u64).read_until(b'\n', &mut reply).await
        };
        match talk.await {
            Ok(_) if reply.ends_with(b"\n") => self.stream = Some(stream),
            Ok(MAX_REPLY_BYTES) => return Err(not_understood("opencode's answer is over the limit of 16 MiB")),
            Ok(_) => return Err(broken(io::ErrorKind::UnexpectedEof.into())),
            Err(error) => return Err(broken(error)),
        }
        Ok(reply)
    }

    async fn connect(&self) -> Result<UnixStream> {
        let absent = || {
            Error::new(ErrorKind::Gone, "this opencode has ended, or has not loaded our plugin")
                .with_hint("launch one with `start --target opencode`, without `--pure` or `--mini`")
        };
        let stream = UnixStream::connect(&self.socket).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => absent(),
            io::ErrorKind::PermissionDenied => Error::io(format_args!("connect to {}", self.socket.display()), &error),
            _ => broken(error),
        })?;
        let peer = stream.peer_cred().map_err(broken)?;
        let is_that_process = peer.uid() == nix::unistd::geteuid().as_raw()
            && peer.pid() == Some(self.process.pid().cast_signed())
            && self.process.is_running();
        if is_that_process { Ok(stream) } else { Err(absent()) }
    }
}

fn broken(cause: io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("the connection to opencode broke: {cause}"))
        .with_hint("look at its tab, then try again")
        .caused_by(cause)
}

fn not_understood(what: &str) -> Error {
    Error::new(ErrorKind::Protocol, what).with_hint("launch it again, with a version that the manual lists as tested")
}
