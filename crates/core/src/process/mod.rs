//! Running a host's programs, and telling processes apart.

mod proof;
mod run;
mod table;

use serde::{Deserialize, Serialize};

pub(crate) use proof::prove_own_tab;
pub use run::run;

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

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Its start time, in a form that is only good for comparing.
    pub fn started(&self) -> &str {
        &self.started
    }

    /// Whether this very process still runs.
    pub fn is_running(&self) -> bool {
        Self::of(self.pid).as_ref() == Some(self)
    }
}
