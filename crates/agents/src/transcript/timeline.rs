//! The times of a transcript's records. A copy or a backup changes a file's own time.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::lines::Lines;
use super::records::parse;

/// How many records from the end are looked at. The agents end a file with a few that have no time.
const REACH: usize = 200;

/// The time of a transcript's last record, or else of the file. `None` if it is no regular file.
pub(super) fn updated(path: &Path) -> Option<SystemTime> {
    find_last(path, time_of).or_else(|| path.metadata().ok().filter(|file| file.is_file())?.modified().ok())
}

pub(super) fn time_of(record: &Value) -> Option<SystemTime> {
    let time: jiff::Timestamp = record["timestamp"].as_str()?.parse().ok()?;
    UNIX_EPOCH.checked_add(time.as_duration().try_into().ok()?)
}

pub(super) fn find_last<T>(path: &Path, pick: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let mut seen = 0;
    let found = Lines::open(path).ok()?.backward(0..u64::MAX, |line, _| {
        seen += 1;
        match parse(line).and_then(|record| pick(&record)) {
            None if seen < REACH => ControlFlow::Continue(()),
            found => ControlFlow::Break(found),
        }
    });
    found.ok()??
}
