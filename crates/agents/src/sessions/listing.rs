//! Sessions as a list to choose from.

use std::path::{Path, PathBuf};

use handover_brief::handed::NamedRun;
use handover_sys::git::project_of;
use handover_sys::text::{printable_line, shortened};
use handover_sys::{Redactor, Vars};
use serde::Serialize;

use super::Session;
use crate::Kind;
use crate::clip::clip;

/// How many characters of a task are shown.
const TASK: usize = 200;

/// One session in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listed {
    /// The agent's own id for it.
    pub id: String,
    /// The agent.
    pub agent: Kind,
    /// The time of its last record, in UTC.
    pub updated_at: String,
    /// The first line of the request that opened it, or of the task that it was handed. Empty if that is not known.
    pub task: String,
    /// Its transcript, or the database that holds it.
    pub transcript: PathBuf,
    /// Where the agent was started.
    pub directory: Option<PathBuf>,
}

/// The sessions of the project that holds `directory`, or without one of every project, newest first.
///
/// Only the two ends of each transcript are read. Subagents, and sessions in which the user has said nothing, are
/// left out.
pub fn list(vars: &Vars, directory: Option<&Path>) -> Vec<Listed> {
    let (agents, redactor): (Vec<_>, _) = (Kind::all().collect(), Redactor::new(vars));
    let root = directory.map(|directory| project_of(directory, vars));
    let listed = |(session, opening): (Session, String)| Listed {
        id: session.id.clone(),
        agent: session.agent,
        updated_at: format!("{:.0}", jiff::Timestamp::try_from(session.updated).unwrap_or_default()),
        task: task_in(&opening, &redactor),
        transcript: session.transcript.clone(),
        directory: session.directory.clone(),
    };
    Session::with_openings(&agents, vars, root.as_deref()).map(listed).collect()
}

/// One line on the task of a session that opened with these words.
pub(super) fn task_in(opening: &str, redactor: &Redactor) -> String {
    let handed = NamedRun::in_prompt(opening).map(|run| run.read().unwrap_or_default().brief.task);
    let task = redactor.clean(&clip(handed.as_deref().unwrap_or(opening), 4 << 10));
    printable_line(&shortened(task.trim().lines().next().unwrap_or_default(), TASK))
}
