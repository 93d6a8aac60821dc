//! What a plan says of each file.

use std::path::PathBuf;

use serde::Serialize;

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileAction {
    /// It is new.
    Create,
    /// A part of it changes.
    Update,
    /// It goes.
    Remove,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What happens to it.
    pub action: FileAction,
    /// What of ours it holds.
    pub what: String,
}
