//! Listing, aborting and tidying runs.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use handover_brief::work_tree_top;
use handover_display_core::{Health, Result, TabRecord};
use serde::Serialize;

use crate::directory::{REPLACED_PREFIX, Run, STAGING_PREFIX};
use crate::handover::parse_target;
use crate::prepare::DEFAULT_OUT_ROOT;
use crate::receiver::Receiver;
use crate::record::RunState;
use crate::{Handover, Outcome, Report, files};

/// A coordinator sees the abort at once, but may be in the middle of opening a tab.
const COORDINATOR_EXIT_WAIT: Duration = Duration::from_secs(60);
/// A receiver that somebody started by hand cannot be seen, so its run is kept this long.
const UNSEEN_RECEIVER_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// One line of `status`.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[doc(hidden)]
pub struct RunSummary {
    /// The run directory.
    pub run_dir: PathBuf,
    /// `complete`, `incomplete` or `aborted`.
    pub outcome: Outcome,
    /// The targets' names.
    pub targets: Vec<String>,
    /// The first line of the task, or why the run cannot be read.
    pub task: String,
}

/// What `prune` did.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[doc(hidden)]
pub struct Pruned {
    /// The folders that were removed, or would be.
    pub removed: Vec<PathBuf>,
    /// The runs that stay.
    pub kept: Vec<Kept>,
}

/// A run that `prune` left.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[doc(hidden)]
pub struct Kept {
    /// The run directory.
    pub run_dir: PathBuf,
    /// Why it stays.
    pub reason: String,
}

impl Handover {
    /// Gives a run up: a late answer is refused, and the tabs that we opened for it are closed.
    pub async fn abort(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        let run = self.load(run_dir.as_ref())?;
        run.mark_aborted().await?;
        let _lock = run.hold(Some(COORDINATOR_EXIT_WAIT)).await?;
        if let Ok(state) = RunState::of(&self.context, &run) {
            self.close_receivers(&state).await?;
        }
        self.inspect(&run).await
    }

    /// The project's runs, oldest first.
    #[doc(hidden)]
    pub fn runs(&self, out_root: Option<&Path>) -> Result<Vec<RunSummary>> {
        let summarise = |run_dir: PathBuf| match Run::load(&run_dir) {
            Ok(run) => {
                let validation = run.validate();
                let unfinished = if validation.aborted { Outcome::Aborted } else { Outcome::Incomplete };
                RunSummary {
                    run_dir,
                    outcome: if validation.complete { Outcome::Complete } else { unfinished },
                    targets: run.target_names().map(str::to_owned).collect(),
                    task: run.offer.task.trim().chars().take_while(|c| !c.is_control()).take(100).collect(),
                }
            }
            Err(error) => {
                RunSummary { run_dir, outcome: Outcome::Incomplete, targets: Vec::new(), task: error.to_string() }
            }
        };
        Ok(files::entries(&self.out_root(out_root))?.into_iter().filter(|path| is_run(path)).map(summarise).collect())
    }

    /// Removes the project's finished runs, and what is left of runs and tabs that no longer exist.
    #[doc(hidden)]
    pub async fn prune(&self, out_root: Option<&Path>, older_than: Duration, dry_run: bool) -> Result<Pruned> {
        let root = self.out_root(out_root);
        let mut pruned = Pruned::default();
        for run_dir in files::entries(&root)?.into_iter().filter(|path| is_run(path)) {
            match self.prune_run(&run_dir, older_than, dry_run).await {
                Ok(None) => pruned.removed.push(run_dir),
                Ok(Some(reason)) => pruned.kept.push(Kept { run_dir, reason: reason.to_owned() }),
                Err(error) => pruned.kept.push(Kept { run_dir, reason: error.to_string() }),
            }
        }
        // A writer holds this lock shared while it has a staging folder.
        if let Some(_no_writer) = File::open(&root).ok().filter(|root| root.try_lock().is_ok()) {
            let is_debris = |path: &PathBuf| {
                [STAGING_PREFIX, REPLACED_PREFIX].iter().any(|prefix| name_of(path).starts_with(prefix))
            };
            for debris in files::entries(&root)?.into_iter().filter(is_debris).filter(|path| age(path) >= older_than) {
                if !dry_run {
                    files::remove_folder(&debris)?;
                }
                pruned.removed.push(debris);
            }
        }
        if !dry_run && self.context.state_dir().is_ok() {
            self.prune_state().await?;
        }
        Ok(pruned)
    }

    /// Removes one run, or says why it stays.
    async fn prune_run(&self, run_dir: &Path, older_than: Duration, dry_run: bool) -> Result<Option<&'static str>> {
        let run = Run::load(run_dir)?;
        let (validation, state) = (run.validate(), RunState::of(&self.context, &run)?);
        let age = age(&run.dir.join("state.jsonl"));
        let has_unseen_receiver =
            run.target_names().any(|target| state.receiver(target).is_ok_and(|saved| saved.is_none()));
        let reason = match () {
            () if run.is_held() => "a coordinator is driving it",
            () if !validation.complete && !validation.aborted => "it is unfinished; `abort` gives it up",
            () if age < older_than => "it is too recent",
            () if self.has_live_receiver(&state, run.target_names()).await => "a receiver is still running",
            () if !validation.aborted && has_unseen_receiver && age < UNSEEN_RECEIVER_AGE => {
                "a receiver that was started by hand may still be running; `abort` gives the run up"
            }
            () if dry_run => return Ok(None),
            () => {
                let _lock = run.hold(None).await?;
                self.close_receivers(&state).await?;
                // Renamed first, so that a kill leaves debris and not half a run.
                let debris = run.dir.with_file_name(format!("{REPLACED_PREFIX}{}", state.key()));
                std::fs::rename(&run.dir, &debris).map_err(files::failed("remove", &run.dir))?;
                files::remove_folder(&debris)?;
                state.remove()?;
                return Ok(None);
            }
        };
        Ok(Some(reason))
    }

    async fn prune_state(&self) -> Result<()> {
        for state in RunState::all(&self.context)? {
            let Ok(Some(record)) = state.record() else { continue };
            let root = record.run_dir.parent().unwrap_or(&record.run_dir);
            let writer = File::open(root).ok().map(|root| (root.try_lock().is_err(), root));
            let is_current = match Run::load(&record.run_dir) {
                Ok(run) => RunState::of(&self.context, &run)?.key() == state.key(),
                Err(_) => record.run_dir.exists() || writer.as_ref().is_some_and(|(is_writing, _)| *is_writing),
            };
            drop(writer);
            let targets = record.targets.iter().filter_map(|target| target.split('=').next());
            if !is_current && !self.has_live_receiver(&state, targets).await {
                self.close_receivers(&state).await?;
                state.remove()?;
            }
        }
        RunState::sweep(&self.context)?;
        for pointer in files::entries(&self.context.state_dir()?.join("briefs"))? {
            let unused = File::open(&pointer).ok().filter(|file| file.try_lock().is_ok());
            if unused.is_some() && !std::fs::read_to_string(&pointer).is_ok_and(|run_dir| Path::new(&run_dir).exists())
            {
                files::remove_if_present(&pointer)?;
            }
        }
        for record in TabRecord::all(&self.context)? {
            // A host that cannot be asked keeps its records.
            if let Ok(tab) = self.registry.tab(&self.context, &record.surface).await
                && tab.health().await == Ok(Health::Gone)
            {
                tab.close().await?;
            }
        }
        self.registry.close_unclaimed(&self.context).await?;
        TabRecord::sweep(&self.context)
    }

    /// Closes the tabs that we opened for the recorded targets. One failure does not spare the others.
    async fn close_receivers(&self, state: &RunState) -> Result<()> {
        let targets = state.record()?.map(|record| record.targets).unwrap_or_default();
        let closes = targets.iter().map(|target| async move {
            match Receiver::find(self, state, parse_target(target)?.name()).await? {
                Some(receiver) => receiver.close().await,
                None => Ok(()),
            }
        });
        join_all(closes).await.into_iter().collect()
    }

    fn out_root(&self, asked: Option<&Path>) -> PathBuf {
        let here = self.context.cwd();
        asked.map_or_else(
            || work_tree_top(here).as_deref().unwrap_or(here).join(DEFAULT_OUT_ROOT),
            |root| here.join(root),
        )
    }
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Other tools keep their own files in the same folder, and a link may lead anywhere.
fn is_run(path: &Path) -> bool {
    !name_of(path).starts_with('.') && !path.is_symlink() && path.join("handoff.json").exists()
}

fn age(path: &Path) -> Duration {
    path.symlink_metadata()
        .and_then(|metadata| metadata.modified())
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}
