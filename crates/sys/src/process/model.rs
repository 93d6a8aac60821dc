//! What is known of a process.

use serde::{Deserialize, Serialize};

/// What the evidence says of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// It was seen to be running.
    Running,
    /// It was seen to have ended.
    Ended,
    /// Neither could be seen.
    Unknown,
}

/// A process, told from any later one with the same id by its start time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProcessId {
    pub(super) pid: u32,
    pub(super) started: String,
}

/// A live process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    /// Its id and start time.
    pub id: ProcessId,
    /// Its parent's id.
    pub parent: u32,
    /// Its process group, which a shell calls a job.
    pub group: u32,
    /// Its session.
    pub session: u32,
    /// The device number of its controlling terminal.
    pub tty: Option<u64>,
    /// The process group in the foreground of that terminal.
    pub foreground: Option<u32>,
    /// Its program's name, without a folder. It is cut to 15 or 16 bytes, and Linux names a script in place of its interpreter.
    pub name: String,
}
