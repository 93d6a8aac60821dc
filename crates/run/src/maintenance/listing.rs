//! A project's runs.

use std::path::{Path, PathBuf};

use handover_sys::git::project_of;
use handover_sys::{Result, files};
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
    /// `complete`, `incomplete`, `in_review`, `not_approved` or `aborted`. An approval is of the tree that it was given on.
    pub outcome: Outcome,
    /// The targets' names.
    pub targets: Vec<String>,
    /// The first line of the task, or why the run cannot be read.
    pub task: String,
}

pub(crate) fn runs(site: &Site, asked: Option<&Path>) -> Result<Vec<RunSummary>> {
    let redactor = site.redactor();
    let summarise = |run_dir: PathBuf| match Run::load(&run_dir) {
        Ok(run) => {
            let validation = run.validate();
            let unfinished = if validation.aborted { Outcome::Aborted } else { Outcome::Incomplete };
            // The offer's time has whole seconds, and the brief is written once.
            let made =
                (run.offer.created_at.clone(), run.brief_path().metadata().and_then(|brief| brief.modified()).ok());
            let first_line = run.offer.task.trim().split(char::is_control).next().unwrap_or_default();
            let ending = Journal::of(&run).ok().flatten().and_then(|journal| journal.rounds.ending);
            let outcome = if validation.complete { Outcome::once_ready(&run, ending) } else { unfinished };
            let (targets, task) = (run.target_names().map(str::to_owned).collect(), redactor.text(first_line));
            (Some(made), RunSummary { run_dir, outcome, targets, task: format!("{task:.100}") })
        }
        Err(error) => {
            (None, RunSummary { run_dir, outcome: Outcome::Incomplete, targets: Vec::new(), task: error.to_string() })
        }
    };
    let mut runs: Vec<_> =
        files::entries(&out_root(site, asked))?.into_iter().filter(|path| is_run(path)).map(summarise).collect();
    runs.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(runs.into_iter().map(|(_, summary)| summary).collect())
}

pub(crate) fn known_runs(site: &Site) -> Vec<PathBuf> {
    let states = RunState::all(&site.context).unwrap_or_default();
    states.iter().filter_map(|state| Some(state.record().ok()??.run_dir)).filter(|dir| dir.exists()).collect()
}

pub(super) fn out_root(site: &Site, asked: Option<&Path>) -> PathBuf {
    let here = site.context.cwd();
    asked.map_or_else(|| project_of(here, site.context.vars()).join(DEFAULT_OUT_ROOT), |root| here.join(root))
}

/// Other tools keep their own files in the same folder, and a link may lead anywhere.
pub(super) fn is_run(path: &Path) -> bool {
    !files::name(path).starts_with('.') && !path.is_symlink() && path.join("handoff.json").exists()
}
