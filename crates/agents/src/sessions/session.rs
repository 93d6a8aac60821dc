//! Finding a session by its id, its transcript or its project.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_sys::files::{self, failed};
use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::{Error, Result, Vars};

use super::Harness;
use super::transcript::{self, claude, codex, omp, opencode};
use crate::files::children;

/// One conversation with an agent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Session {
    /// The agent.
    pub harness: Harness,
    /// The agent's own id for the session.
    pub id: String,
    /// The absolute path of the transcript; for opencode, of its database.
    pub transcript: PathBuf,
    /// Where the agent was started.
    pub directory: Option<PathBuf>,
    /// The time of its last record.
    pub updated: SystemTime,
}

impl Session {
    /// The session in a transcript, whose content says which agent wrote it.
    ///
    /// From an opencode database it is the newest session of the project that holds `directory`,
    /// or else the only one.
    pub fn from_transcript(path: &Path, directory: &Path, vars: &Vars) -> Result<Self> {
        let path = directory.join(path).canonicalize().map_err(failed("read", path))?;
        if !path.is_file() {
            let message = format!("{} is not a regular file", path.display());
            return Err(Error::invalid(message, "name the transcript itself"));
        }
        let found = if opencode::is_database(&path) {
            let root = project_of(directory, vars);
            let mut sessions = opencode::sessions(&path)?;
            let only = (sessions.len() == 1).then_some(0);
            sessions
                .iter()
                .position(|session| session.is_in(&root, vars))
                .or(only)
                .map(|index| sessions.swap_remove(index))
        } else {
            transcript::head(&path).map_err(failed("read", &path))?.map(|head| head.session)
        };
        found.ok_or_else(|| {
            Error::invalid(
                format!("{} holds no session that can be used here", path.display()),
                "give a Claude Code, Codex or omp .jsonl transcript, or an opencode.db with a session of this project",
            )
        })
    }

    pub(crate) fn with_id(harness: Harness, vars: &Vars, id: &str) -> Option<Self> {
        if harness == Harness::Opencode {
            return opencode_sessions(vars).find(|session| session.id == id);
        }
        let named = transcripts(harness, vars, None).into_iter().filter(|path| files::name(path).contains(id));
        // An id can be in the names of several files, since Codex starts a new one when a turn is taken back.
        newest_first(named).find_map(|(updated, transcript)| {
            let head = transcript::head(&transcript).ok()?.map(|head| head.session);
            let ends_name = transcript.file_stem()?.to_str()?.strip_suffix(id).is_some_and(|rest| match harness {
                Harness::ClaudeCode => rest.is_empty(),
                _ => head.is_none() && rest.ends_with(['-', '_']),
            });
            let matches = ends_name || head.as_ref().is_some_and(|session| session.id == id);
            let directory = head.and_then(|session| session.directory);
            matches.then(|| Self { harness, id: id.to_owned(), transcript, directory, updated })
        })
    }

    /// The project's sessions, newest first, but for subagents and those in which the user has said nothing.
    pub(super) fn in_project<'a>(
        harnesses: &[Harness],
        vars: &'a Vars,
        root: &'a Path,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let paths = harnesses.iter().flat_map(|&harness| transcripts(harness, vars, Some(root)));
        let mut seen = BTreeSet::new();
        let mut in_files = newest_first(paths)
            .filter_map(|(_, path)| transcript::head(&path).ok().flatten())
            .filter(|head| !head.of_subagent)
            .map(|head| head.session)
            .filter(move |session| session.is_in(root, vars) && transcript::first_prompt(session).is_some())
            .filter(move |session| seen.insert(session.id.clone()))
            .peekable();
        let rows = harnesses.contains(&Harness::Opencode).then(|| opencode_sessions(vars)).into_iter().flatten();
        let mut rows = rows.filter(move |session| session.is_in(root, vars)).peekable();
        std::iter::from_fn(move || {
            let next_file = in_files.peek().map(|session| session.updated);
            rows.next_if(|row| Some(row.updated) > next_file).or_else(|| in_files.next())
        })
    }

    fn is_in(&self, root: &Path, vars: &Vars) -> bool {
        match &self.directory {
            Some(directory) => {
                directory.starts_with(root) && project_of(directory, vars) == root
                    || directory.canonicalize().is_ok_and(|real| real == root)
            }
            None => self.transcript.parent().is_some_and(|folder| files::name(folder) == claude::folder_name(root)),
        }
    }
}

impl fmt::Display for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} session {}", self.harness, printable_line(&self.id))?;
        match jiff::Timestamp::try_from(self.updated) {
            Ok(time) => write!(formatter, ", last active {time:.0}"),
            Err(_) => Ok(()),
        }
    }
}

fn opencode_sessions(vars: &Vars) -> impl Iterator<Item = Session> + use<> {
    opencode::database(vars).and_then(|path| opencode::sessions(&path).ok()).into_iter().flatten()
}

/// The agent's transcripts. `root` narrows the search where the layout allows.
fn transcripts(harness: Harness, vars: &Vars, root: Option<&Path>) -> Vec<PathBuf> {
    let Some(home) = harness.home(vars) else { return Vec::new() };
    let mut paths: Vec<_> = match harness {
        Harness::ClaudeCode => {
            let prefix = root.map(claude::folder_name).unwrap_or_default();
            let folders = children(&home.join("projects")).filter(|folder| files::name(folder).starts_with(&prefix));
            folders.flat_map(|folder| children(&folder)).collect()
        }
        Harness::Codex => codex::rollouts(&home.join("sessions")).collect(),
        Harness::Omp => omp::transcripts(&home, vars).collect(),
        Harness::Opencode => Vec::new(),
    };
    paths.retain(|path| files::name(path).ends_with(".jsonl"));
    paths
}

fn newest_first(paths: impl Iterator<Item = PathBuf>) -> std::vec::IntoIter<(SystemTime, PathBuf)> {
    let mut paths: Vec<_> = paths.filter_map(|path| Some((transcript::updated(&path)?, path))).collect();
    paths.sort_by(|one, other| other.cmp(one));
    paths.into_iter()
}
