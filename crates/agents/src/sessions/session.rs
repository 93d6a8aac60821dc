//! Finding a session by its id, its transcript or its project.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use handover_brief::handed::NamedRun;
use handover_sys::files::failed;
use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::{Error, Result, Vars};

use crate::Kind;
use crate::transcript::records::search;
use crate::transcript::{Recorded, Transcripts, unreadable};

/// One conversation with an agent.
#[derive(Clone, derive_more::Debug, derive_more::Deref)]
pub struct Session {
    /// The agent.
    pub agent: Kind,
    #[debug(skip)]
    pub(crate) store: &'static dyn Transcripts,
    #[deref]
    recorded: Recorded,
}

/// Those of `agents` whose sessions can be read.
fn stores(agents: impl IntoIterator<Item = Kind>) -> impl Iterator<Item = (Kind, &'static dyn Transcripts)> {
    agents.into_iter().filter_map(|agent| Some((agent, agent.about().transcripts?)))
}

impl Session {
    /// The session in a transcript, whose content says which agent wrote it.
    ///
    /// From a database it is the newest session of the project that holds `directory`, or else the only one.
    pub fn from_transcript(path: &Path, directory: &Path, vars: &Vars) -> Result<Self> {
        let path = directory.join(path).canonicalize().map_err(failed("read", path))?;
        if !path.is_file() {
            let message = format!("{} is not a regular file", path.display());
            return Err(Error::invalid(message, "name the transcript itself"));
        }
        let database = stores(Kind::all()).find_map(|(agent, store)| Some((agent, store, store.in_database(&path)?)));
        let found = match database {
            Some((agent, store, sessions)) => {
                let (root, sessions) = (project_of(directory, vars), sessions?);
                let is_alone = sessions.len() == 1;
                let mut sessions = sessions.into_iter().map(|recorded| Self { agent, store, recorded });
                sessions.find(|session| is_alone || session.is_in(&root, vars))
            }
            None => search(&path, |record| {
                stores(Kind::all())
                    .find_map(|(agent, store)| Some(Self { agent, store, recorded: store.opened_by(record, &path)? }))
            })
            .map_err(unreadable(&path))?,
        };
        let hint =
            "give a Claude Code, Codex or omp .jsonl transcript, or an opencode.db with a session of this project";
        found.ok_or_else(|| Error::invalid(format!("{} holds no session that can be used here", path.display()), hint))
    }

    pub(super) fn with_id(agent: Kind, vars: &Vars, id: &str) -> Option<Self> {
        let store = agent.about().transcripts?;
        Some(Self { agent, store, recorded: store.with_id(vars, id)? })
    }

    /// The sessions of the project at `root` or else of every project, newest first, but for subagents and those in
    /// which the user has said nothing. Each comes with its [opening](Transcripts::opening).
    pub(super) fn with_openings(
        agents: &[Kind],
        vars: &Vars,
        root: Option<&Path>,
    ) -> impl Iterator<Item = (Self, String)> {
        let of = |(agent, store): (Kind, &'static dyn Transcripts)| {
            store.candidates(vars, root).into_iter().map(move |candidate| (agent, store, candidate))
        };
        let mut candidates: Vec<_> = stores(agents.to_vec()).flat_map(of).collect();
        candidates.sort_by_key(|(.., candidate)| Reverse(candidate.updated));
        let (mut seen, mut directories) = (BTreeSet::new(), HashMap::new());
        // Finding a directory's project may start git.
        let is_wanted = move |session: &Self| match (root, &session.directory) {
            (None, _) => true,
            (Some(root), None) => session.is_in(root, vars),
            (Some(root), Some(it)) => *directories.entry(it.clone()).or_insert_with(|| session.is_in(root, vars)),
        };
        candidates
            .into_iter()
            .filter_map(|(agent, store, candidate)| Some(Self { agent, store, recorded: (candidate.read)()? }))
            .filter(|session| !session.of_subagent)
            .filter(is_wanted)
            .filter_map(|session| session.store.opening(&session).map(|opening| (session, opening)))
            .filter(move |(session, _)| seen.insert(session.id.clone()))
    }

    /// The same for one project, without the openings.
    pub(super) fn in_project(agents: &[Kind], vars: &Vars, root: &Path) -> impl Iterator<Item = Self> {
        Self::with_openings(agents, vars, Some(root)).map(|(session, _)| session)
    }

    /// The run whose prompt the session began with.
    pub fn began_with(&self) -> Option<NamedRun> {
        NamedRun::in_prompt(&self.store.opening(self)?)
    }

    fn is_in(&self, root: &Path, vars: &Vars) -> bool {
        match &self.directory {
            Some(directory) => {
                directory.starts_with(root) && project_of(directory, vars) == root
                    || directory.canonicalize().is_ok_and(|real| real == root)
            }
            None => self.store.is_filed_under(&self.transcript, root),
        }
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        (self.agent, &self.recorded) == (other.agent, &other.recorded)
    }
}

impl fmt::Display for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} session {}", self.agent, printable_line(&self.id))?;
        jiff::Timestamp::try_from(self.updated).map_or(Ok(()), |time| write!(formatter, ", last active {time:.0}"))
    }
}
