//! The places in a `CODEX_HOME`.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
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

pub(super) type Visits = BTreeMap<String, SystemTime>;

#[derive(Debug, Clone)]
pub(super) struct Home(pub(super) PathBuf);

impl Home {
    /// `vars` are the process's own.
    pub(super) fn of(process: &Process, vars: &Vars) -> Option<Self> {
        match var(vars, HOME_VARIABLE).map(Path::new) {
            Some(folder) if folder.is_relative() => Some(Self(process.directory()?.join(folder))),
            _ => transcript::home(vars).map(Self),
        }
    }

    pub(super) fn daemon_socket(&self) -> PathBuf {
        self.0.join("app-server-control/app-server-control.sock")
    }

    pub(super) fn locks(&self) -> PathBuf {
        self.0.join(LOCKS)
    }

    /// Its lock's file is made when a thread is loaded. The lock itself is never tried, as Codex could then miss it.
    pub(super) fn loaded_at(&self, thread: &str) -> io::Result<SystemTime> {
        Ok(Stamp::of(&self.locks().join(format!("{thread}.lock")))?.modified)
    }

    /// Each Codex writes this empty file when it first shows the thread.
    fn mark(&self, thread: &str) -> Option<Metadata> {
        self.0.join("tui-thread-reference-capabilities").join(thread).metadata().ok()
    }

    pub(super) fn was_shown(&self, thread: &str) -> bool {
        self.mark(thread).is_some()
    }

    /// When each thread that has a lock was last turned to by a Codex other than the one for which that was made.
    pub(super) fn visits(&self) -> Visits {
        // One reading serves all the agents of a round of looks.
        static READ: Mutex<BTreeMap<PathBuf, (Instant, Visits)>> = Mutex::new(BTreeMap::new());
        let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
        read.retain(|_, (at, _)| at.elapsed() < ROUND);
        let visit = |lock: PathBuf| locked_by(&lock).and_then(|id| Some((id.to_owned(), self.visited_at(id)?)));
        let anew = || (Instant::now(), children(&self.locks()).filter_map(visit).collect());
        read.entry(self.0.clone()).or_insert_with(anew).1.clone()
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
            Some(self.0.join(Offset::UTC.to_datetime(local).strftime("sessions/%Y/%m/%d").to_string()))
        })
    }

    /// A thread has no rollout before its first turn, and gets another whenever a turn is taken back.
    pub(super) fn rollouts(&self, thread: &str) -> Vec<PathBuf> {
        let mut found: Vec<_> =
            transcript::rollouts(&self.0.join("sessions")).filter(|file| is_rollout_of(file, thread)).collect();
        found.sort();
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
