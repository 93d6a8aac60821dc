//! What identifies a pane, and what tmux says of one.

use handover_display_core::tmux::is_pane_id;
use handover_display_core::{Error, Health, Result, ServerId, Surface};

use crate::NAME;
use crate::server::Server;

/// A pane as a handle names it. Ids restart with each server, and `respawn-pane` keeps the id for a
/// new program, so the server and the pane's first process are part of the name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) pane_id: String,
    pub(crate) server: Server,
    pub(crate) root_pid: u32,
}

impl Identity {
    /// The start of [`Pane::FORMAT`], for a call that needs no more.
    pub(crate) const FORMAT: &str = "#{pane_id} #{pid} #{start_time} #{pane_pid}";

    /// The pane that a line in either format names.
    pub(crate) fn in_line(line: &str) -> Option<Self> {
        let mut fields = line.split(' ');
        Self::parse(fields.next()?, fields.next()?, fields.next()?, fields.next()?)
    }

    /// Checks every part, as they are all put into commands.
    pub(crate) fn of(surface: &Surface) -> Result<Self> {
        let parse = || {
            let [server_pid, server_started, root_pid] =
                surface.proof().split('.').collect::<Vec<_>>().try_into().ok()?;
            Self::parse(surface.id(), server_pid, server_started, root_pid)
        };
        parse().ok_or_else(|| {
            Error::invalid("the handle does not name a tmux pane", "pass a handle that `open` or `resolve` printed")
        })
    }

    fn parse(pane_id: &str, server_pid: &str, server_started: &str, root_pid: &str) -> Option<Self> {
        let pane_id = is_pane_id(pane_id).then(|| pane_id.to_owned())?;
        Some(Self { pane_id, server: Server::parse(server_pid, server_started)?, root_pid: root_pid.parse().ok()? })
    }

    pub(crate) fn surface(&self, server: ServerId) -> Surface {
        Surface::new(NAME, server, &self.pane_id, format!("{}.{}", self.server, self.root_pid))
    }

    /// A format that is true for this pane alone.
    pub(crate) fn condition(&self) -> String {
        let Self { pane_id, server, root_pid } = self;
        format!("#{{==:#{{pane_id}}.#{{pid}}.#{{start_time}}.#{{pane_pid}},{pane_id}.{server}.{root_pid}}}")
    }
}

/// From `pane_dead` and `pane_dead_status`.
pub(crate) fn health(dead: &str, status: &str) -> Health {
    if dead == "1" { Health::Exited { code: status.parse().ok() } } else { Health::Running }
}

/// One line printed with [`Pane::FORMAT`].
#[derive(Debug, Clone)]
pub(crate) struct Pane {
    pub(crate) identity: Identity,
    pub(crate) health: Health,
    pub(crate) tty: String,
    pub(crate) window_id: String,
    /// It is the active pane of its session's current window.
    pub(crate) is_current: bool,
    pub(crate) version: String,
    pub(crate) session_id: String,
    pub(crate) is_watched: bool,
    pub(crate) session_activity: u64,
    pub(crate) session_name: String,
}

impl Pane {
    pub(crate) const FORMAT: &str = "#{pane_id} #{pid} #{start_time} #{pane_pid} #{pane_dead} #{pane_dead_status} \
        #{pane_tty} #{window_id} #{window_active}#{pane_active} #{version} \
        #{session_id} #{session_attached} #{session_activity} #{session_name}";

    /// The server that printed the line, whether or not it has the pane.
    pub(crate) fn server_in(line: &str) -> Option<Server> {
        let mut fields = line.split(' ').skip(1);
        Server::parse(fields.next()?, fields.next()?)
    }

    /// `None` for a missing pane, for which tmux prints empty fields and succeeds.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let [id, pid, started, root, dead, status, tty, window, active, version, session, clients, activity, name] =
            line.splitn(14, ' ').collect::<Vec<_>>().try_into().ok()?;
        Some(Self {
            identity: Identity::parse(id, pid, started, root)?,
            health: health(dead, status),
            tty: tty.to_owned(),
            window_id: window.to_owned(),
            is_current: active == "11",
            version: version.to_owned(),
            session_id: session.to_owned(),
            is_watched: clients != "0",
            session_activity: activity.parse().unwrap_or_default(),
            session_name: name.to_owned(),
        })
    }
}
