//! A run's folder in the state directory.
//!
//! `runs/<key>/` holds `record.json` and a `receiver-<target>.json` for each receiver. The key covers the run's
//! first path and its token. A run that has moved is found by its [`Identity`], and a copy has no record.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use handover_display_core::Context;
use handover_sys::files::{self, Owner, failed};
use handover_sys::token::{sha256, short_digest};
use handover_sys::{Error, ErrorKind, Held, Lock, Result, Sweep};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::records::{Identity, ReceiverRecord, Record};
use crate::directory::Run;

const LAUNCH_LOCK_TIMEOUT: Duration = Duration::from_secs(90);
/// A sweep holds the folder of runs for a moment.
const SWEEP_WAIT: Duration = Duration::from_secs(10);
/// Another `prune` holds a run's folder for a moment, and a coordinator for longer than is worth waiting.
const OTHER_PRUNE_WAIT: Duration = Duration::from_secs(2);

impl Identity {
    /// That of the run with this token, whose directory is `dir` for now.
    pub(crate) fn of(dir: &Path, token: &str) -> Option<Self> {
        Some(Self { token_sha256: sha256(token), inode: dir.metadata().ok()?.ino() })
    }
}

/// Finds the folders of runs. However many of them have moved or have none, it lists the records once.
pub(crate) struct StateFinder<'a> {
    context: &'a Context,
    /// By the digest of their run's token or, if they hold none, by the name of its directory.
    listed: OnceLock<HashMap<String, Vec<RunState>>>,
}

impl<'a> StateFinder<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        Self { context, listed: OnceLock::new() }
    }

    pub(crate) fn of(&self, run: &Run) -> Result<RunState> {
        let by_path = RunState::for_new(self.context, run)?;
        let record = by_path.record().ok().flatten();
        if record.as_ref().is_some_and(|record| record.run_dir == run.dir) {
            return Ok(by_path);
        }
        let listed = self.listed.get_or_init(|| self.list());
        let clues: [&str; 3] = [&sha256(&run.offer.token), &run.offer.run_id, files::name(&run.dir)];
        let moved =
            clues.into_iter().filter_map(|clue| listed.get(clue)).flatten().find(|state| state.is_of_moved(run));
        Ok(match (moved, record) {
            (Some(moved), _) => moved.clone(),
            // The run that was made here has moved on, and this is a copy of it.
            (None, Some(_)) => RunState(by_path.0.with_extension("copy")),
            (None, None) => by_path,
        })
    }

    fn list(&self) -> HashMap<String, Vec<RunState>> {
        let mut listed = HashMap::<_, Vec<_>>::new();
        for state in RunState::all(self.context).unwrap_or_default() {
            let Ok(Some(Record { identity, run_dir, .. })) = state.record() else { continue };
            let clue = identity.map_or_else(|| files::name(&run_dir).to_owned(), |identity| identity.token_sha256);
            listed.entry(clue).or_default().push(state);
        }
        listed
    }
}

/// A run's folder in the state directory. It may not exist.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct RunState(PathBuf);

impl RunState {
    /// The folder for a run that is being made.
    pub(crate) fn for_new(context: &Context, run: &Run) -> Result<Self> {
        Ok(Self(context.state_dir()?.join("runs").join(key(&run.dir, run))))
    }

    pub(crate) fn of(context: &Context, run: &Run) -> Result<Self> {
        StateFinder::new(context).of(run)
    }

    fn is_of_moved(&self, run: &Run) -> bool {
        let Ok(Some(record)) = self.record() else { return false };
        let Some(identity) = record.identity else {
            // The first release recorded none. It saved the record after the brief, which a copy gets anew.
            let changed = |path: PathBuf| path.metadata().map(|file| (file.ctime(), file.ctime_nsec())).ok();
            return key(&record.run_dir, run) == self.key()
                && !Run::load(&record.run_dir).is_ok_and(|other| other.offer.token == run.offer.token)
                && changed(run.brief_path()).is_some_and(|brief| Some(brief) <= changed(self.record_path()));
        };
        Identity::of(&run.dir, &run.offer.token) == Some(identity)
    }

    pub(crate) fn all(context: &Context) -> Result<Vec<Self>> {
        Ok(files::entries(&context.state_dir()?.join("runs"))?.into_iter().map(Self).collect())
    }

    pub(crate) fn key(&self) -> &str {
        files::name(&self.0)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0
    }

    /// The name under which a target's tab is opened, so that opening it again adopts it.
    pub(crate) fn tab_name(&self, target: &str) -> String {
        format!("handover:{}:{target}", self.key())
    }

    /// The same for the tab of a detached coordinator. No target's name starts with a dot.
    pub(crate) fn board_name(&self) -> String {
        self.tab_name(".board")
    }

    fn record_path(&self) -> PathBuf {
        self.0.join("record.json")
    }

    pub(crate) fn record(&self) -> Result<Option<Record>> {
        read(&self.record_path())
    }

    /// The record, with the paths that `run` has now.
    pub(crate) fn record_of(&self, run: &Run) -> Result<Option<Record>> {
        Ok(self.record()?.map(|mut record| {
            record.move_to(&run.dir);
            record.identity = Identity::of(&run.dir, &run.offer.token);
            record
        }))
    }

    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        self.write(&self.record_path(), record)
    }

    fn receiver_path(&self, target: &str) -> PathBuf {
        self.0.join(format!("receiver-{target}.json"))
    }

    pub(crate) fn receiver(&self, target: &str) -> Result<Option<ReceiverRecord>> {
        read(&self.receiver_path(target))
    }

    pub(crate) fn save_receiver(&self, target: &str, receiver: &ReceiverRecord) -> Result<()> {
        self.write(&self.receiver_path(target), receiver)
    }

    /// The names of the targets that it has a record of, or that may be launched.
    pub(crate) fn target_names(&self) -> Vec<String> {
        let launchable = self.record().ok().flatten().map(|record| record.targets).unwrap_or_default();
        let entries = files::entries(&self.0).unwrap_or_default();
        let saved =
            entries.iter().filter_map(|path| files::name(path).strip_prefix("receiver-")?.strip_suffix(".json"));
        let names = launchable.iter().filter_map(|target| target.split('=').next()).chain(saved);
        names.map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Held while receivers are started and watched. To another project's `prune`, a run that has moved seems gone.
    pub(crate) async fn keep(&self) -> Result<Held> {
        loop {
            let _writing = self.make()?;
            let kept = Lock::existing(&self.0).shared().wait(LAUNCH_LOCK_TIMEOUT).await;
            // The `prune` that we waited for may have removed it.
            if self.0.exists() {
                return kept?.ok_or_else(|| {
                    Error::new(ErrorKind::Conflict, "`prune` is looking at this run's record").with_hint("try again")
                });
            }
        }
    }

    /// Held from the look at the receivers until the folder is removed. `None` while somebody [keeps](Self::keep) it.
    pub(crate) async fn take_to_clear(&self) -> Option<Held> {
        Lock::existing(&self.0).wait(OTHER_PRUNE_WAIT).await.ok().flatten()
    }

    /// Held while a target's receiver is looked for and started, by a coordinator or by `--here`.
    pub(crate) async fn lock_target(&self, target: &str) -> Result<Held> {
        let _writing = self.make()?;
        let path = self.0.join(format!("launch-{target}.lock"));
        Lock::file(&path).wait(LAUNCH_LOCK_TIMEOUT).await?.ok_or_else(|| {
            Error::new(ErrorKind::Conflict, format!("{target} is being launched elsewhere")).with_hint("try again")
        })
    }

    fn write(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let _writing = self.make()?;
        crate::files::write_json(path, value)
    }

    /// Makes the folder, and keeps [`sweep`](Self::sweep) away until the result is dropped.
    fn make(&self) -> Result<Option<Held>> {
        let runs = self.0.parent().unwrap_or(&self.0);
        files::make_folder(runs, Owner::Us)?;
        let writing = Lock::existing(runs).shared().wait_blocking(SWEEP_WAIT).ok().flatten();
        files::make_folder(&self.0, Owner::Us).map(|()| writing)
    }

    /// Removes damaged records, and the folders in which a killed command left only drafts and locks.
    pub(crate) fn sweep(context: &Context, sweep: &mut Sweep) -> Result<()> {
        let lock = |path: &Path| Lock::existing(path).try_take().ok().flatten();
        let Some(_no_writer) = lock(&context.state_dir()?.join("runs")) else { return Ok(()) };
        let is_json = |path: &Path| path.extension().is_some_and(|kind| kind == "json");
        // What parses may be a later release's record, which is not ours to judge.
        let is_damaged = |path: &&PathBuf| {
            is_json(path) && read::<serde_json::Value>(path).is_err_and(|error| error.kind() == ErrorKind::InvalidInput)
        };
        for state in Self::all(context)? {
            let Ok(entries) = files::entries(&state.0) else { continue };
            let is_debris = entries.iter().all(|path| is_damaged(&path) || !is_json(path) && lock(path).is_some());
            for path in if is_debris { vec![&state.0] } else { entries.iter().filter(is_damaged).collect() } {
                sweep.remove(path);
            }
        }
        Ok(())
    }
}

fn key(dir: &Path, run: &Run) -> String {
    short_digest(format!("{}\0{}", dir.display(), run.offer.token), 24)
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map(Some).map_err(|error| {
            Error::invalid(format!("the record {} is damaged", path.display()), "`prune` clears it").caused_by(error)
        }),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => Ok(None),
        Err(error) => Err(failed("read", path)(error)),
    }
}
