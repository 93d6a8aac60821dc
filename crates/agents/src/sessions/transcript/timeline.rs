//! When a session began, last spoke and stopped at a limit, by its records. A copy or a backup changes a file's time.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::lines::Lines;
use super::{claude, codex, find, omp, opencode, parse};
use crate::sessions::{Harness, Session};

/// How many records from the end are looked at. The agents end a file with a few that have no time.
const REACH: usize = 200;

/// The time of a transcript's last record, or else of the file. `None` if it is no regular file.
pub(crate) fn updated(path: &Path) -> Option<SystemTime> {
    find_last(path, time_of).or_else(|| path.metadata().ok().filter(|file| file.is_file())?.modified().ok())
}

/// The time of a session's first record. In doubt it is long ago.
pub(crate) fn began(session: &Session) -> SystemTime {
    let first = |path: &Path| find(path, time_of).ok()?;
    let time = match session.harness {
        Harness::Opencode => opencode::began(&session.transcript, &session.id),
        Harness::Codex => codex::parts(&session.transcript, &mut |_| {}).ok().and_then(|parts| first(&parts.last()?.0)),
        _ => first(&session.transcript),
    };
    time.unwrap_or(UNIX_EPOCH)
}

/// When the session met a usage limit, if the model has not answered since.
pub(crate) fn stopped_at_limit(session: &Session) -> Option<SystemTime> {
    let is_limit = match session.harness {
        Harness::ClaudeCode => claude::answer_is_limit,
        Harness::Codex => codex::answer_is_limit,
        Harness::Omp => omp::answer_is_limit,
        Harness::Opencode => return opencode::stopped_at_limit(&session.transcript, &session.id),
    };
    find_last(&session.transcript, |record| {
        Some(is_limit(record)?.then(|| time_of(record).unwrap_or(session.updated)))
    })?
}

/// For the agents that keep only the status and the words of a server's refusal.
pub(super) fn is_limit_error(status: &Value, words: &str) -> bool {
    let words = words.to_lowercase();
    *status == 429 || ["usage limit", "usage_limit", "quota"].iter().any(|sign| words.contains(sign))
}

fn time_of(record: &Value) -> Option<SystemTime> {
    let time: jiff::Timestamp = record["timestamp"].as_str()?.parse().ok()?;
    UNIX_EPOCH.checked_add(time.as_duration().try_into().ok()?)
}

fn find_last<T>(path: &Path, pick: impl Fn(&Value) -> Option<T>) -> Option<T> {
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
