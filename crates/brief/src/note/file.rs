//! A note's bytes on disk: bounded reads, and writes that are whole or absent.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, Draft, Owner, failed};
use handover_sys::{ErrorKind, Held, Lock};

use crate::{Error, MAX_BYTES, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(30);
/// A note that has outgrown [`MAX_BYTES`] can still make way for a new one.
const LARGEST_REPLACED: u64 = 16 << 20;

pub(super) fn open(path: &Path) -> Result<File> {
    let failure = |error| failed("read", path)(error);
    // Opening a FIFO would wait for ever.
    if !fs::metadata(path).map_err(failure)?.is_file() {
        return Err(Error::invalid(format!("{} is not a regular file", path.display()), "name the note's own file"));
    }
    File::open(path).map_err(failure)
}

/// The text of `source`, which errors call `name`.
pub(super) fn read_text(source: impl Read, name: &Path) -> Result<String> {
    let not_text = || Error::invalid(format!("{} is not UTF-8 text", name.display()), "save it again as UTF-8");
    match handover_sys::text::read(source, MAX_BYTES) {
        Ok(text) if !text.contains('\0') => Ok(text),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(too_large(name)),
        Err(error) if error.kind() != io::ErrorKind::InvalidData => Err(failed("read", name)(error)),
        _ => Err(not_text()),
    }
}

/// Where the note that `path` held before is kept: `HANDOFF.prev.md` for `HANDOFF.md`.
pub(super) fn previous_path(path: &Path) -> PathBuf {
    let mut extension = std::ffi::OsString::from("prev");
    if let Some(own) = path.extension() {
        extension.extend([".".as_ref(), own]);
    }
    path.with_extension(extension)
}

/// Makes the folder of the note at `path`, and waits for others who save a note in it.
pub(super) fn take_turn(path: &Path) -> Result<Held> {
    let folder = path.parent().unwrap_or(path);
    files::make_folder(folder, Owner::User { mode: 0o777 })?;
    Lock::existing(folder).wait_blocking(LOCK_PATIENCE)?.ok_or_else(|| {
        Error::new(ErrorKind::Timeout, format!("another process keeps {} locked", folder.display()))
            .with_hint("save the note again once it has finished")
    })
}

/// A file that is about to be replaced.
pub(super) struct Existing {
    pub(super) bytes: Vec<u8>,
    pub(super) permissions: Permissions,
}

pub(super) fn existing(path: &Path) -> Result<Option<Existing>> {
    let Some(found) = files::if_present(path.symlink_metadata()).map_err(failed("read", path))? else {
        return Ok(None);
    };
    if !found.is_file() {
        let message = format!("{} is a folder, a link or a device, and not a note", path.display());
        return Err(Error::invalid(message, "move it away, or name a regular file with --path"));
    }
    if found.len() > LARGEST_REPLACED {
        let message = format!("{} is over the limit of 16 MiB for a note that is replaced", path.display());
        return Err(Error::invalid(message, "nothing was changed; move it away, or name another file with --path"));
    }
    Ok(Some(Existing { bytes: fs::read(path).map_err(failed("read", path))?, permissions: found.permissions() }))
}

/// Replaces the note, and with it the previous one if its new content is given.
pub(super) fn write(path: &Path, text: &str, previous: Option<&Existing>) -> Result<()> {
    files::uninterrupted(|| {
        let draft = Draft::new(path, text.as_bytes(), Owner::User { mode: 0o666 })?;
        if let Some(Existing { bytes, permissions }) = previous {
            let copy = previous_path(path);
            files::replace(&copy, bytes, Owner::User { mode: permissions.mode() })?;
            // The copy of a private note is private, whatever the copy before it was. Not every disk has modes.
            let _ = fs::set_permissions(&copy, permissions.clone());
        }
        draft.commit()
    })
}

pub(super) fn check_size(size: usize, path: &Path) -> Result<()> {
    if size <= MAX_BYTES { Ok(()) } else { Err(too_large(path)) }
}

fn too_large(path: &Path) -> Error {
    let message = format!("{} is over the limit of 4 MiB for a note", path.display());
    Error::invalid(message, "move long material to another file and name that in the note")
}
