//! Removing what is provably finished, and provably ours.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_agents::launch::Target;
use handover_sys::files::{self, failed};
use handover_sys::process::Life;
use handover_sys::token::random_token;
use handover_sys::{Error, ErrorKind, Lock, Result, Sweep};
use nix::unistd::{AccessFlags, access};
use serde::Serialize;

use super::abort::{close_receivers, receivers_of};
use super::listing::{is_run, out_root};
use crate::directory::{REPLACED_PREFIX, Run, STAGING_PREFIX, holds_only_run_files};
use crate::observer::{Observer, Presence, Receiver};
use crate::site::Site;
use crate::state::{Record, RunState, limits};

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
    let (mut runs, mut current) = (Sweep::new(sweep.older_than, sweep.dry_run), Vec::new());
    for path in files::entries(&root)?.into_iter().filter(|path| !path.is_symlink()) {
        let is_replaced = files::name(&path).starts_with(REPLACED_PREFIX);
        match Run::load(&path) {
            _ if !is_run(&path) && !is_replaced => prune_debris(&root, &path, &mut runs),
            Ok(run) => {
                current.extend(RunState::of(&site.context, &run));
                if let Err(reason) = prune_run(site, &run, is_replaced, &mut runs).await {
                    runs.keep(&path, reason.with_remedy());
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
    if let Ok(state_dir) = site.context.state_dir() {
        let of_runs = prune_state(site, &state_dir, &current, sweep).await;
        for state in current.iter().filter(|_| !sweep.dry_run) {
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

/// A coordinator that was killed may have left a receiver known by its tab's record alone. Once that is pruned, nothing
/// would show that it has ended, and it could never be replaced.
async fn record_ended_receivers(site: &Site, state: &RunState) {
    for name in state.target_names().iter().filter(|name| matches!(state.receiver(name), Ok(None))) {
        if let Ok(Some(receiver)) = Receiver::find(site, state, name).await
            && receiver.program_life() == Some(Life::Ended)
        {
            let _ = state.save_receiver(name, &receiver.saved);
        }
    }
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

/// Removes one run. The error says why it stays.
async fn prune_run(site: &Site, run: &Run, is_replaced: bool, runs: &mut Sweep) -> Result<()> {
    let stays = |reason: &str| Err(Error::new(ErrorKind::Refused, reason));
    let (validation, state) = (run.validate(), RunState::of(&site.context, run)?);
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
    if age < runs.older_than {
        return stays("it is too recent");
    }
    let (record, observer) = (Record::of(&site.context, run), Observer::new(site, Some(&state), Some(run)));
    let recorded = state.target_names();
    let offered = run.target_names().filter(|name| recorded.iter().all(|known| known != name));
    for name in recorded.iter().map(String::as_str).chain(offered).collect::<Vec<_>>() {
        let seen = observer.look_when_settled(&record.target(name)).await;
        // Who gives a run up has said that what cannot be seen of it is not wanted.
        let is_given_up = validation.aborted && !seen.has_running_process() && !seen.host_is_silent();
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
        close_receivers(site, &state, &receivers_of(site, &state).await).await?;
        // Renamed first, so that a kill leaves debris and not half a run.
        let debris = run.dir.with_file_name(format!("{REMOVED_PREFIX}{}", random_token()?));
        fs::rename(&run.dir, &debris).map_err(failed("remove", &run.dir))?;
        files::remove_folder(&debris)?;
        files::remove_folder(state.folder())?;
    }
    runs.removed.push(run.dir.clone());
    Ok(())
}

/// `current` are the records of this project's runs, which may have moved.
async fn prune_state(site: &Site, state_dir: &Path, current: &[RunState], sweep: &mut Sweep) -> Result<()> {
    for state in RunState::all(&site.context)?.iter().filter(|state| !current.contains(state)) {
        // Asked again under the lock, as a launch may have recorded the run's new place since.
        if has_lost_its_run(site, state, sweep)
            && let Some(_clearing) = state.take_to_clear().await
            && has_lost_its_run(site, state, sweep)
        {
            prune_record(site, state, sweep).await;
        }
    }
    RunState::sweep(&site.context, sweep)?;
    for pointer in files::entries(&state_dir.join("briefs"))? {
        let unused = Lock::existing(&pointer).try_take().ok().flatten();
        if unused.is_some() && !fs::read_to_string(&pointer).is_ok_and(|run_dir| Path::new(&run_dir).exists()) {
            sweep.remove(&pointer);
        }
    }
    Ok(())
}

fn has_lost_its_run(site: &Site, state: &RunState, sweep: &Sweep) -> bool {
    let record = state.record().ok().flatten();
    let has_records = record.is_some() || !state.target_names().is_empty();
    // Its project may only have moved, or be on a disk that is not there now.
    let is_old = age_of(state.folder()).is_ok_and(|age| age >= sweep.older_than);
    has_records && is_old && !record.is_some_and(|record| still_has_run(site, state, &record))
}

fn still_has_run(site: &Site, state: &RunState, record: &Record) -> bool {
    let root = record.run_dir.parent().unwrap_or(&record.run_dir);
    // Held while we look: a writer saves the record first, and holds this lock until its run is in place.
    let no_writer = Lock::existing(root).try_take();
    let is_its_run =
        |dir: &PathBuf| Run::load(dir).is_ok_and(|run| RunState::of(&site.context, &run).as_ref() == Ok(state));
    let set_aside = files::entries(root).unwrap_or_default();
    matches!(no_writer, Ok(None))
        || is_its_run(&record.run_dir)
        || record.run_dir.exists() && Run::load(&record.run_dir).is_err()
        || set_aside.iter().filter(|path| files::name(path).starts_with(REPLACED_PREFIX)).any(is_its_run)
}

/// Removes the record of a run that is no more, once its receivers have ended.
async fn prune_record(site: &Site, state: &RunState, sweep: &mut Sweep) {
    let record = state.record().ok().flatten();
    for name in state.target_names() {
        let target = record.as_ref().map_or_else(|| Target::named(&name), |record| record.target(&name));
        let seen = Observer::new(site, Some(state), None).look_when_settled(&target).await;
        if !seen.standing.is_vacant() || seen.leaves_tab_in_use().await {
            return;
        }
    }
    match if sweep.dry_run { Ok(()) } else { close_receivers(site, state, &receivers_of(site, state).await).await } {
        Ok(()) => _ = sweep.remove(state.folder()),
        Err(error) => sweep.keep(state.folder(), error.with_remedy()),
    }
}

/// The age of the newest file below `folder`, locks aside. It is an error if part of it could not be removed.
fn age_of(folder: &Path) -> Result<Duration> {
    access(folder, AccessFlags::W_OK).map_err(|errno| failed("remove", folder)(errno.into()))?;
    let mut youngest = Duration::MAX;
    for path in files::entries(folder)? {
        youngest = youngest.min(match path.symlink_metadata() {
            Ok(entry) if entry.is_dir() => age_of(&path)?,
            _ if files::name(&path).ends_with(".lock") || files::name(&path) == ".gitignore" => Duration::MAX,
            _ => files::age(&path),
        });
    }
    Ok(youngest)
}
