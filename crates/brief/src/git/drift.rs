//! How a repository has moved since it was described.

use std::fmt;

use handover_sys::text::printable_line;
use serde::{Deserialize, Serialize};

use super::GitSnapshot;

/// One difference between what was recorded and what is there now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Drift {
    /// What differs.
    pub kind: DriftKind,
    /// The value that was recorded.
    pub recorded: String,
    /// The value now.
    pub current: String,
}

/// What a [`Drift`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DriftKind {
    /// Another branch is checked out.
    Branch,
    /// Another commit is checked out.
    Commit,
    /// A file has uncommitted changes that a note does not list.
    Uncommitted,
}

impl Drift {
    fn new(kind: DriftKind, recorded: &str, current: &str) -> Self {
        let shown = |value: &str| printable_line(if value.is_empty() { "(none)" } else { value });
        Self { kind, recorded: shown(recorded), current: shown(current) }
    }

    pub(crate) fn of_unlisted(files: &str) -> Self {
        Self::new(DriftKind::Uncommitted, "(not listed)", files)
    }

    pub(crate) fn of_branch(recorded: &str, current: &str) -> Option<Self> {
        // Other writers record a detached HEAD as the branch `HEAD`.
        let [recorded, current] =
            [recorded, current].map(|name| printable_line(if name == "HEAD" { "" } else { name }));
        (recorded != current).then(|| Self::new(DriftKind::Branch, &recorded, &current))
    }

    pub(crate) fn of_commit(recorded: &str, current: &str) -> Option<Self> {
        let same = recorded.is_empty() == current.is_empty()
            && recorded.bytes().zip(current.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        (!same).then(|| Self::new(DriftKind::Commit, recorded, current))
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            DriftKind::Branch => "branch",
            DriftKind::Commit => "commit",
            DriftKind::Uncommitted => return write!(f, "uncommitted, and not in the note: {}", self.current),
        };
        write!(f, "the {what} was {} and is now {}", self.recorded, self.current)
    }
}

impl GitSnapshot {
    /// How the branch and the commit of `current` differ from this, the earlier snapshot.
    ///
    /// Abbreviations of one hash are equal whatever their length. If this snapshot describes no
    /// repository, there is nothing to drift from.
    pub fn drift(&self, current: &Self) -> Vec<Drift> {
        if !self.is_repository() {
            return Vec::new();
        }
        let branch = Drift::of_branch(&self.branch, &current.branch);
        branch.into_iter().chain(Drift::of_commit(&self.head, &current.head)).collect()
    }
}
