//! Pruning the state directory's records of runs that are no more.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_sys::process::Life;
use handover_sys::{Lock, Result, Sweep, files};

use super::leftovers::{Leftovers, age_of};
use crate::directory::{REPLACED_PREFIX, Run};
use crate::observer::Receiver;
use crate::site::Site;
use crate::state::{Record, RunState, StateFinder};

/// `current` are the records of this project's runs, which may have moved.
pub(super) async fn prune_state(
    site: &Site,
    state_dir: &Path,
    current: &HashSet<RunState>,
    sweep: &mut Sweep,
) -> Result<()> {
    let mut search = Search { finder: StateFinder::new(&site.context), set_aside: HashMap::new() };
    let mut lost = RunState::all(&site.context)?;
    lost.retain(|state| !current.contains(state) && search.has_lost_its_run(state, sweep));
    let leftovers = Leftovers::of(site, lost.iter().collect()).await;
    for state in &lost {
        // Asked again under the lock, as a launch may have recorded the run's new place since.
        if let Some(_clearing) = state.take_to_clear().await
            && search.has_lost_its_run(state, sweep)
        {
            prune_record(&leftovers, state, sweep).await;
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

/// Looks for the runs of records.
struct Search<'a> {
    finder: StateFinder<'a>,
    /// For a folder of runs as it was at some time, the records of those that `--force` has set aside there.
    set_aside: HashMap<(PathBuf, Option<SystemTime>), HashSet<RunState>>,
}

impl Search<'_> {
    fn has_lost_its_run(&mut self, state: &RunState, sweep: &Sweep) -> bool {
        let record = state.record().ok().flatten();
        let has_records = record.is_some() || !state.target_names().is_empty();
        // Its project may only have moved, or be on a disk that is not there now.
        let is_old = age_of(state.folder()).is_ok_and(|age| age >= sweep.older_than);
        has_records && is_old && !record.is_some_and(|record| self.still_has_run(state, &record))
    }

    fn still_has_run(&mut self, state: &RunState, record: &Record) -> bool {
        let root = record.run_dir.parent().unwrap_or(&record.run_dir);
        // Held while we look: a writer saves the record first, and holds this lock until its run is in place.
        let no_writer = Lock::existing(root).try_take();
        let is_in_place = match Run::load(&record.run_dir) {
            Ok(run) => self.finder.of(&run).as_ref() == Ok(state),
            Err(_) => record.run_dir.exists(),
        };
        matches!(no_writer, Ok(None)) || is_in_place || self.set_aside_in(root).contains(state)
    }

    fn set_aside_in(&mut self, root: &Path) -> &HashSet<RunState> {
        let changed = root.metadata().and_then(|folder| folder.modified()).ok();
        self.set_aside.entry((root.to_owned(), changed)).or_insert_with(|| {
            let all = files::entries(root).unwrap_or_default().into_iter();
            let set_aside = all.filter(|path| files::name(path).starts_with(REPLACED_PREFIX));
            set_aside.filter_map(|dir| self.finder.of(&Run::load(&dir).ok()?).ok()).collect()
        })
    }
}

/// Removes the record of a run that is no more, once its receivers have ended.
async fn prune_record(leftovers: &Leftovers<'_>, state: &RunState, sweep: &mut Sweep) {
    for name in state.target_names() {
        let seen = leftovers.look(state, None, &name).await;
        if !seen.standing.is_vacant() || seen.leaves_tab_in_use().await {
            return;
        }
    }
    match if sweep.dry_run { Ok(()) } else { leftovers.close(state).await } {
        Ok(()) => _ = sweep.remove(state.folder()),
        Err(error) => sweep.keep(state.folder(), error.with_remedy()),
    }
}

/// A coordinator that was killed may have left a receiver known by its tab's record alone. Once that is pruned, nothing
/// would show that it has ended, and it could never be replaced.
pub(super) async fn record_ended_receivers(site: &Site, state: &RunState) {
    for name in state.target_names().iter().filter(|name| matches!(state.receiver(name), Ok(None))) {
        if let Ok(Some(receiver)) = Receiver::find(site, state, name).await
            && receiver.program_life() == Some(Life::Ended)
        {
            let _ = state.save_receiver(name, &receiver.saved);
        }
    }
}
