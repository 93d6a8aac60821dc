//! Schema 1's conventions for files, and care with files that others may have written.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use handover_display_core::{Error, Poll, Result};
use nix::libc::{O_NOFOLLOW, O_NONBLOCK};
use serde::Serialize;
use sha2::{Digest, Sha256};

pub(crate) fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub(crate) fn sha256(text: impl AsRef<[u8]>) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first `digits` hex digits of the SHA-256.
pub(crate) fn short_digest(text: impl AsRef<[u8]>, digits: usize) -> String {
    sha256(text).chars().take(digits).collect()
}

pub(crate) fn host_name() -> String {
    nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::io(format_args!("{action} {}", path.display()), &error)
}

pub(crate) fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(0o700);
    builder
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    private_folders().create(path).map_err(failed("create", path))
}

pub(crate) fn sorted(value: &impl Serialize) -> io::Result<serde_json::Value> {
    let mut value = serde_json::to_value(value)?;
    value.sort_all_objects();
    Ok(value)
}

pub(crate) fn json_text(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(&sorted(value)?)? + "\n")
}

/// Replaces `path` in one step, with mode 0600.
///
/// It is not synced: the tabs that these files describe do not outlast the machine either.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || -> io::Result<()> {
        let prefix = format!(".{}.tmp.", path.file_name().unwrap_or_default().display());
        let mut draft = tempfile::Builder::new().prefix(&prefix).tempfile_in(path.parent().unwrap_or(path))?;
        draft.as_file_mut().write_all(json_text(value)?.as_bytes())?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(failed("write", path))
}

/// Opens a file to append to or lock. A link that a repository shipped is never followed.
pub(crate) fn open_own(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path)
}

/// Locks the file at `path` until the result is dropped. `None` if it is still held at the deadline.
pub(crate) async fn lock(path: &Path, poll: Poll) -> Result<Option<File>> {
    let file = open_own(path).map_err(failed("open", path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(failed("lock", path)(error)),
            Err(TryLockError::WouldBlock) if poll.again().await => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
        }
    }
}

/// Reads a regular file of at most `limit` bytes, and tells whether this user owns it.
pub(crate) fn read_regular(path: &Path, limit: usize) -> io::Result<(String, bool)> {
    let file = OpenOptions::new().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path).map_err(|error| {
        if error.raw_os_error() == Some(nix::libc::ELOOP) { io::Error::other("it is a symbolic link") } else { error }
    })?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit as u64 {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    let mut text = String::with_capacity(metadata.len() as usize + 1);
    file.take(limit as u64).read_to_string(&mut text)?;
    let text = text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text);
    Ok((text, metadata.uid() == nix::unistd::geteuid().as_raw()))
}

pub(crate) fn remove_if_present(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed("remove", path)(error)),
        _ => Ok(()),
    }
}

/// A path as a word of a one-line command.
pub(crate) fn path_text(path: &Path) -> Result<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        Error::invalid(format!("the path {path:?} holds a control character or is not UTF-8"), "rename that folder")
    })
}

/// What a folder holds, sorted. One that does not exist is empty.
pub(crate) fn entries(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    let mut entries: Vec<_> = match std::fs::read_dir(folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(failed("list", folder)(error)),
    };
    entries.sort();
    Ok(entries)
}

pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed("remove", path)(error)),
        _ => Ok(()),
    }
}
