//! The files of one demo receiver. A message moves from `inbox` to `taken`, and its reply goes into `replies`.

use std::io;
use std::path::{Path, PathBuf};

use handover_sys::process::ProcessId;
use handover_sys::{Result, Vars, files, folders};
use serde::{Deserialize, Serialize};

use crate::live::State;

/// The most that is read of any of them, in bytes.
pub(super) const LONGEST_FILE: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) session: String,
    pub(super) state: State,
}

#[derive(Debug)]
pub(super) struct Folder(pub(super) PathBuf);

/// The folder that holds those of all demo receivers.
pub(super) fn running(vars: &Vars) -> Result<PathBuf> {
    Ok(folders::state(vars)?.join("demo"))
}

/// The process that a folder is named after.
pub(super) fn owner(folder: &Path) -> Option<ProcessId> {
    let (pid, started) = files::name(folder).split_once('-')?;
    Some(ProcessId::new(pid.parse().ok()?, started))
}

impl Folder {
    pub(super) fn of(process: &ProcessId, vars: &Vars) -> Result<Self> {
        Ok(Self(running(vars)?.join(format!("{}-{}", process.pid(), process.started()))))
    }

    pub(super) fn status(&self) -> PathBuf {
        self.0.join("status.json")
    }

    /// A FIFO, on which the receiver waits for a new message.
    pub(super) fn bell(&self) -> PathBuf {
        self.0.join("bell")
    }

    pub(super) fn inbox(&self) -> PathBuf {
        self.0.join("inbox")
    }

    pub(super) fn taken(&self) -> PathBuf {
        self.0.join("taken")
    }

    pub(super) fn replies(&self) -> PathBuf {
        self.0.join("replies")
    }

    pub(super) fn read_status(&self) -> io::Result<Status> {
        Ok(serde_json::from_str(&files::read_regular(&self.status(), LONGEST_FILE)?)?)
    }
}
