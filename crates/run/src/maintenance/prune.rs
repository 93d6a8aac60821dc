//! Removing what is provably finished, and provably ours.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, failed};
use handover_sys::token::random_token;
use handover_sys::{Error, ErrorKind, Lock, Result, Sweep};
use serde::Serialize;

use super::leftovers::{Leftovers, age_of};
use super::listing::{is_run, out_root};
use super::records::{prune_state, record_ended_receivers};
use crate::directory::{REPLACED_PREFIX, Run, STAGING_PREFIX, holds_only_run_files};
use crate::observer::Presence;
use crate::site::Site;
use crate::state::{RunState, StateFinder, limits};

/// A run that `prune` has begun to remove.
const REMOVED_PREFIX: &str = ".pruned-run-";
/// A receiver that somebody started by hand cannot be seen, so its run is kept this long.
const UNSEEN_RECEIVER_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// What `prune` did.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pruned {
    /// The runs that were removed, or would be.
    pub removed: Vec<PathBuf>,
    /// The runs that stay.
    pub kept: Vec<Kept>,
}

/// A run that `prune` left.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Kept {
    /// The run directory.
    pub run_dir: PathBuf,
    /// Why it stays.
    pub reason: String,
}

pub(crate) async fn prune(site: &Site, asked: Option<&Path>, sweep: &mut Sweep) -> Result<Pruned> {
    let root = out_root(site, asked);
    let (mut runs, mut current) = (Sweep::new(sweep.older_than, sweep.dry_run), HashSet::new());
    let (finder, mut due) = (StateFinder::new(&site.context), Vec::new());
    for path in files::entries(&root)?.into_iter().filter(|path| !path.is_symlink()) {
        let is_replaced = files::name(&path).starts_with(REPLACED_PREFIX);
        match Run::load(&path) {
            _ if !is_run(&path) && !is_replaced => prune_debris(&root, &path, &mut runs),
            Ok(run) => {
                let state = finder.of(&run);
                current.extend(state.clone());
                match state.and_then(|state| age_if_due(&run, runs.older_than).map(|_| state)) {
                    Ok(state) => due.push((path, run, state)),
                    Err(reason) => runs.keep(&path, reason.with_remedy()),
                }
            }
            Err(_) if is_replaced && holds_only_run_files(&path) => {
                if age_of(&path).is_ok_and(|age| age >= runs.older_than) {
                    runs.remove(&path);
                }
            }
            Err(_) if is_replaced => runs.keep(&path, "it was set aside by --force, and is not a run; look into it"),
            Err(error) => runs.keep(&path, error.to_string()),
        }
    }
    let leftovers = Leftovers::of(site, due.iter().map(|(.., state)| state).collect()).await;
    for (path, run, state) in &due {
        if let Err(reason) = prune_run(&leftovers, run, state, &mut runs).await {
            runs.keep(path, reason.with_remedy());
        }
    }
    runs.kept.sort();
    if let Ok(state_dir) = site.context.state_dir() {
        let of_runs = prune_state(site, &state_dir, &current, sweep).await;
        // Those of every project, as all tabs' records are pruned next.
        for state in RunState::all(&site.context).iter().flatten().filter(|_| !sweep.dry_run) {
            record_ended_receivers(site, state).await;
        }
        let of_tabs = site.registry.prune_tabs(&site.context, sweep).await;
        // After the tabs, whose records keep their receivers enrolled.
        let of_agents = site.roster().prune(sweep);
        let of_limits = limits::prune(site.context.vars(), sweep);
        let failures = [of_runs, of_tabs, of_agents, of_limits].into_iter().filter_map(Result::err);
        failures.for_each(|error| sweep.keep(&state_dir, error.with_remedy()));
    }
    let kept = runs.kept.into_iter().map(|(run_dir, reason)| Kept { run_dir, reason });
    Ok(Pruned { removed: runs.removed, kept: kept.collect() })
}

/// Removes what a killed `start` or `prune` left.
fn prune_debris(root: &Path, path: &Path, runs: &mut Sweep) {
    let name = files::name(path);
    // A writer holds this lock shared while it has a staging folder.
    let no_writer = || Lock::existing(root).try_take().ok().flatten();
    let is_abandoned = name.starts_with(STAGING_PREFIX) && no_writer().is_some() && holds_only_run_files(path);
    if (is_abandoned || name.starts_with(REMOVED_PREFIX)) && path.exists() {
        runs.remove(path);
    }
}

fn stays<T>(reason: &str) -> Result<T> {
    Err(Error::new(ErrorKind::Refused, reason))
}

/// The age of a run whose files allow it to go. The error says why it stays.
fn age_if_due(run: &Run, older_than: Duration) -> Result<Duration> {
    let (validation, is_replaced) = (run.validate(), files::name(&run.dir).starts_with(REPLACED_PREFIX));
    if run.is_held() {
        return stays("a coordinator is driving it");
    }
    if !(validation.complete || validation.aborted || is_replaced) {
        return stays("it is unfinished; `abort` gives it up");
    }
    if run.is_in_review() && !is_replaced {
        return stays("it is in review; `launch` goes on with it, and `abort` gives it up");
    }
    let age = age_of(&run.dir)?;
    if age < older_than { stays("it is too recent") } else { Ok(age) }
}

/// Removes one run. The error says why it stays.
async fn prune_run(leftovers: &Leftovers<'_>, run: &Run, state: &RunState, runs: &mut Sweep) -> Result<()> {
    // Asked again, as the hosts and the runs before it have taken time.
    let run = &run.reloaded()?;
    let age = age_if_due(run, runs.older_than)?;
    let recorded = state.target_names();
    let offered = run.target_names().filter(|name| recorded.iter().all(|known| known != name));
    for name in recorded.iter().map(String::as_str).chain(offered).collect::<Vec<_>>() {
        let seen = leftovers.look(state, Some(run), name).await;
        // Who gives a run up has said that what cannot be seen of it is not wanted.
        let is_given_up = run.is_aborted() && !seen.has_running_process() && !seen.host_is_silent();
        match seen.standing.presence {
            Presence::Running => return stays("a receiver is still running"),
            Presence::Ended if seen.leaves_tab_in_use().await => return stays("a receiver's tab is still in use"),
            Presence::Unseen if !is_given_up && age < UNSEEN_RECEIVER_AGE => {
                return stays("a receiver that was started by hand may still be running; `abort` gives the run up");
            }
            Presence::Unknown if !is_given_up => {
                return stays(&format!("{name}: {}", seen.why_not_at_work().unwrap_or_default()));
            }
            _ => {}
        }
    }
    if !runs.dry_run {
        let _lock = run.hold(None).await?;
        // A receiver may have written its result and ended since the first look.
        if age_of(&run.dir)? < runs.older_than {
            return stays("it is too recent");
        }
        leftovers.close(state).await?;
        // Renamed first, so that a kill leaves debris and not half a run.
        let debris = run.dir.with_file_name(format!("{REMOVED_PREFIX}{}", random_token()?));
        fs::rename(&run.dir, &debris).map_err(failed("remove", &run.dir))?;
        files::remove_folder(&debris)?;
        files::remove_folder(state.folder())?;
    }
    runs.removed.push(run.dir.clone());
    Ok(())
}
