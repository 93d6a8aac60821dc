//! What the folder of one agent says so that its sessions can be resumed.

use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Result, Vars};

use crate::transcript::Recorded;

/// Whether a session is open, by positive evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupancy {
    /// The process with this id has it open.
    Open(u32),
    /// The process with this id was started to resume it, and has not got that far.
    Opening(u32),
    /// Every process that could have it was looked at, and none does.
    Closed,
}

/// How an agent takes a session up again, with its history and a prompt among its arguments.
pub(crate) struct Resuming {
    /// What stands before the prompt, for a session's id and the directory to work in.
    pub(crate) arguments: fn(&str, &str) -> Vec<String>,
    /// An error means that it is not known.
    pub(crate) occupancy: fn(&Recorded, &Vars) -> Result<Occupancy>,
    /// Whether it will act without asking because it did so before, with no flag that shows it.
    pub(crate) regains_bypass: fn(&Recorded) -> bool,
}

/// The error for a process that may have the session.
pub(crate) fn in_doubt(process: &Process, why: &str) -> Error {
    Error::new(ErrorKind::Conflict, format!("the process {} ({}) {why}", process.pid(), process.name))
        .with_hint("answer its dialog or end it, then try again")
}
