//! The messages of the plugin protocol, shared by both of its sides.

use std::path::PathBuf;

use handover_display_core::{
    Capabilities, Closed, Created, Delivery, Error, Here, Input, Probe, ReadOptions, ServerId, Split, Surface,
    SurfaceSpec, Terminal,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const VERSION: u64 = 1;

/// What every message of every version starts with.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Message<Body> {
    pub(crate) protocol: u64,
    pub(crate) id: u64,
    #[serde(flatten)]
    pub(crate) body: Body,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "method", content = "params", rename_all = "snake_case")]
pub(crate) enum Request {
    Probe { caller: Caller },
    Connect { caller: Caller, server: Option<ServerId> },
    Create(SurfaceSpec),
    Send { surface: Handle, input: Input },
    Read(Reading),
    Health { surface: Handle },
    Close { surface: Handle },
    Resolve { host_id: String },
    Focus { surface: Handle },
    SessionOf { surface: Handle },
    SharesSession { surface: Handle, other: Handle },
    HasFocus { surface: Handle },
    TerminalOf { surface: Handle },
    CreateSplit(Splitting),
    Notify { surface: Handle, text: String },
}

/// What to open, and beside which tab.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Splitting {
    pub(crate) beside: Handle,
    pub(crate) side: Split,
    #[serde(flatten)]
    pub(crate) spec: SurfaceSpec,
}

/// A tab, and how much of it to read.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Reading {
    pub(crate) surface: Handle,
    #[serde(flatten)]
    pub(crate) options: ReadOptions,
}

/// An error wins over a result, so that a reply with both is never a success.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Reply {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<Error>,
}

/// The parts of a context that are not variables.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Caller {
    pub(crate) cwd: PathBuf,
    pub(crate) pid: u32,
    pub(crate) timeout_ms: u64,
}

/// A handle without its backend's name, so that a plugin can make none for another backend.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Handle {
    server: ServerId,
    id: String,
    #[serde(default)]
    proof: String,
}

impl Handle {
    /// The handle of `backend`, if its string form could be read back.
    pub(crate) fn of_backend(self, backend: &str) -> Result<Surface, Error> {
        Surface::new(backend, self.server, self.id, self.proof).to_string().parse()
    }
}

impl From<&Surface> for Handle {
    fn from(surface: &Surface) -> Self {
        Self { server: surface.server().clone(), id: surface.id().to_owned(), proof: surface.proof().to_owned() }
    }
}

/// Only an attached probe holds a handle. The others travel as they are.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "status", rename_all = "snake_case")]
pub(crate) enum Probed {
    Attached {
        here: Option<Nominated>,
    },
    #[serde(untagged)]
    Other(Probe),
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Nominated {
    surface: Handle,
    terminal: Terminal,
}

impl Probed {
    pub(crate) fn of_backend(self, backend: &str) -> Result<Probe, Error> {
        Ok(match self {
            Self::Attached { here: Some(Nominated { surface, terminal }) } => {
                Probe::Attached { here: Some(Here::new(surface.of_backend(backend)?, terminal)) }
            }
            Self::Attached { here: None } => Probe::Attached { here: None },
            Self::Other(Probe::Attached { .. }) => {
                return Err(Error::invalid("the tab's handle is not an object", "send its server, id and proof"));
            }
            Self::Other(probe) => probe,
        })
    }
}

impl From<Probe> for Probed {
    fn from(probe: Probe) -> Self {
        match probe {
            Probe::Attached { here } => Self::Attached {
                here: here.map(|here| Nominated { surface: Handle::from(&here.surface), terminal: here.terminal }),
            },
            other => Self::Other(other),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Greeting {
    pub(crate) capabilities: Capabilities,
}

/// The result of `create`, `create_split` and `resolve`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Found {
    pub(crate) surface: Handle,
    pub(crate) attach: Option<String>,
}

impl From<Created> for Found {
    fn from(created: Created) -> Self {
        Self { surface: Handle::from(&created.surface), attach: created.attach }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Sent {
    pub(crate) delivery: Delivery,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct CloseOutcome {
    pub(crate) outcome: Closed,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Session {
    pub(crate) session: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Shared {
    pub(crate) shared: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Focused {
    pub(crate) focused: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct TabsTerminal {
    pub(crate) terminal: Terminal,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Done {}

pub(crate) fn to_line(id: u64, body: impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Message { protocol: VERSION, id, body })?;
    line.push(b'\n');
    Ok(line)
}
