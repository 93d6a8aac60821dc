//! A process that can be looked for again later.

use super::model::{Life, Process, ProcessId};
use super::system;
use crate::Result;

impl ProcessId {
    /// The process that has this id now. One that has ended, or cannot be seen from here, is `None`.
    pub fn of(pid: u32) -> Option<Self> {
        Process::of(pid).map(|process| process.id)
    }

    /// As [`of`](Self::of), for a caller that acts on a process's end: it is an error when the
    /// system cannot be asked, as a sandbox may forbid.
    pub fn try_of(pid: u32) -> Result<Option<Self>> {
        Ok(Process::try_of(pid)?.map(|process| process.id))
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
        self.life() == Life::Running
    }

    /// Whether it runs or has ended. It is unknown from inside a sandbox that hides it.
    pub fn life(&self) -> Life {
        match Self::try_of(self.pid) {
            Ok(Some(now)) if now == *self => Life::Running,
            Ok(_) if !system::predates_this_table(&self.started) => Life::Ended,
            _ => Life::Unknown,
        }
    }
}
