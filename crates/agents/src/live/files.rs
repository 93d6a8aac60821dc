//! Care with the files in which agents keep their state.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

/// What tells one content of a file from another, without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) inode: u64,
    pub(crate) len: u64,
    pub(crate) modified: SystemTime,
}

impl Stamp {
    /// It fails for anything but a regular file of this user's.
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        if !file.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        require_own(&file)?;
        Ok(Self { inode: file.ino(), len: file.len(), modified: file.modified()? })
    }
}

/// Fails for a file or a socket of another user's, who could forge a state or read a message.
pub(crate) fn require_own(file: &Metadata) -> io::Result<()> {
    let is_own = file.uid() == nix::unistd::geteuid().as_raw();
    if is_own { Ok(()) } else { Err(io::Error::other("it belongs to another user")) }
}

/// A time in a record: a text in RFC 3339.
pub(crate) fn time_in(value: &Value) -> Option<SystemTime> {
    value.as_str()?.parse::<jiff::Timestamp>().ok()?.try_into().ok()
}

/// A time in a record that is a count. `None` for one that no calendar can show.
pub(crate) fn since_1970(span: Duration) -> Option<SystemTime> {
    UNIX_EPOCH.checked_add(span).filter(|time| jiff::Timestamp::try_from(*time).is_ok())
}
