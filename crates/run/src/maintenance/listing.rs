//! A project's runs.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::{Error, Redactor, Result, files};
use serde::Serialize;

use crate::Outcome;
use crate::directory::{DEFAULT_OUT_ROOT, Journal, Run};
use crate::site::Site;
use crate::state::RunState;

/// One of a project's runs.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RunSummary {
    /// The run directory.
    pub run_dir: PathBuf,
    /// The run's name, which is that of its directory.
    pub run_id: String,
    /// `complete`, `incomplete`, `in_review`, `not_approved` or `aborted`. An approval is of the tree that it was given on.
    pub outcome: Outcome,
    /// When it was made.
    pub created_at: Option<String>,
    /// The agent that handed the work over. A shell is none.
    pub source: Option<String>,
    /// The targets' names.
    pub targets: Vec<String>,
    /// The first line of the task, or why the run cannot be read.
    pub task: String,
}

impl RunSummary {
    /// How long ago it was made, if that is known.
    pub fn age(&self) -> Option<Duration> {
        let made: jiff::Timestamp = self.created_at.as_ref()?.parse().ok()?;
        Some(jiff::Timestamp::now().duration_since(made).try_into().unwrap_or_default())
    }

    fn of(run: &Run, run_dir: PathBuf, redactor: &Redactor) -> Self {
        let (validation, offer) = (run.validate(), &run.offer);
        let unfinished = if validation.aborted { Outcome::Aborted } else { Outcome::Incomplete };
        let ending = Journal::of(run).ok().flatten().and_then(|journal| journal.rounds.ending);
        let first_line = offer.task.trim().split(char::is_control).next().unwrap_or_default();
        let source = offer.chain.last().and_then(|hop| hop.agent.as_deref());
        Self {
            run_id: files::name(&run_dir).to_string(),
            run_dir,
            outcome: if validation.complete { Outcome::once_ready(run, ending) } else { unfinished },
            created_at: offer.created_at.parse::<jiff::Timestamp>().ok().map(|time| time.to_string()),
            source: source.map(|agent| printable_line(&format!("{agent:.40}"))),
            targets: run.target_names().map(str::to_owned).collect(),
            task: format!("{:.100}", redactor.text(first_line)),
        }
    }

    fn unreadable(run_dir: PathBuf, why: &Error) -> Self {
        let (run_id, outcome, task) = (files::name(&run_dir).to_string(), Outcome::Incomplete, why.to_string());
        Self { run_dir, run_id, outcome, created_at: None, source: None, targets: Vec::new(), task }
    }
}

pub(crate) fn runs(site: &Site, asked: Option<&Path>) -> Result<Vec<RunSummary>> {
    let redactor = site.redactor();
    let summarise = |run_dir: PathBuf| match Run::load(&run_dir) {
        Ok(run) => (Some(time_of(&run)), RunSummary::of(&run, run_dir, &redactor)),
        Err(error) => (None, RunSummary::unreadable(run_dir, &error)),
    };
    let mut runs: Vec<_> = runs_in(&out_root(site, asked))?.map(summarise).collect();
    runs.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(runs.into_iter().map(|(_, summary)| summary).collect())
}

/// The last of [`runs`]. Only an offer says when its run was made, as a name may be the user's and a copy has new times.
pub(super) fn newest_in(root: &Path) -> Result<Option<PathBuf>> {
    Ok(runs_in(root)?.max_by_key(|dir| Run::load(dir).ok().as_ref().map(time_of)))
}

pub(super) fn runs_in(root: &Path) -> Result<impl Iterator<Item = PathBuf> + use<>> {
    Ok(files::entries(root)?.into_iter().filter(|path| is_run(path)))
}

/// The offer's time has whole seconds, and the brief is written once.
fn time_of(run: &Run) -> (String, Option<SystemTime>) {
    (run.offer.created_at.clone(), run.brief_path().metadata().and_then(|brief| brief.modified()).ok())
}

pub(crate) fn known_runs(site: &Site) -> Vec<PathBuf> {
    let states = RunState::all(&site.context).unwrap_or_default();
    states.iter().filter_map(|state| Some(state.record().ok()??.run_dir)).filter(|dir| dir.exists()).collect()
}

/// A relative folder that is not below the caller's is below the project's top, which is where `start` puts it.
pub(super) fn out_root(site: &Site, asked: Option<&Path>) -> PathBuf {
    let here = site.context.cwd();
    let from_top = || project_of(here, site.context.vars()).join(asked.unwrap_or(Path::new(DEFAULT_OUT_ROOT)));
    asked.map(|root| here.join(root)).filter(|root| root.exists()).unwrap_or_else(from_top)
}

/// Other tools keep their own files in the same folder, and a link may lead anywhere.
pub(super) fn is_run(path: &Path) -> bool {
    !files::name(path).starts_with('.') && !path.is_symlink() && path.join("handoff.json").exists()
}
