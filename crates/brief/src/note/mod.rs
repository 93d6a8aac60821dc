//! Briefs as Markdown files: the shared `HANDOFF.md` and per-session notes.
//!
//! [`Note`] reads any of the formats, and [`Notebook`] saves and resumes the notes of a directory.
//!
//! ```
//! use handover_brief::note::Note;
//!
//! let note = Note::parse("## 🎯 Goal\nShip it\n\n### 2. 下一步\n1. Run the tests\n");
//! assert_eq!(note.brief.task, "Ship it");
//! assert_eq!(note.brief.remaining_steps, ["Run the tests"]);
//! ```

mod changes;
mod file;
mod kept;
mod label;
mod mentions;
mod notebook;
mod open;
mod publish;
mod read;
mod report;
mod write;

use std::path::PathBuf;

pub use kept::{notes_of, prune_replaced};
pub use notebook::Notebook;
pub use open::Document;
pub use report::{Mode, Resumed, Saved};

use crate::Brief;

/// The values of a saved note's `status`.
pub const STATUSES: [&str; 3] = ["in_progress", "blocked", "done"];

/// A brief, and who wrote it where. Every fact is kept as written, and is empty when unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What the note says about the work.
    pub brief: Brief,
    /// The agent that wrote it, such as `claude-code` or `codex`.
    pub tool: String,
    /// That agent's model.
    pub model: String,
    /// When it was written.
    pub timestamp: String,
    /// Where it was written.
    pub cwd: String,
    /// The branch at the time.
    pub git_branch: String,
    /// The commit at the time.
    pub git_commit: String,
    /// Usually one of [`STATUSES`].
    pub status: String,
    /// The session that wrote it, for a per-session note.
    pub session_id: String,
    /// A file that also holds the brief's quotes, such as its checkpoint. A note that git may take names it instead.
    pub quotes_file: Option<PathBuf>,
    /// What the reader could not take as it stood.
    pub warnings: Vec<String>,
}

impl Note {
    /// A note that holds only this brief.
    pub fn new(brief: Brief) -> Self {
        Self { brief, ..Self::default() }
    }

    /// Adds finished work, or a dead end, that the reader must not repeat.
    pub fn do_not_redo(&mut self, work: &str) {
        let item = format!("{}{work}", label::DO_NOT_REDO);
        if !self.brief.notes.contains(&item) {
            self.brief.notes.push(item);
        }
    }
}

/// The way back into the session that writes a per-session note.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionRef {
    /// The session's id; empty if there is none, and the note's name then gets one from the time.
    pub id: String,
    /// The absolute path of its transcript.
    pub transcript: Option<PathBuf>,
    /// The shell command that resumes it.
    pub resume: Option<String>,
    /// Why this may be the wrong session.
    pub caution: Option<String>,
}
