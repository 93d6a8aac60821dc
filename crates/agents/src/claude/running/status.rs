//! The file in which each Claude Code keeps its state: `sessions/<pid>.json`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use handover_sys::files;
use handover_sys::process::ProcessId;
use serde::{Deserialize, Deserializer};

use crate::live::files::{Stamp, since_1970};

pub(super) const FOLDER: &str = "sessions";
/// The most that is read of it, in bytes.
const LONGEST: usize = 1 << 20;
/// How far a process's age and a file's time may disagree.
const CLOCK_SLACK: Duration = Duration::from_secs(2);
/// How soon after it has made the file it gives a status.
const FIRST_STATUS: Duration = Duration::from_secs(3);
/// How long a write may leave the file unfinished.
const WRITE_TIME: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::claude) struct Status {
    pub(in crate::claude) session_id: String,
    pub(super) cwd: Option<PathBuf>,
    /// It is absent for a moment at the start.
    pub(super) status: Option<String>,
    pub(super) waiting_for: Option<String>,
    pub(super) messaging_socket_path: Option<PathBuf>,
    #[serde(default, deserialize_with = "milliseconds")]
    pub(super) started_at: Option<SystemTime>,
    #[serde(default, deserialize_with = "milliseconds")]
    pub(super) status_updated_at: Option<SystemTime>,
    pid: Option<u32>,
    proc_start: Option<String>,
    kind: Option<String>,
    entrypoint: Option<String>,
}

impl Status {
    pub(super) fn path(home: &Path, process: &ProcessId) -> PathBuf {
        home.join(FOLDER).join(format!("{}.json", process.pid()))
    }

    /// `None` if there is none of this very process. The file outlives one that was killed, whose id another may have.
    pub(in crate::claude) fn read(home: &Path, process: &ProcessId) -> io::Result<Option<Self>> {
        let path = Self::path(home, process);
        let Some(stamp) = files::if_present(Stamp::of(&path))? else { return Ok(None) };
        let Some(json) = files::if_present(files::read_regular(&path, LONGEST))? else { return Ok(None) };
        let status: Self = serde_json::from_str(&json)?;
        // It becomes part of a path.
        if status.session_id.is_empty() || !status.session_id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(io::Error::other("its session's id is not in a form that we know"));
        }
        let is_current = match &status.proc_start {
            Some(time) => time.split_whitespace().collect::<Vec<_>>().join("-") == process.started(),
            None => process.process().and_then(|it| it.age()).is_some_and(|it| age(stamp.modified) <= it + CLOCK_SLACK),
        };
        Ok((is_current && status.pid.is_none_or(|pid| pid == process.pid())).then_some(status))
    }

    /// The same, but it waits for a write that is under way.
    pub(super) async fn read_whole(home: &Path, process: &ProcessId) -> io::Result<Option<Self>> {
        let deadline = handover_sys::Poll::within(WRITE_TIME);
        loop {
            let read = Self::read(home, process);
            if read.is_ok() || files::age(&Self::path(home, process)) > WRITE_TIME || !deadline.again().await {
                return read;
            }
        }
    }

    /// Whether it shows its session in a terminal. A run with `--print` has a status file too.
    pub(super) fn is_interactive(&self) -> bool {
        self.kind.as_deref().is_none_or(|kind| kind == "interactive")
            && !self.entrypoint.as_deref().is_some_and(|entry| entry.starts_with("sdk") || entry == "mcp")
    }

    /// With `shell`, a command still runs in the background.
    pub(super) fn is_at_rest(&self) -> bool {
        matches!(self.status.as_deref(), Some("idle" | "shell"))
    }

    /// Whether its status has changed since the first that it gave.
    pub(super) fn has_stirred(&self) -> bool {
        self.started_at.zip(self.status_updated_at).is_some_and(|(started, changed)| changed > started + FIRST_STATUS)
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.status.as_deref() == Some("waiting")
    }
}

/// How long ago that was. A time to come counts by its distance too, so that a clock that was set back holds nothing up.
pub(super) fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_else(|ahead| ahead.duration())
}

fn milliseconds<'de, D: Deserializer<'de>>(field: D) -> Result<Option<SystemTime>, D::Error> {
    Ok(Option::<u64>::deserialize(field)?.and_then(|count| since_1970(Duration::from_millis(count))))
}
