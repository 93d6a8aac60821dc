//! The folder `claude-statusline`, which other status lines and hooks read and write too.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{fs, io};

use handover_sys::Vars;
use serde::de::DeserializeOwned;

use crate::files;

pub(super) const RATE_LIMITS: &str = "rate-limits.json";

pub(super) fn context_file(session: &str) -> String {
    format!("context-{session}.json")
}

/// Whether a session's id can be part of a file's name.
pub(super) fn is_safe_id(id: &str) -> bool {
    (1..=128).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub(super) struct Cache(PathBuf);

impl Cache {
    /// `None` if the folder belongs to another user. It need not exist yet.
    pub(super) fn of(vars: &Vars) -> Option<Self> {
        let folder = files::directory(vars, "XDG_CACHE_HOME", ".cache")?.join("claude-statusline");
        let foreign = folder.metadata().is_ok_and(|folder| folder.uid() != nix::unistd::geteuid().as_raw());
        (!foreign).then_some(Self(folder))
    }

    pub(super) fn read(&self, name: &str) -> Option<String> {
        let path = self.0.join(name);
        path.is_file().then(|| fs::read_to_string(path).ok()).flatten()
    }

    pub(super) fn read_json<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(&self.read(name)?).ok()
    }

    /// Writes one line by renaming, and only if it differs from what is there.
    pub(super) fn write(&self, name: &str, line: &str) -> io::Result<()> {
        if self.read(name).is_some_and(|old| old.trim_end() == line) {
            return Ok(());
        }
        files::create_private_directory(&self.0)?;
        files::replace(&self.0.join(name), format!("{line}\n").as_bytes())
    }

    pub(super) fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.0.join(name));
    }
}
