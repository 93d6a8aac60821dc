//! What a watcher says that it did.

use std::path::PathBuf;

use serde::Serialize;

/// Something that was done about an agent's usage limit, or could not be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[display("{name} {detail}")]
#[non_exhaustive]
pub struct Deed {
    /// What, in one word.
    pub on_limit: DeedKind,
    /// The limited agent's name.
    pub name: String,
    /// Its session.
    pub session_id: String,
    /// The same in words, to follow the name: one line, with credentials redacted.
    pub detail: String,
    /// The target of the handover, if it is about one.
    pub target: Option<String>,
    /// That handover's run, once it exists.
    pub run_dir: Option<PathBuf>,
}

/// The kinds of [`Deed`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DeedKind {
    /// A handover has begun, or one that was cut off goes on.
    HandingOver,
    /// The target has the work.
    HandedOver,
    /// The target has not answered, and needs a person. The handover goes on once they have acted.
    Blocked,
    /// The handover was given up, and the work is its source's again.
    GivenUp,
    /// The session is told to go on after the reset.
    Waiting,
    /// It has been told.
    ToldToGoOn,
    /// It went on without being told.
    WentOn,
    /// No target is free. The first to become free gets the work.
    NoTarget,
    /// It is left to its review, or to whoever started it.
    Left,
    /// Something could not be done.
    Failed,
}

impl Deed {
    /// Whether the work stands still unless a person acts.
    pub fn wants_attention(&self) -> bool {
        matches!(self.on_limit, DeedKind::Blocked | DeedKind::NoTarget | DeedKind::Failed)
    }

    /// Whether it is no news after `last`. Every step says where things stand.
    pub(super) fn repeats(&self, last: &Self) -> bool {
        match (self.on_limit, last.on_limit) {
            (DeedKind::HandingOver, DeedKind::HandingOver) => self.target == last.target,
            (DeedKind::HandingOver | DeedKind::Blocked, DeedKind::Blocked) => self.run_dir == last.run_dir,
            _ => self == last,
        }
    }
}
