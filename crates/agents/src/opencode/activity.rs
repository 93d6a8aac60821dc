//! What an opencode is doing, by what its tab shows.

use std::time::Duration;

use serde_json::Value;

use super::records::{Asked, Dialog, Entry, Failure, Role, Session, Status, View, time};
use crate::live::files::since_1970;
use crate::live::{Activity, State};
use crate::transcript::records::text;

/// In milliseconds, how long a session may still be called idle after it was given a prompt.
const TIME_TO_BEGIN: u64 = 2_000;
/// And how long after it is called idle the end of its last message may be stored.
const TIME_TO_END: u64 = 10_000;
/// opencode's own pauses are shorter, so a longer one is the time that the model's server named.
const LONGEST_BACKOFF: u64 = 60_000;
/// A status of 429 is no sign, and nor is "quota": servers say both of a limit for each minute.
const LIMIT_SIGNS: [&str; 5] =
    ["usage limit", "usage_limit", "usagelimiterror", "insufficient_quota", "credit balance is too low"];

pub(super) fn of(view: &View, now: u64) -> Activity {
    if let Some(dialog) = view.dialogs.first() {
        return asking(dialog);
    }
    let activity = match &view.session {
        Some(session) => of_session(session, now),
        None if view.is_starting => Activity::new(State::Starting),
        None => Activity::new(State::Idle),
    };
    // A turn goes on behind a menu, and opencode itself opens one at a limit.
    if view.has_menu && matches!(activity.state, State::Idle | State::Starting) {
        return described(State::Waiting, None, "a menu is open".into());
    }
    activity
}

fn described(state: State, since: Option<u64>, detail: String) -> Activity {
    Activity { state, since: since.map(time), detail: Some(detail).filter(|it| !it.is_empty()), resets_at: None }
}

fn asking(dialog: &Dialog) -> Activity {
    let detail = match &dialog.asked {
        Asked::Approval { permission, patterns } => format!("{permission}: {}", patterns.join(", ")),
        Asked::Questions { questions } => questions.iter().map(|it| it.question.as_str()).collect::<Vec<_>>().join(" "),
    };
    described(State::Waiting, dialog.since, detail)
}

fn of_session(session: &Session, now: u64) -> Activity {
    let step = session.messages.iter().rfind(|entry| entry.info.role == Role::Assistant);
    let ended = step.and_then(|step| step.info.time.completed);
    // A prompt that came during the last turn, and was left over from it, says nothing of how that turn ended.
    let is_new_prompt = |entry: &&Entry| entry.info.role == Role::User && Some(entry.info.time.created) >= ended;
    let prompt = session.messages.last().filter(is_new_prompt).map(|prompt| prompt.info.time.created);
    match &session.status {
        Status::Retry { message, next, action } => retrying(session.since, message, *next, action),
        Status::Busy => described(State::Working, session.since, step.and_then(running_call).unwrap_or_default()),
        Status::Idle if session.is_undone => Activity::new(State::Idle),
        Status::Idle if step.is_some_and(|step| is_ending(step, session, now)) => Activity::new(State::Working),
        Status::Idle if session.messages.is_empty() && may_yet_begin(session.created, now) => {
            Activity::new(State::Working)
        }
        Status::Idle => match prompt {
            Some(made) if session.since < prompt && may_yet_begin(made, now) => Activity::new(State::Working),
            Some(_) => ending(session.error.as_ref(), session.since),
            None => ending(step.and_then(|step| step.info.error.as_ref()), ended),
        },
    }
}

/// Whether a turn may be about to begin for what was stored at the time `stored`.
pub(super) fn may_yet_begin(stored: u64, now: u64) -> bool {
    now.abs_diff(stored) < TIME_TO_BEGIN
}

/// Whether an idle session has yet to store how this step ended. A step of a killed process never ends.
pub(super) fn is_ending(step: &Entry, session: &Session, now: u64) -> bool {
    step.info.time.completed.is_none() && session.since.is_some_and(|since| now.abs_diff(since) < TIME_TO_END)
}

fn running_call(step: &Entry) -> Option<String> {
    let (tool, state) = step.calls().find(|(_, state)| state["status"] == "running")?;
    let subject = ["command", "filePath", "description"].iter().find_map(|key| state["input"][key].as_str());
    Some(subject.map_or_else(|| tool.to_owned(), |subject| format!("{tool}: {subject}")))
}

/// At a limit opencode does not end its turn, but waits for as long as the server says.
fn retrying(since: Option<u64>, message: &str, next: u64, action: &Value) -> Activity {
    if !is_retry_at_limit(message, action) {
        return described(State::Working, since, format!("retrying: {message}"));
    }
    let resets_at = since
        .filter(|since| next.saturating_sub(*since) > LONGEST_BACKOFF)
        .and(since_1970(Duration::from_millis(next)));
    Activity { resets_at, ..described(State::Limited, since, message.to_owned()) }
}

pub(super) fn is_retry_at_limit(message: &str, action: &Value) -> bool {
    names_limit(message) || ["free_tier_limit", "account_rate_limit"].contains(&text(&action["reason"]))
}

/// The state after a turn that ended with this error, or with none.
pub(super) fn ending(error: Option<&Failure>, since: Option<u64>) -> Activity {
    let Some(Failure { name, data }) = error.filter(|error| error.name != "MessageAbortedError") else {
        return described(State::Idle, since, String::new());
    };
    let words = data["message"].as_str().unwrap_or(name);
    described(if is_limit(data) { State::Limited } else { State::Failed }, since, words.to_owned())
}

/// Whether the error with this data is a usage limit.
pub(super) fn is_limit(data: &Value) -> bool {
    ["message", "responseBody"].iter().any(|key| names_limit(text(&data[key])))
}

fn names_limit(words: &str) -> bool {
    let words = words.to_lowercase();
    LIMIT_SIGNS.iter().any(|sign| words.contains(sign))
}
