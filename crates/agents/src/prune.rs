//! Clearing old checkpoints, and what the hooks left for sessions that are long over.

use std::path::{Path, PathBuf};
use std::{fs, io};

use handover_sys::{Sweep, Vars, files};
use memchr::memmem;

use crate::hooks;
use crate::sessions::checkpoint::stored::{self, FOLDER, Found};

/// Clears the project's checkpoints, the reminders in `compactions/` and the hooks' other files, by their age.
///
/// A checkpoint stays if it was edited, or if its id, which is also in its path, stands in one of the files
/// `named_in` or in a file of the hooks that stays.
pub fn prune_checkpoints(project: &Path, vars: &Vars, named_in: &[PathBuf], sweep: &mut Sweep) {
    let parent = project.join(FOLDER);
    // Through a link that a repository ships, the files would be somebody else's.
    let entries = if stored::link_to(&parent).is_some() { Ok(Vec::new()) } else { files::entries(&parent) };
    let entries = entries.map_err(|error| sweep.keep(&parent, error.with_remedy())).unwrap_or_default();
    let owed = hooks::prune(&entries, vars, sweep);

    let mut unedited = Vec::new();
    for folder in entries {
        match sweep.is_old(&folder).then(|| stored::inspect(&folder)) {
            Some(Found::Unedited) => unedited.push(folder),
            Some(Found::Edited) => sweep.keep(&folder, "this checkpoint was edited"),
            Some(Found::Draft) => drop(sweep.remove(&folder)),
            Some(Found::Other) | None => {}
        }
    }
    for file in named_in.iter().chain(&owed) {
        if unedited.is_empty() {
            return;
        }
        let text = read(file);
        unedited.retain(|folder| {
            let reason = match &text {
                Ok(text) if memmem::find(text, files::name(folder).as_bytes()).is_none() => return true,
                Ok(_) => format!("{} names this checkpoint", file.display()),
                Err(error) => format!("{} may name this checkpoint, and cannot be read: {error}", file.display()),
            };
            sweep.keep(folder, reason);
            false
        });
    }
    for folder in unedited {
        sweep.remove(&folder);
    }
}

/// Empty for what is missing or no regular file.
fn read(file: &Path) -> io::Result<Vec<u8>> {
    match files::if_present(file.metadata())? {
        Some(found) if found.is_file() => fs::read(file),
        _ => Ok(Vec::new()),
    }
}
