//! One run of a session's server: finding it, asking it, and what its silence proves.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use handover_display_core::process::{Life, ProcessId};
use handover_display_core::{Error, ErrorKind, Poll, Result, Surface, unless_gone};
use handover_sys::process::Process;
use tokio::net::UnixStream;

use crate::handle::{Identity, PaneId};
use crate::listing::{Pane, Tab, Viewer};
use crate::program::{Program, SESSION_VARIABLE};

/// A server removes its socket a moment before its process ends.
const EXIT_WAIT: Duration = Duration::from_secs(2);
const SAME_VERSION: &str = "check that the zellij on PATH is the one that started the session";

#[derive(Clone)]
pub(crate) struct Session<'a> {
    pub(crate) program: &'a Program,
    pub(crate) server: ProcessId,
}

/// A session, and the name that it had when it was found.
#[derive(Clone)]
pub(crate) struct Named<'a> {
    pub(crate) name: String,
    pub(crate) session: Session<'a>,
}

/// The sessions that run, the newest first.
pub(crate) async fn running(program: &Program) -> Result<Vec<Named<'_>>> {
    let mut sessions = Vec::new();
    for name in program.sockets.names()? {
        if let Some((_, server)) = program.sockets.connect(&name).await? {
            sessions.push(Named { name, session: Session { program, server } });
        }
    }
    Ok(sessions)
}

/// The session that the caller's variables name. They keep its old name after a rename, so ancestry comes first.
pub(crate) fn callers<'a, 'b>(sessions: &'b [Named<'a>]) -> Option<&'b Named<'a>> {
    let context = &sessions.first()?.session.program.context;
    let name = context.var(SESSION_VARIABLE)?;
    Process::lineage(context.pid())
        .find_map(|ancestor| sessions.iter().find(|named| named.session.server == ancestor.id))
        .or_else(|| sessions.iter().find(|named| named.name == name))
}

/// The first of `sessions` that a client views.
pub(crate) async fn first_watched<'a, 'b>(sessions: &'b [Named<'a>]) -> Result<Option<&'b Named<'a>>> {
    for named in sessions {
        if unless_gone(named.session.viewers().await)?.is_some_and(|all| !all.is_empty()) {
            return Ok(Some(named));
        }
    }
    Ok(None)
}

pub(crate) fn none_running() -> Error {
    Error::new(ErrorKind::Unavailable, "no zellij session is running").with_hint("start one, with zellij 0.45 or later")
}

pub(crate) fn only_lost_replies() -> Error {
    Error::new(ErrorKind::Timeout, "zellij gave only empty replies")
        .with_hint("the session may be overloaded: try again")
        .retryable()
}

impl Session<'_> {
    pub(crate) fn surface(&self, pane: PaneId) -> Surface {
        Identity { server: self.server.clone(), pane }.surface(self.program.sockets.id())
    }

    /// Its name now, and a connection that is known to be to this very server. `Gone` once its process has ended.
    pub(crate) async fn reach(&self) -> Result<(String, UnixStream)> {
        let poll = Poll::within(EXIT_WAIT.min(self.program.context.call_timeout()));
        loop {
            if self.server.life() == Life::Ended {
                return Err(Error::gone());
            }
            for name in self.program.sockets.names()? {
                match self.program.sockets.connect(&name).await? {
                    Some((stream, server)) if server == self.server => return Ok((name, stream)),
                    _ => {}
                }
            }
            if !poll.again().await {
                let (pid, folder) = (self.server.pid(), self.program.sockets.folder().display());
                let message = format!("the tab's zellij server (process {pid}) has no socket in {folder}");
                return Err(Error::new(ErrorKind::Unavailable, message)
                    .with_hint("zellij cannot make a deleted socket again: end that process, and open a new tab"));
            }
        }
    }

    /// Runs an action once. Success proves nothing, and the reply may be empty even though it ran.
    pub(crate) async fn act(&self, from: Option<PaneId>, words: &[&str]) -> Result<String> {
        self.try_once(from, words, self.program.context.call_timeout()).await?
    }

    /// The inner error is one that another try may not meet.
    async fn try_once(&self, from: Option<PaneId>, words: &[&str], timeout: Duration) -> Result<Result<String>> {
        let (name, _) = self.reach().await?;
        let socket = || self.program.sockets.path_of(&name).metadata().ok().map(|socket| socket.ino());
        let before = socket();
        let output = self.program.action(&name, from, words, timeout).await?;
        if before.is_none() || socket() != before || !self.server.is_running() {
            let moved = Error::new(ErrorKind::Unavailable, "the zellij session ended or was renamed during the call");
            return Ok(Err(moved.with_hint("try again")));
        }
        if output.status.success() {
            return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
        }
        self.program.check_version().await?;
        Ok(Err(Error::new(ErrorKind::Protocol, "zellij refused the command")
            .with_host_words(String::from_utf8_lossy(&output.stderr))
            .with_hint(SAME_VERSION)))
    }

    /// Repeats a question until `parse` takes the reply. zellij can print none, or another caller's, and exit with 0.
    async fn ask<T>(&self, words: &[&str], parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let poll = Poll::within(self.program.context.call_timeout());
        let mut failure = None;
        loop {
            let reply = match (self.try_once(None, words, poll.remaining()).await, failure) {
                // The last try had only what time the others left.
                (Err(error), Some(earlier)) if error.kind() == ErrorKind::Timeout => return Err(earlier),
                (reply, _) => reply?,
            };
            let error = match reply.map(|reply| (parse(&reply), reply.is_empty())) {
                Ok((Some(answer), _)) => return Ok(answer),
                Ok((None, true)) => only_lost_replies(),
                Ok((None, false)) => {
                    Error::new(ErrorKind::Protocol, "zellij's reply is not in the form that 0.45 gives")
                        .with_hint(SAME_VERSION)
                }
                Err(error) => error,
            };
            if !poll.again().await {
                return Err(error);
            }
            failure = Some(error);
        }
    }

    /// Its terminal panes.
    pub(crate) async fn panes(&self) -> Result<Vec<Pane>> {
        let all: Vec<Pane> =
            self.ask(&["list-panes", "--all", "--json"], |json| serde_json::from_str(json).ok()).await?;
        Ok(all.into_iter().filter(|pane| !pane.is_plugin).collect())
    }

    /// A list from after the pane `newest` was made.
    pub(crate) async fn panes_since(&self, newest: PaneId) -> Result<Vec<Pane>> {
        let panes = self.panes().await?;
        // This may be another caller's list, from before the pane was made. Ids only grow.
        if panes.iter().all(|pane| pane.id < newest) { self.panes().await } else { Ok(panes) }
    }

    /// `Gone` if the server lists no such pane.
    pub(crate) async fn pane(&self, id: PaneId) -> Result<Pane> {
        self.panes_since(id).await?.into_iter().find(|pane| pane.id == id).ok_or_else(Error::gone)
    }

    pub(crate) async fn tabs(&self) -> Result<Vec<Tab>> {
        self.ask(&["list-tabs", "--json"], |json| serde_json::from_str(json).ok()).await
    }

    pub(crate) async fn viewers(&self) -> Result<Vec<Viewer>> {
        self.ask(&["list-clients"], Viewer::parse_all).await
    }
}
