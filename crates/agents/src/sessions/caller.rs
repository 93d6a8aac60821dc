//! The session that a command was run from.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::Vars;

use super::{Harness, Session};
use crate::files::{project_root, var};
use crate::shell;

/// A session that has been silent for longer is not taken for the caller's.
const RECENT: Duration = Duration::from_secs(6 * 3600);

/// What is known of the session whose tool call runs this process.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// The agent, if it is one that we know.
    pub harness: Option<Harness>,
    /// `HANDOFF_SESSION_ID`, or else the session's id.
    pub id: Option<String>,
    /// The absolute path of the transcript, which `HANDOFF_SESSION_FILE` overrides.
    pub transcript: Option<PathBuf>,
    /// The shell line that reopens the session from the top of the project.
    pub resume: Option<String>,
    /// No variable named the session, so the project's newest was taken.
    pub took_newest: bool,
    /// The session itself, if it was found.
    pub session: Option<Session>,
}

impl Caller {
    /// Finds the session from the variables of a command run in `directory`.
    pub fn detect(vars: &Vars, directory: &Path) -> Self {
        let root = project_root(directory);
        let named_file = var(vars, "HANDOFF_SESSION_FILE").map(|file| directory.join(file));
        let marked = Harness::ALL.into_iter().filter(|harness| harness.marks(vars));
        // Of nested agents, the one that is calling has just written the call to its transcript.
        let mut caller = marked
            .map(|harness| Self::under(harness, vars, &root, named_file.as_deref()))
            .min_by_key(|caller| Reverse(caller.session.as_ref().map(|session| session.updated)))
            .unwrap_or_default();
        caller.id = var(vars, "HANDOFF_SESSION_ID").map(str::to_owned).or(caller.id);
        caller.transcript = named_file.or(caller.transcript);
        caller
    }

    fn under(harness: Harness, vars: &Vars, root: &Path, named_file: Option<&Path>) -> Self {
        let own_id = harness.own_id(vars);
        let session = match (named_file, own_id) {
            (Some(file), _) => Session::from_transcript(file, root).ok(),
            (None, Some(id)) => Session::with_id(harness, vars, id),
            (None, None) => Session::newest(harness, vars, root)
                .filter(|session| !session.updated.elapsed().is_ok_and(|age| age > RECENT)),
        };
        let id = own_id.or(session.as_ref().map(|session| session.id.as_str()));
        let started_in = session.as_ref().and_then(|session| session.directory.as_deref());
        let enter = started_in
            .filter(|folder| folder.canonicalize().is_ok_and(|folder| folder != root))
            .map(|folder| format!("cd {} && ", shell::quote(&folder.to_string_lossy())));
        Self {
            harness: Some(harness),
            id: id.map(str::to_owned),
            transcript: session.as_ref().map(|session| session.transcript.clone()),
            resume: id.map(|id| enter.unwrap_or_default() + &harness.resume_command(id)),
            took_newest: own_id.is_none() && named_file.is_none() && session.is_some(),
            session,
        }
    }
}
