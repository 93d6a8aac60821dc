//! The places in a `CODEX_HOME`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use handover_sys::process::Process;
use handover_sys::{Vars, files, var};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::codex::transcript::{self, HOME_VARIABLE};
use crate::live::files::Stamp;
use crate::transcript::plain_name;
use crate::transcript::records::children;

const LOCKS: &str = "thread-writer-locks";
/// How long Codex may take from one step of opening a thread to the next.
pub(super) const OPENING_TIME: Duration = Duration::from_secs(10);
/// A file's time and a record's come from clocks that differ by a tick.
pub(super) const TICK: Duration = Duration::from_millis(20);
const ROUND: Duration = Duration::from_millis(200);

pub(super) type Visits = Arc<BTreeMap<String, SystemTime>>;

/// Its clones share what is read of all its threads, so that many Codexes cost no more each than one does.
#[derive(Debug, Clone)]
pub(super) struct Home {
    pub(super) folder: PathBuf,
    visits: Arc<Mutex<Option<(Instant, Visits)>>>,
    pub(super) survey: Arc<tokio::sync::Mutex<Survey>>,
}

/// The daemon's threads.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// When the last whole one began.
    pub(super) began: Option<Instant>,
    /// By their ids, when each was loaded, and the port of the Codex that opened it.
    pub(super) threads: BTreeMap<String, (SystemTime, Option<u16>)>,
}

/// `vars` are the process's own.
pub(super) fn folder_of(process: &Process, vars: &Vars) -> Option<PathBuf> {
    match var(vars, HOME_VARIABLE).map(Path::new) {
        Some(folder) if folder.is_relative() => Some(process.directory()?.join(folder)),
        _ => transcript::home(vars),
    }
}

impl Home {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, visits: Arc::default(), survey: Arc::default() }
    }

    pub(super) fn daemon_socket(&self) -> PathBuf {
        self.folder.join("app-server-control/app-server-control.sock")
    }

    pub(super) fn locks(&self) -> PathBuf {
        self.folder.join(LOCKS)
    }

    /// Its lock's file is made when a thread is loaded. The lock itself is never tried, as Codex could then miss it.
    pub(super) fn loaded_at(&self, thread: &str) -> io::Result<SystemTime> {
        Ok(Stamp::of(&self.locks().join(format!("{thread}.lock")))?.modified)
    }

    /// Each Codex writes this empty file when it first shows the thread.
    fn mark(&self, thread: &str) -> Option<Metadata> {
        self.folder.join("tui-thread-reference-capabilities").join(thread).metadata().ok()
    }

    pub(super) fn was_shown(&self, thread: &str) -> bool {
        self.mark(thread).is_some()
    }

    /// When each thread that has a lock was last turned to by a Codex other than the one for which that was made.
    pub(super) fn visits(&self) -> Visits {
        // One reading serves all the agents of a round of looks.
        let mut read = self.visits.lock().unwrap_or_else(PoisonError::into_inner);
        read.take_if(|(at, _)| at.elapsed() >= ROUND);
        let visit = |lock: PathBuf| locked_by(&lock).and_then(|id| Some((id.to_owned(), self.visited_at(id)?)));
        let anew = || (Instant::now(), Arc::new(children(&self.locks()).filter_map(visit).collect()));
        read.get_or_insert_with(anew).1.clone()
    }

    fn visited_at(&self, thread: &str) -> Option<SystemTime> {
        let (mark, loaded_at) = (self.mark(thread)?, self.loaded_at(thread).ok()?);
        let made = mark.created().ok().filter(|made| *made >= loaded_at).map(|made| made + TICK);
        let opened_by = made.into_iter().fold(loaded_at + OPENING_TIME, SystemTime::min);
        mark.modified().ok().filter(|written| *written > opened_by)
    }

    /// The folders that may get a rollout which is named after this time, whatever Codex's time zone is.
    pub(super) fn days(&self, time: SystemTime) -> impl Iterator<Item = PathBuf> {
        [-12, 0, 14].into_iter().filter_map(move |hours| {
            let local = Timestamp::try_from(time).ok()?.checked_add(SignedDuration::from_hours(hours)).ok()?;
            Some(self.folder.join(Offset::UTC.to_datetime(local).strftime("sessions/%Y/%m/%d").to_string()))
        })
    }

    /// A thread has no rollout before its first turn, and gets another whenever a turn is taken back. With those that
    /// are `known` from an earlier call, only the days that can have a new one are searched.
    pub(super) fn rollouts(&self, thread: &str, known: Option<Vec<PathBuf>>) -> Vec<PathBuf> {
        let loaded_at = self.loaded_at(thread).ok();
        let mut found: Vec<_> = match known.filter(|known| !known.is_empty() || loaded_at.is_some()) {
            Some(known) if known.iter().all(|file| file.exists()) => {
                let times = loaded_at.into_iter().chain([SystemTime::now()]);
                let days: BTreeSet<_> = times.flat_map(|time| self.days(time)).collect();
                days.iter().flat_map(|day| children(day)).chain(known).collect()
            }
            _ => transcript::rollouts(&self.folder.join("sessions")).collect(),
        };
        found.retain(|file| is_rollout_of(file, thread));
        found.sort();
        found.dedup();
        found
    }
}

/// The thread whose lock this file is.
pub(super) fn locked_by(file: &Path) -> Option<&str> {
    let id = files::name(file).strip_suffix(".lock")?;
    (file.parent()?.ends_with(LOCKS) && !id.starts_with('.')).then_some(id)
}

pub(super) fn is_rollout_of(file: &Path, thread: &str) -> bool {
    let name = plain_name(file);
    name.starts_with("rollout-") && name.ends_with(".jsonl") && name.contains(&format!("-{thread}"))
}
