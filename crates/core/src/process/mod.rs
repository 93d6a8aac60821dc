//! Running a host's programs, and telling processes apart.

mod proof;
mod run;
mod table;

use serde::{Deserialize, Serialize};

pub(crate) use proof::prove_own_tab;
pub use run::run;

use crate::{Error, Result};

/// A process, told from any later one with the same id by its start time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProcessId {
    pid: u32,
    started: String,
}

impl ProcessId {
    /// The process that has this id now. One that has ended, or cannot be seen from here, is `None`.
    pub fn of(pid: u32) -> Option<Self> {
        table::look_up(pid).map(|process| Self { pid, started: process.started })
    }

    /// As [`of`](Self::of), for a caller that acts on a process's end: it is an error when the
    /// system cannot be asked, as inside a sandbox on macOS.
    pub fn try_of(pid: u32) -> Result<Option<Self>> {
        let process = table::try_look_up(pid).map_err(|error| {
            Error::io(format_args!("look up process {pid}"), &error).with_hint("in a sandbox, run this outside it")
        })?;
        Ok(process.map(|process| Self { pid, started: process.started }))
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Its start time, in a form that is only good for comparing.
    pub fn started(&self) -> &str {
        &self.started
    }

    /// Whether this very process is seen to be running.
    pub fn is_running(&self) -> bool {
        Self::of(self.pid).as_ref() == Some(self)
    }
}
