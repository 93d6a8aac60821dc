//! What a handle holds, and whether it still names the same terminal.
//!
//! purplemux can give a tab whose shell has ended a new one under the same ids. So a handle also
//! holds the tab's first process, and a tab with another one is not the handle's.

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, Result, ServerId, Surface, unless_gone};

use crate::NAME;
use crate::api::{HostTab, Id, Routes, Session};
use crate::client::Client;

const DOCUMENTED_ONLY: &str = "+cli";
const UNKNOWN: &str = "-";

/// A server is named after its token, which outlives restarts as its tabs do and its port does not.
/// The name also records its routes, so that using a handle takes no request to find them out.
pub(crate) fn server_id(client: &Client, routes: Routes) -> ServerId {
    let suffix = if routes == Routes::Documented { DOCUMENTED_ONLY } else { "" };
    ServerId::new(client.settings.fingerprint("server") + suffix)
}

/// The routes that `server` records, if it names this client's server.
pub(crate) fn routes_of(client: &Client, server: &ServerId) -> Option<Routes> {
    [Routes::All, Routes::Documented].into_iter().find(|routes| server_id(client, *routes) == *server)
}

/// What has become of a handle's terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Running,
    /// It runs, but its tmux session was split and input would reach another pane.
    Covered,
    /// It has ended, and the tab is still listed.
    Ended,
    Gone,
}

pub(crate) struct Identity {
    pub(crate) tab: HostTab,
    /// `None` if the server does not tell, or the terminal ended before it was asked.
    session: Option<Session>,
    /// When the session's first process started, if that can be seen from here.
    started: Option<String>,
}

impl Identity {
    /// The identity of whatever terminal the tab has now.
    pub(crate) async fn observe(client: &Client, routes: Routes, tab: HostTab) -> Result<Self> {
        let session = if routes == Routes::All { client.session(&tab).await? } else { None };
        let started = session.and_then(|session| ProcessId::of(session.pid)).map(|root| root.started().to_owned());
        Ok(Self { tab, session, started })
    }

    pub(crate) fn of(surface: &Surface) -> Result<Self> {
        let malformed = || Error::invalid("malformed handle: it names no purplemux tab", "pass it as it was printed");
        let identity = Self::parse(surface.proof()).ok_or_else(malformed)?;
        let id = Id::parse(surface.id()).ok_or_else(malformed)?;
        if id == identity.tab.id { Ok(identity) } else { Err(Error::gone()) }
    }

    fn parse(proof: &str) -> Option<Self> {
        let parts: Vec<_> = proof.split(' ').collect();
        let &[id, workspace, session, pid, created, started] = parts.as_slice() else { return None };
        let tab = HostTab { id: Id::parse(id)?, workspace: Id::parse(workspace)?, session: Id::parse(session)? };
        let session = match (pid, created, started) {
            (UNKNOWN, UNKNOWN, UNKNOWN) => None,
            _ => Some(Session { pid: pid.parse().ok()?, created: created.parse().ok()? }),
        };
        Some(Self { tab, session, started: (started != UNKNOWN).then(|| started.to_owned()) })
    }

    pub(crate) fn surface(&self, server: ServerId) -> Surface {
        let HostTab { id, workspace, session } = &self.tab;
        let root = self.session.map_or(format!("{UNKNOWN} {UNKNOWN}"), |root| format!("{} {}", root.pid, root.created));
        let started = self.started.as_deref().unwrap_or(UNKNOWN);
        Surface::new(NAME, server, id.as_str(), format!("{id} {workspace} {session} {root} {started}"))
    }

    pub(crate) fn root_pid(&self) -> Option<u32> {
        self.session.map(|session| session.pid)
    }

    /// Whether the first process is the one that has its id now, or `None` if that cannot be seen.
    /// While it is, the tab cannot have been given a new shell. This asks nothing of the server.
    pub(crate) fn root_is_unchanged(&self) -> Option<bool> {
        Some(ProcessId::of(self.root_pid()?)?.started() == self.started.as_deref()?)
    }

    pub(crate) async fn state(&self, client: &Client, routes: Routes) -> Result<State> {
        if routes == Routes::All
            && let Some(now) = client.session(&self.tab).await?
        {
            let is_tabs_session = self.tab.session.as_str().ends_with(self.tab.id.as_str());
            return Ok(match (self.session, self.root_is_unchanged()) {
                (Some(then), None | Some(true)) if then == now => State::Running,
                (Some(then), Some(true)) if then.created == now.created && is_tabs_session => State::Covered,
                _ => State::Gone,
            });
        }
        Ok(match unless_gone(client.is_alive(&self.tab).await)? {
            Some(true) if routes == Routes::Documented => State::Running,
            Some(false) => State::Ended,
            Some(true) | None => State::Gone,
        })
    }
}
