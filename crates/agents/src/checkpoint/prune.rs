//! Clearing old checkpoints.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::{Sweep, files};

use super::stored::{self, Found, ID_LENGTH};

/// Clears the checkpoints in the folder `parent` by their age.
///
/// One stays if it was edited, or if its id, which is also in its path, stands in one of the files `named_in`.
pub fn prune(parent: &Path, named_in: &[PathBuf], sweep: &mut Sweep) {
    let entries = stored::entries(parent).map_err(|error| sweep.keep(parent, error.with_remedy())).unwrap_or_default();
    let mut unedited = BTreeMap::new();
    for folder in entries {
        match sweep.is_old(&folder).then(|| stored::inspect(&folder)) {
            Some(Found::Unedited) => _ = unedited.insert(files::name(&folder).as_bytes().to_vec(), folder),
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
        let (named, reason): (Vec<_>, _) = match text {
            Ok(text) => {
                let ids = text.split(|byte| !byte.is_ascii_hexdigit()).flat_map(|digits| digits.windows(ID_LENGTH));
                (ids.filter_map(|id| unedited.remove(id)).collect(), "names this checkpoint".to_owned())
            }
            Err(error) => {
                let all = std::mem::take(&mut unedited).into_values().collect();
                (all, format!("may name this checkpoint, and cannot be read: {error}"))
            }
        };
        named.iter().for_each(|folder| sweep.keep(folder, format!("{} {reason}", file.display())));
    }
    for folder in unedited.into_values() {
        sweep.remove(&folder);
    }
}
