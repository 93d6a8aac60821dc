//! Messages to Claude Code's inbox: a socket that takes one line of JSON, and says nothing back.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use handover_sys::process::Life;
use handover_sys::{Error, ErrorKind, Poll, Result};
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::status::Status;
use super::trail::Trail;
use super::{journal, plugin};
use crate::claude::words::{FIRST_WITH_INBOX, INBOX_SETTING};
use crate::live::files::{Stamp, require_own};
use crate::live::{Address, Channel, Fate, Habits, Message, Opened, Turns};

/// How long a Claude Code that runs may take over any one step.
const STEP_TIME: Duration = Duration::from_secs(2);

pub(super) struct Inbox {
    address: Address,
    connection: Option<UnixStream>,
    /// It must stay until our plugin has seen the message.
    pass: Option<NamedTempFile>,
    /// The session whose transcript is read, and that file once it is found.
    session: String,
    transcript: Option<PathBuf>,
    /// The key of the message that was last asked about, when that was first, and its trail.
    followed: Option<(String, Instant, Trail)>,
    has_caught_up: bool,
}

impl Inbox {
    pub(super) fn new(address: Address) -> Self {
        let session = address.session.clone();
        Self { address, connection: None, pass: None, session, transcript: None, followed: None, has_caught_up: false }
    }

    /// `None` if it has ended, or is ending.
    async fn status(&self) -> Result<Option<Status>> {
        if self.address.process.life() == Life::Ended {
            return Ok(None);
        }
        let status = Status::read_whole(&self.address.home, &self.address.process).await;
        status.map_err(|error| unreadable("status file", error))
    }

    /// The transcript's length. A session has none before its first prompt.
    fn find_transcript(&mut self, status: Option<&Status>) -> Result<Option<u64>> {
        let cwd = status.and_then(|status| status.cwd.as_deref());
        let known = self.transcript.take().filter(|path| path.exists());
        self.transcript = known.or_else(|| journal::search(&self.address.home, cwd, &self.session));
        let stamp = self.transcript.as_deref().map(Stamp::of).transpose();
        Ok(stamp.map_err(|error| unreadable("transcript", error))?.map(|stamp| stamp.len))
    }

    /// Reads the transcript as far as it goes.
    fn read(&mut self, trail: &mut Trail, status: Option<&Status>, message: Message<'_>) -> Result<()> {
        self.find_transcript(status)?;
        match &self.transcript {
            Some(path) => trail.read(path, message).map_err(|error| unreadable("transcript", error)),
            None if message.mark > 0 && self.session == self.address.session => {
                Err(unreadable("transcript", "it is gone"))
            }
            None => Ok(()),
        }
    }

    /// A message that waits during `/clear` runs in the next session, and the first word of it there takes a moment.
    async fn follow(&mut self, trail: &mut Trail, status: Option<&Status>, message: Message<'_>) -> Result<()> {
        self.read(trail, status, message)?;
        let Some(next) = status.filter(|status| status.session_id != self.session && trail.is_waiting()) else {
            return Ok(());
        };
        (self.session, self.transcript) = (next.session_id.clone(), None);
        trail.carry_over();
        let deadline = Poll::within(STEP_TIME);
        loop {
            self.read(trail, status, message)?;
            if !trail.is_waiting() || !deadline.again().await {
                return Ok(());
            }
        }
    }

    /// Fails where Claude Code may have a message that its transcript does not show.
    async fn require_up_to_date(&mut self, status: &Status, first_asked: Instant) -> Result<()> {
        if self.transcript.is_none() && status.session_id == self.session {
            if !status.is_at_rest() {
                return Err(unsure(ErrorKind::Timeout, "has written no transcript yet", "close any menu in its tab"));
            } else if status.has_stirred() {
                let remedy = "look at its tab, which says so if saving is off";
                return Err(unsure(ErrorKind::Unavailable, "keeps no transcript that would show it", remedy));
            }
        }
        if self.has_caught_up || first_asked.elapsed() < STEP_TIME / 4 {
            return Ok(());
        }
        // It closes a connection that brings nothing, and has by then read the earlier ones.
        let Ok(mut probe) = self.connect(status).await else { return Ok(()) };
        let closed = async { probe.shutdown().await.and(probe.read(&mut [0]).await) };
        self.has_caught_up = timeout(STEP_TIME, closed).await.is_ok();
        let deaf = || unsure(ErrorKind::Timeout, "does not read its inbox", "if it is suspended, resume it");
        self.has_caught_up.then_some(()).ok_or_else(deaf)
    }

    async fn connect(&self, status: &Status) -> Result<UnixStream> {
        let path = socket_of(status)?;
        let connected = async {
            require_own(&path.metadata()?)?;
            let stream = timeout(STEP_TIME, UnixStream::connect(path)).await??;
            let listener = stream.peer_cred()?.pid().and_then(|pid| u32::try_from(pid).ok());
            match listener.is_none_or(|pid| pid == self.address.process.pid()) {
                true => Ok(stream),
                false => Err(io::Error::other("another process listens there")),
            }
        };
        connected.await.map_err(|error: io::Error| {
            let is_denied = error.kind() == io::ErrorKind::PermissionDenied;
            let error = Error::io(format!("reach Claude Code's inbox, {}", path.display()), &error);
            if is_denied {
                error
            } else {
                error.with_hint("restart it with `claude --resume`, which opens a new inbox")
            }
        })
    }
}

#[async_trait]
impl Channel for Inbox {
    fn habits(&self) -> Habits {
        Habits { turns: Turns::Shared, keeps_queue: false, has_server: false, trace_time: 2 * STEP_TIME }
    }

    async fn open(&mut self) -> Result<Opened> {
        let status = self.status().await?.ok_or_else(has_ended)?;
        if status.session_id != self.address.session {
            return Err(has_moved());
        }
        self.connection = Some(self.connect(&status).await?);
        (self.followed, self.has_caught_up) = (None, false);
        Ok(Opened { mark: self.find_transcript(Some(&status))?.unwrap_or(0), courier: None })
    }

    async fn send(&mut self, message: Message<'_>) -> Result<()> {
        let mut connection = self.connection.take().ok_or_else(has_ended)?;
        let passes = self.address.process.process().and_then(|it| plugin::passes_of(&it, &self.address.home));
        self.pass =
            passes.map(|passes| plugin::leave_pass(&passes, &self.address.session, message.text)).transpose()?;
        // With `later` it gets a turn of its own, and with the session's id it is dropped after a `/clear`.
        let line = json!({
            "type": "user", "message": {"role": "user", "content": message.text},
            "priority": "later", "session_id": self.address.session, "msg_id": message.key,
        });
        let written = timeout(2 * STEP_TIME, connection.write_all(format!("{line}\n").as_bytes())).await;
        written.unwrap_or_else(|late| Err(late.into())).map_err(|error| {
            Error::io("write to Claude Code's inbox", &error).with_hint("look at its tab").possibly_delivered()
        })
    }

    async fn fate(&mut self, message: Message<'_>) -> Result<Fate> {
        let status = self.status().await?;
        let (key, first_asked, mut trail) = match self.followed.take() {
            Some(followed) if followed.0 == message.key => followed,
            _ => {
                (self.session, self.transcript) = (self.address.session.clone(), None);
                (message.key.to_owned(), Instant::now(), Trail::from(message.mark))
            }
        };
        let fate = self.follow(&mut trail, status.as_ref(), message).await.map(|()| trail.fate(status.as_ref()));
        self.followed = Some((key, first_asked, trail));
        if let (Ok(Fate::NoTrace), Some(status)) = (&fate, &status) {
            self.require_up_to_date(status, first_asked).await?;
        }
        fate
    }

    fn why_no_trace(&self) -> Error {
        match Status::read(&self.address.home, &self.address.process) {
            _ if self.address.process.life() == Life::Ended => has_ended(),
            Ok(Some(status)) if status.session_id != self.address.session => has_moved(),
            _ => Error::new(ErrorKind::Refused, "Claude Code's inbox did not accept the message").with_hint(format!(
                "its setting {INBOX_SETTING} is probably \"refuse\": its user can change that under /config, or \
                 type the message in its tab"
            )),
        }
    }
}

pub(super) fn socket_of(status: &Status) -> Result<&Path> {
    status.messaging_socket_path.as_deref().ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "this Claude Code has no inbox").with_hint(format!(
            "that needs version {FIRST_WITH_INBOX} or later, without --bare; if it is idle, type with `send`"
        ))
    })
}

pub(super) fn unreadable(what: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::Unavailable, format!("Claude Code's {what} cannot be read: {why}"))
        .with_hint("look at its tab; a later version may keep its records in another form")
}

fn unsure(kind: ErrorKind, why: &str, remedy: &str) -> Error {
    Error::new(kind, format!("Claude Code may have the message, but {why}"))
        .with_hint(format!("{remedy}; the same id again sends nothing"))
}

fn has_ended() -> Error {
    Error::new(ErrorKind::Gone, "Claude Code has ended, and did not get the message")
        .with_hint("`agents` lists those that run")
}

fn has_moved() -> Error {
    Error::new(ErrorKind::Gone, "Claude Code has left that session, as after /clear, and did not get the message")
        .with_hint("if it is meant for the new session, send it again with another id")
}
