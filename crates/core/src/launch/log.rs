//! The file that keeps a tab's output.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use handover_sys::files::{failed, if_present, open_own, open_regular};
use serde::{Deserialize, Serialize};

use crate::process::ProcessId;
use crate::{Error, Result};

/// How much of a log's end is searched for the launch script's last line.
const TAIL_BYTES: u64 = 64 << 10;

/// A log that a host writes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Log {
    pub(crate) path: PathBuf,
    /// The file's length before this tab's output.
    start: u64,
    /// The process that writes it, and that ends once all is written.
    pub(crate) writer: ProcessId,
}

impl Log {
    /// The end of what this tab has added.
    pub(crate) fn tail(&self) -> Result<String> {
        let read = |mut file: File| {
            let (length, mut tail) = (file.metadata()?.len(), Vec::new());
            // A file that is shorter than it began was emptied meanwhile.
            let start = if length < self.start { 0 } else { self.start };
            file.seek(SeekFrom::Start(start.max(length.saturating_sub(TAIL_BYTES))))?;
            file.take(TAIL_BYTES).read_to_end(&mut tail)?;
            Ok(String::from_utf8_lossy(&tail).into_owned())
        };
        open_regular(&self.path).and_then(read).map_err(failed("read the log", &self.path))
    }
}

/// A private file that is ready for a host to append to. If it was made for a tab that never opened, it is removed.
pub(crate) struct LogFile<'a> {
    pub(crate) path: &'a Path,
    start: u64,
    is_spare: bool,
}

impl<'a> LogFile<'a> {
    pub(crate) fn create(path: &'a Path) -> Result<Self> {
        let is_spare = path.symlink_metadata().is_err();
        let open = || {
            let file = open_own(path)?;
            let found = file.metadata()?;
            why_unfit(&found).map_or(Ok(()), |why| Err(io::Error::other(why)))?;
            file.set_permissions(Permissions::from_mode(0o600))?;
            Ok(Self { path, start: found.len(), is_spare })
        };
        open().map_err(failed("write the log", path))
    }

    pub(crate) fn written_by(mut self, writer: ProcessId) -> Log {
        self.is_spare = false;
        Log { path: self.path.to_owned(), start: self.start, writer }
    }
}

impl Drop for LogFile<'_> {
    fn drop(&mut self) {
        if self.is_spare && self.path.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(self.path);
        }
    }
}

/// The one spelling of an absolute path at which a log can be kept. Nothing is created.
pub(super) fn log_path(path: &Path) -> Result<PathBuf> {
    let unusable = |why: &dyn std::fmt::Display| {
        let hint = "name a new file in a folder that exists, or a regular file of yours to add to";
        Error::invalid(format!("cannot keep a log in {path:?}: {why}"), hint)
    };
    // `file_name` overlooks a last `/` or `/.`.
    let name = path.file_name().filter(|name| path.as_os_str().as_bytes().ends_with(name.as_bytes()));
    let (folder, name) = path.parent().zip(name).ok_or_else(|| unusable(&"it names a directory"))?;
    let file = folder.canonicalize().map_err(|error| unusable(&format!("its folder: {error}")))?.join(name);
    let found = if_present(file.symlink_metadata()).map_err(|error| unusable(&error))?;
    match found.as_ref().and_then(why_unfit) {
        Some(why) => Err(unusable(&why)),
        None if file.to_str().is_none() => Err(unusable(&"the path is not UTF-8")),
        None => Ok(file),
    }
}

fn why_unfit(found: &fs::Metadata) -> Option<&'static str> {
    match found {
        _ if found.is_symlink() => Some("it is a symbolic link"),
        _ if found.is_dir() => Some("it is a directory"),
        _ if !found.is_file() => Some("it is not a regular file"),
        _ => (found.uid() != nix::unistd::geteuid().as_raw()).then_some("it is another user's"),
    }
}
