//! One run of a session's server: finding it, asking it, and what its silence proves.

use std::time::Duration;

use handover_display_core::process::{Life, ProcessId};
use handover_display_core::{Error, ErrorKind, Poll, Result, Surface, unless_gone};
use handover_sys::process::Process;
use tokio::net::UnixStream;

use crate::handle::{Identity, PaneId};
use crate::listing::{Pane, Tab, Viewer};
use crate::program::{Program, SESSION_VARIABLE};
use crate::requests::Request;
use crate::wire;

/// A server removes its socket a moment before its process ends.
const EXIT_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Session<'a> {
    pub(crate) program: &'a Program,
    pub(crate) server: ProcessId,
}

/// A session, and the name that it had when it was found.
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

    /// Has `requests` carried out once. After the inner error, they may have been.
    pub(crate) async fn perform(&self, requests: &[Request]) -> Result<Result<()>> {
        Ok(wire::exchange(self.reach().await?.1, requests, self.program.context.call_timeout()).await.map(drop))
    }

    /// Has `request` carried out once, and gives its [outputs](wire::outputs).
    pub(crate) async fn outputs(&self, request: Request) -> Result<Option<Vec<String>>> {
        wire::outputs(self.reach().await?.1, request, self.program.context.call_timeout()).await
    }

    /// Repeats a question until the reply is surely ours, and `parse` takes it.
    pub(crate) async fn ask<T>(&self, question: Request, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let poll = Poll::within(self.program.context.call_timeout());
        loop {
            let failure = match self.outputs(question.clone()).await?.as_deref() {
                Some([ours]) => match parse(ours) {
                    Some(answer) => return Ok(answer),
                    None => Error::new(ErrorKind::Protocol, "zellij's reply is not in the form that 0.45 gives")
                        .with_hint("start the session again, with zellij 0.45 or later"),
                },
                _ => Error::new(ErrorKind::Timeout, "zellij gave no whole reply in time")
                    .with_hint("the session may be overloaded: try again")
                    .retryable(),
            };
            if !poll.again().await {
                return Err(failure);
            }
        }
    }

    /// Its terminal panes.
    pub(crate) async fn panes(&self) -> Result<Vec<Pane>> {
        let all: Vec<Pane> = self.ask(Request::panes(), |json| serde_json::from_str(json).ok()).await?;
        Ok(all.into_iter().filter(|pane| !pane.is_plugin).collect())
    }

    /// `Gone` if the server lists no such pane.
    pub(crate) async fn pane(&self, id: PaneId) -> Result<Pane> {
        self.panes().await?.into_iter().find(|pane| pane.id == id).ok_or_else(Error::gone)
    }

    pub(crate) async fn tabs(&self) -> Result<Vec<Tab>> {
        self.ask(Request::tabs(), |json| serde_json::from_str(json).ok()).await
    }

    pub(crate) async fn viewers(&self) -> Result<Vec<Viewer>> {
        self.ask(Request::clients(), Viewer::parse_all).await
    }
}
