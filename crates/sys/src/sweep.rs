//! One run of `prune`: what it may clear, and what became of each thing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::files;

/// Clears things by their age. A failure is noted against its own path, and stops nothing else.
#[derive(Debug, Clone)]
pub struct Sweep {
    /// What changed more recently than this stays.
    pub older_than: Duration,
    /// Nothing is changed, and `removed` says what would be.
    pub dry_run: bool,
    /// What was removed.
    pub removed: Vec<PathBuf>,
    /// What stays although a reader might expect it to go, and why.
    pub kept: Vec<(PathBuf, String)>,
}

impl Sweep {
    /// A sweep that has done nothing yet.
    pub fn new(older_than: Duration, dry_run: bool) -> Self {
        Self { older_than, dry_run, removed: Vec::new(), kept: Vec::new() }
    }

    /// Whether `path` itself last changed long enough ago.
    pub fn is_old(&self, path: &Path) -> bool {
        files::age(path) >= self.older_than
    }

    /// Removes a file, a link or a whole folder, and tells whether it is gone or would be.
    pub fn remove(&mut self, path: &Path) -> bool {
        let removed = match path.symlink_metadata() {
            _ if self.dry_run => Ok(()),
            Ok(found) if found.is_dir() => files::remove_folder(path),
            _ => files::remove_file(path),
        };
        match &removed {
            Ok(()) => self.removed.push(path.to_owned()),
            Err(error) => self.keep(path, error.with_remedy()),
        }
        removed.is_ok()
    }

    /// Notes why `path` stays.
    pub fn keep(&mut self, path: &Path, reason: impl Into<String>) {
        self.kept.push((path.to_owned(), reason.into()));
    }
}
