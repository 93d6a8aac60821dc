//! Making a plan's edits: all of them, or none.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::files::{self, Owner, failed};
use handover_sys::{Error, ErrorKind, Result};
use nix::unistd::{AccessFlags, access};

use super::copy::ProgramCopy;
use super::draft::{Edit, read};

/// A new file is private, since settings come to hold keys.
const FILE: Owner = Owner::User { mode: 0o600 };
const FOLDER: Owner = Owner::User { mode: 0o777 };

/// Refuses a file that is marked as read-only, which a rename would replace all the same, or that is in such a folder.
pub(super) fn check(edit: &Edit) -> Result<()> {
    let file = if edit.after.is_some() { target(&edit.path)? } else { edit.path.clone() };
    let folder = file.ancestors().skip(1).find(|folder| folder.exists());
    let is_marked = |path: &Path| path.metadata().is_ok_and(|found| found.permissions().readonly());
    let locked_folder = folder.filter(|folder| is_marked(folder) || access(*folder, AccessFlags::W_OK).is_err());
    let Some(locked) = is_marked(&file).then_some(file.as_path()).or(locked_folder) else { return Ok(()) };
    let message = format!("cannot change {}: {} is read-only", edit.path.display(), locked.display());
    Err(Error::invalid(message, "nothing was changed; make it writable and run the command again"))
}

/// Makes the edits and the program's copy, and then removes those of `folders` that are empty.
pub(super) fn all(edits: &[Edit], copy: Option<&ProgramCopy>, folders: &BTreeSet<PathBuf>) -> Result<()> {
    let paths = edits.iter().map(|edit| &edit.path).chain(copy.map(|copy| &copy.path));
    let parents = paths.flat_map(|path| path.ancestors().skip(1));
    let new_folders = parents.filter(|folder| !folder.exists()).map(Path::to_owned).collect();
    files::uninterrupted(|| {
        let made = copy.map_or_else(|| make(edits), |copy| copy.apply_around(|| make(edits)));
        remove_if_empty(if made.is_ok() { folders } else { &new_folders });
        made
    })
}

fn make(edits: &[Edit]) -> Result<()> {
    // Every new text is on the disk before the first file changes, so a full disk changes nothing.
    let staged = edits.iter().map(|edit| Ok((edit, stage(&edit.path, edit.after.as_deref())?)));
    let mut staged = staged.collect::<Result<Vec<_>>>()?;
    // Removals come last, as they are the hardest to take back, and a record outlasts what it describes.
    staged.sort_by_key(|(_, draft)| draft.is_none());
    let mut done: Vec<&Edit> = Vec::new();
    for (edit, draft) in staged {
        if let Err(error) = commit(&edit.path, edit.before.as_deref(), draft) {
            for Edit { path, before, after, .. } in done.into_iter().rev() {
                let _ = stage(path, before.as_deref()).and_then(|draft| commit(path, after.as_deref(), draft));
            }
            return Err(error);
        }
        done.push(edit);
    }
    Ok(())
}

fn stage(path: &Path, text: Option<&str>) -> Result<Option<files::Draft>> {
    let Some(text) = text else { return Ok(None) };
    path.parent().map_or(Ok(()), |folder| files::make_folder(folder, FOLDER))?;
    files::Draft::new(&target(path)?, text.as_bytes(), FILE).map(Some)
}

/// Puts `draft` in place of the text `old`. Without one, the file goes.
fn commit(path: &Path, old: Option<&str>, draft: Option<files::Draft>) -> Result<()> {
    if read(path)?.as_deref() != old {
        let message = format!("{} was changed by another program just now", path.display());
        return Err(Error::new(ErrorKind::Io, message).with_hint("run the command again"));
    }
    draft.map_or_else(|| files::remove_file(path), files::Draft::commit)
}

/// Settings are written through a link, which stays one.
fn target(path: &Path) -> Result<PathBuf> {
    if path.is_symlink() { path.canonicalize().map_err(failed("write", path)) } else { Ok(path.to_owned()) }
}

fn remove_if_empty(folders: &BTreeSet<PathBuf>) {
    // Backwards, a folder comes before its parent.
    for folder in folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}
