//! The parts of a handle. Only what has been read back into a number reaches zellij.

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, Result, ServerId, Surface};

use crate::NAME;

/// A terminal pane's number, which one server never gives twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display, serde::Deserialize)]
#[display("terminal_{_0}")]
pub(crate) struct PaneId(pub(crate) u32);

impl PaneId {
    /// Reads `terminal_3` or `3`, as zellij does.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        number(text.strip_prefix("terminal_").unwrap_or(text)).map(Self)
    }

    /// Also reads a full id, such as `terminal_3@4711`, which has the id of the server's process.
    pub(crate) fn parse_with_server(text: &str) -> Option<(Self, Option<u32>)> {
        match text.split_once('@') {
            Some((pane, server)) => Some((Self::parse(pane)?, Some(number(server)?))),
            None => Some((Self::parse(text)?, None)),
        }
    }
}

/// One pane of one run of a server.
pub(crate) struct Identity {
    pub(crate) server: ProcessId,
    pub(crate) pane: PaneId,
}

impl Identity {
    pub(crate) fn of(surface: &Surface) -> Result<Self> {
        let started = surface.proof();
        let is_time = !started.is_empty() && started.chars().all(|c| c.is_ascii_alphanumeric() || "-:".contains(c));
        let read = || {
            let (pane, pid) = PaneId::parse_with_server(surface.id())?;
            Some(Self { server: ProcessId::new(pid?, started), pane })
        };
        read()
            .filter(|_| is_time)
            .ok_or_else(|| Error::invalid("the handle names no zellij pane", "pass a handle that `open` printed"))
    }

    pub(crate) fn surface(&self, sockets: ServerId) -> Surface {
        Surface::new(NAME, sockets, format!("{}@{}", self.pane, self.server.pid()), self.server.started())
    }
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|number: &u32| number.to_string() == digits)
}
