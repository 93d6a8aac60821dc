//! A way in for the fuzz targets.

use crate::GitSnapshot;
use crate::git::Status;

/// What is made of the output of `git status --porcelain=v2 -z`.
pub fn snapshot(printed: &str) -> GitSnapshot {
    Status::parse(printed).snapshot()
}
