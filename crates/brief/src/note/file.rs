//! A note's bytes on disk: bounded reads, and writes that are whole or absent.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Error, MAX_BYTES, Result};

pub(super) fn open(path: &Path) -> Result<File> {
    let failure = |error| handover_sys::files::failed("read", path)(error);
    // Opening a FIFO would wait for ever.
    if !fs::metadata(path).map_err(failure)?.is_file() {
        return Err(Error::invalid(format!("{} is not a regular file", path.display()), "name the note's own file"));
    }
    File::open(path).map_err(failure)
}

/// The text of `source`, which errors call `name`.
pub(super) fn read_text(source: impl Read, name: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| handover_sys::files::failed("read", name)(error))?;
    check_size(bytes.len(), name)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Error::invalid(format!("{} is not UTF-8 text", name.display()), "save it again as UTF-8"));
    }
    Ok(text.into_owned())
}

/// Where the note that `path` held before is kept: `HANDOFF.prev.md` for `HANDOFF.md`.
pub(super) fn kept_copy(path: &Path) -> PathBuf {
    let mut extension = std::ffi::OsString::from("prev");
    if let Some(own) = path.extension() {
        extension.extend([".".as_ref(), own]);
    }
    path.with_extension(extension)
}

/// Writes a note, and returns where the one before it was kept.
pub(super) fn write(path: &Path, text: &str, keep_previous: bool) -> Result<Option<PathBuf>> {
    check_size(text.len(), path)?;
    let existing = path.symlink_metadata().ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        let message = format!("{} is a folder, a link or a device, and not a note", path.display());
        return Err(Error::invalid(message, "name a regular file with --path"));
    }
    let permissions = existing.map(|metadata| metadata.permissions());
    let kept = (keep_previous && permissions.is_some()).then(|| kept_copy(path));
    if let Some(copy) = &kept {
        replace(copy, open(path)?, permissions.clone())
            .map_err(|error| handover_sys::files::failed("write", copy)(error))?;
    }
    replace(path, text.as_bytes(), permissions).map_err(|error| handover_sys::files::failed("write", path)(error))?;
    Ok(kept)
}

fn replace(path: &Path, mut content: impl Read, permissions: Option<Permissions>) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let permissions = permissions.unwrap_or_else(|| Permissions::from_mode(0o666));
    let mut draft = tempfile::Builder::new().prefix(".note.tmp.").permissions(permissions).tempfile_in(folder)?;
    io::copy(&mut content, &mut draft)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn check_size(size: usize, path: &Path) -> Result<()> {
    if size <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("{} is over the limit of 4 MiB for a note", path.display());
    Err(Error::invalid(message, "move long material to another file and name that in the note"))
}
