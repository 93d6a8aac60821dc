//! Where an agent keeps its sessions.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_sys::{Result, Vars};
use serde_json::Value;

use super::event::Sink;

/// A session as its agent recorded it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recorded {
    /// The agent's own id for the session.
    pub id: String,
    /// The absolute path of the transcript, or of the database that holds it.
    pub transcript: PathBuf,
    /// Where the agent was started.
    pub directory: Option<PathBuf>,
    /// The time of its last record.
    pub updated: SystemTime,
    pub(crate) of_subagent: bool,
}

/// What may be a session. Most are too old to be wanted, so it is read only when its turn comes.
pub(crate) struct Candidate {
    pub(crate) updated: SystemTime,
    pub(crate) read: Box<dyn FnOnce() -> Option<Recorded>>,
}

/// One agent's sessions.
pub(crate) trait Transcripts: Sync {
    /// The session of the file at `path`, if this agent wrote `record` there.
    fn opened_by(&self, _record: &Value, _path: &Path) -> Option<Recorded> {
        None
    }

    /// The sessions in the file at `path`, newest first, if it is this agent's database.
    fn in_database(&self, _path: &Path) -> Option<Result<Vec<Recorded>>> {
        None
    }

    fn with_id(&self, vars: &Vars, id: &str) -> Option<Recorded>;

    /// All that may be of the project at `root`, or without one of any project.
    fn candidates(&'static self, vars: &Vars, root: Option<&Path>) -> Vec<Candidate>;

    /// Whether any of the latest sessions can be read; `None` if there is none. No file changes.
    fn are_understood(&'static self, vars: &Vars) -> Option<bool> {
        let mut all = self.candidates(vars, None);
        all.sort_by_key(|candidate| std::cmp::Reverse(candidate.updated));
        // Some hold no prompt, as when a session was opened only to run a command.
        let mut latest = all.into_iter().take(10).peekable();
        latest.peek()?;
        Some(latest.filter_map(|candidate| (candidate.read)()).any(|session| self.opening(&session).is_some()))
    }

    /// Whether the place of a transcript that names no directory shows it to be of the project at `root`.
    fn is_filed_under(&self, _transcript: &Path, _root: &Path) -> bool {
        false
    }

    /// Sends the events of the session's live branch to `sink`, oldest first.
    fn read(&self, session: &Recorded, sink: Sink<'_>) -> Result<()>;

    /// The first request near the session's start, or else whatever the user said first; `None` if they have said
    /// nothing. It is empty where that would take long to find.
    fn opening(&self, session: &Recorded) -> Option<String>;

    /// The time of the session's first record.
    fn began(&self, session: &Recorded) -> Option<SystemTime>;

    /// When the session met a usage limit, if the model has not answered since.
    fn stopped_at_limit(&self, session: &Recorded) -> Option<SystemTime>;
}
