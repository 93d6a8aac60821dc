//! Clearing old checkpoints.

use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::{Sweep, files};
use memchr::memmem;

use super::stored::{self, Found};

/// Clears the checkpoints in the folder `parent` by their age.
///
/// One stays if it was edited, or if its id, which is also in its path, stands in one of the files `named_in`.
pub fn prune(parent: &Path, named_in: &[PathBuf], sweep: &mut Sweep) {
    let entries = stored::entries(parent).map_err(|error| sweep.keep(parent, error.with_remedy())).unwrap_or_default();
    let mut unedited = Vec::new();
    for folder in entries {
        match sweep.is_old(&folder).then(|| stored::inspect(&folder)) {
            Some(Found::Unedited) => unedited.push(folder),
            Some(Found::Edited) => sweep.keep(&folder, "this checkpoint was edited"),
            Some(Found::Draft) => drop(sweep.remove(&folder)),
            Some(Found::Other) | None => {}
        }
    }
    for file in named_in {
        if unedited.is_empty() {
            return;
        }
        // What is missing, or no regular file, names nothing.
        let text = files::if_present(file.metadata())
            .and_then(|found| if found.is_some_and(|found| found.is_file()) { fs::read(file) } else { Ok(Vec::new()) });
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
