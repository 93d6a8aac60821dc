//! The folder `claude-statusline`, which other status lines and hooks read and write too.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use handover_sys::files::{self, Owner};
use handover_sys::{Result, Sweep, Vars, folders};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

const MARKER_PREFIX: &str = "handoff-notified-";
pub(super) const RATE_LIMITS: &str = "rate-limits.json";

pub(super) fn context_file(session: &str) -> String {
    format!("context-{session}.json")
}

pub(super) fn marker_file(session: &str) -> String {
    format!("{MARKER_PREFIX}{session}")
}

/// Whether a session's id can be part of a file's name.
pub(super) fn is_safe_id(id: &str) -> bool {
    (1..=128).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub(super) struct Cache(PathBuf);

impl Cache {
    /// `None` if the folder belongs to another user. It need not exist yet.
    pub(super) fn of(vars: &Vars) -> Option<Self> {
        let folder = folders::named_or(vars, "XDG_CACHE_HOME", ".cache")?.join("claude-statusline");
        let foreign = folder.metadata().is_ok_and(|folder| folder.uid() != nix::unistd::geteuid().as_raw());
        (!foreign).then_some(Self(folder))
    }

    pub(super) fn read(&self, name: &str) -> Option<String> {
        files::read_regular(&self.0.join(name).canonicalize().ok()?, 1 << 20).ok()
    }

    pub(super) fn read_json<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(&self.read(name)?).ok()
    }

    /// Writes one line by renaming, and only if it differs from what is there.
    pub(super) fn write(&self, name: &str, line: &str) -> Result<()> {
        if self.read(name).is_some_and(|old| old.trim_end() == line) {
            return Ok(());
        }
        files::make_folder(&self.0, Owner::Us)?;
        files::replace(&self.0.join(name), format!("{line}\n"), Owner::Us)
    }

    /// Clears old files that have both a name and a content of ours.
    pub(super) fn prune(&self, sweep: &mut Sweep) {
        for path in files::entries(&self.0).unwrap_or_default() {
            let name = files::name(&path);
            let holds_only = |key| self.read_json::<Map<String, Value>>(name).is_some_and(|file| file.keys().eq([key]));
            let is_ours = || match name.strip_prefix("context-").and_then(|rest| rest.strip_suffix(".json")) {
                Some(session) => is_safe_id(session) && holds_only("used_percentage"),
                None if name.strip_prefix(MARKER_PREFIX).is_some_and(is_safe_id) => {
                    self.read(name).is_some_and(|text| text.trim() == "notified" || text.trim().parse::<i64>().is_ok())
                }
                None => name == RATE_LIMITS && holds_only("rate_limits"),
            };
            if sweep.is_old(&path) && !path.is_symlink() && is_ours() {
                sweep.remove(&path);
            }
        }
    }

    pub(super) fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.0.join(name));
    }
}
