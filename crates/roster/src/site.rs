//! What the roster knows of its caller, and its files in the state directory.

use std::path::{Path, PathBuf};

use handover_agents::launch::Config;
use handover_agents::running::require_sight;
use handover_display_core::{Context, Registry};
use handover_sys::files::{self, Owner, failed};
use handover_sys::process::ProcessId;
use handover_sys::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that is read of one of our own files, in bytes.
const LONGEST_FILE: usize = 32 << 20;

#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) context: Context,
    pub(crate) registry: Registry,
    pub(crate) config: Config,
}

impl Site {
    /// Fails where an empty list of agents would be a lie.
    pub(crate) fn require_sight(&self) -> Result<()> {
        require_sight(self.context.vars())
    }

    /// A folder of the roster's. It may not exist.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf> {
        Ok(self.context.state_dir()?.join("roster").join(name))
    }

    /// The folder for what is only of use while `process` runs.
    pub(crate) fn folder_of(&self, process: &ProcessId) -> Result<PathBuf> {
        Ok(self.folder("agents")?.join(format!("{}-{}", process.pid(), process.started())))
    }

    /// Every such folder, with its process.
    pub(crate) fn agents_folders(&self) -> Result<Vec<(PathBuf, ProcessId)>> {
        let with_process = |folder: PathBuf| {
            let (pid, started) = files::name(&folder).split_once('-')?;
            let process = ProcessId::new(pid.parse().ok()?, started);
            Some((folder, process))
        };
        Ok(files::entries(&self.folder("agents")?)?.into_iter().filter_map(with_process).collect())
    }
}

/// `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = files::if_present(files::read_regular(path, LONGEST_FILE)).map_err(failed("read", path))?;
    text.map(|text| serde_json::from_str(&text)).transpose().map_err(|error| {
        Error::new(ErrorKind::Io, format!("{} is damaged: {error}", path.display())).with_hint("remove that file")
    })
}

/// Writes a private file, and the folders above it.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec(value).map_err(|error| failed("write", path)(error.into()))?;
    path.parent().map_or(Ok(()), |folder| files::make_folder(folder, Owner::Us))?;
    files::replace(path, json, Owner::Us)
}
