//! What others depend on: JSON Schemas, the command line and stored formats.

#![allow(clippy::unwrap_used, clippy::panic)]

mod command_line;
mod released;
mod schemas;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use handover_display_tests::repository;

const REGENERATE: &str = "HANDOVER_UPDATE=1 cargo test -p handover-display-tests --test contracts";

fn is_updating() -> bool {
    std::env::var_os("HANDOVER_UPDATE").is_some()
}

/// Every file below `folder`, sorted. Links are not followed.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type().unwrap() {
            kind if kind.is_dir() => files.extend(files_under(&entry.path())),
            kind if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    files.sort();
    files
}

/// Compares with a list of promises. Updating adds to that list, and never takes from it.
fn assert_promises_kept(file: &str, current: &BTreeSet<String>) {
    let path = repository().join("contracts/released").join(file);
    let promised: BTreeSet<_> = std::fs::read_to_string(&path).unwrap_or_default().lines().map(str::to_owned).collect();
    let broken: Vec<_> = promised.difference(current).collect();
    assert!(broken.is_empty(), "released, and now changed or gone: {broken:#?}");
    if is_updating() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        return std::fs::write(path, current.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let added: Vec<_> = current.difference(&promised).collect();
    assert!(added.is_empty(), "to promise these too, run `{REGENERATE}`: {added:#?}");
}
