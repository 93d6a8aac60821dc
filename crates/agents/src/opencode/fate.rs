//! What became of a message, by the messages of its session.
//!
//! opencode stores a message at once, and gives the model all that are stored with its next call. A call names the
//! newest of them as its parent.

use super::activity::{ending, is_ending, is_retry_at_limit, may_yet_begin};
use super::records::{Entry, Part, Role, Session, Status};
use crate::live::{Activity, Fate, State};
use crate::transcript::records::{joined, text};

/// How a tool call fails when a person ends the turn at its dialog. A refusal with a reason goes on differently.
const REFUSALS: [&str; 2] =
    ["The user rejected permission to use this specific tool call.", "The user dismissed this question"];

/// The session's messages from ours on.
pub(super) fn from_ours<'a>(session: &'a Session, key: &str) -> Option<&'a [Entry]> {
    let has_key = |part: &Part| matches!(part, Part::Text { metadata, .. } if metadata["handoverKey"] == key);
    let at = session.messages.iter().position(|entry| entry.parts.iter().any(has_key))?;
    session.messages.get(at..)
}

pub(super) fn of(session: &Session, key: &str, now: u64) -> Fate {
    let is_limited =
        matches!(&session.status, Status::Retry { message, action, .. } if is_retry_at_limit(message, action));
    match by_steps(session, key, now) {
        fate @ (Fate::Queued | Fate::Taken) if is_limited => Fate::Suspended { is_taken: fate == Fate::Taken },
        fate => fate,
    }
}

fn by_steps(session: &Session, key: &str, now: u64) -> Fate {
    let Some(later @ [ours, ..]) = from_ours(session, key) else { return Fate::NoTrace };
    let is_in_turn = !matches!(session.status, Status::Idle);
    let steps: Vec<&Entry> = later.iter().filter(|entry| had_one_of(later, entry)).collect();
    for pair in steps.windows(2) {
        let has_same_prompt = pair[0].info.parent == pair[1].info.parent;
        match end_of_turn(pair[0]) {
            Some(fate) => return fate,
            // A setting lets a turn go on after a refusal.
            None if was_cut_short(pair[0], later) && !has_same_prompt => {
                return Fate::Unanswered(Activity::new(State::Idle));
            }
            None => {}
        }
    }
    match steps.last() {
        Some(last) => end_of_turn(last).unwrap_or_else(|| match is_in_turn || is_ending(last, session, now) {
            true => Fate::Taken,
            false => Fate::Unanswered(ending(session.error.as_ref(), last.info.time.completed)),
        }),
        None if is_in_turn || may_yet_begin(ours.info.time.created.max(session.since.unwrap_or(0)), now) => {
            Fate::Queued
        }
        None => Fate::Parked("opencode's turn was ended before it; submit any prompt in that session".into()),
    }
}

/// Whether `entry` is a call of the model that was to answer one of these prompts.
fn had_one_of(prompts: &[Entry], entry: &Entry) -> bool {
    let info = &entry.info;
    // A command that a person ran with `!`.
    let is_by_hand = info.time.completed.is_some() && came_to_nothing(entry) && entry.calls().count() > 0;
    info.role == Role::Assistant
        && info.summary != true
        && !is_by_hand
        && prompts.iter().any(|prompt| Some(&prompt.info.id) == info.parent.as_ref())
}

/// As after Esc between two retries, and for a call that was too long and is made again after a compaction.
fn came_to_nothing(step: &Entry) -> bool {
    step.info.finish.is_none() && step.info.error.is_none()
}

fn end_of_turn(step: &Entry) -> Option<Fate> {
    let ended = step.info.time.completed.filter(|_| !came_to_nothing(step))?;
    if step.info.error.is_some() {
        return Some(Fate::Unanswered(ending(step.info.error.as_ref(), Some(ended))));
    }
    // Some servers say `stop` after tool calls too.
    let goes_on = matches!(step.info.finish.as_deref(), Some("tool-calls" | "unknown")) || step.calls().count() > 0;
    let said = step.parts.iter().filter_map(|part| match part {
        Part::Text { text, synthetic: false, .. } => Some(text.as_str()),
        _ => None,
    });
    (!goes_on).then(|| Fate::Answered(joined(said)))
}

/// Whether a person refused one of its calls or ended its retries, or its process was killed.
fn was_cut_short(step: &Entry, entries: &[Entry]) -> bool {
    let mut later = entries.iter().skip_while(|entry| entry.info.id != step.info.id).skip(1);
    let is_redone = later.find(|entry| entry.info.role == Role::Assistant).is_some_and(|it| it.info.summary == true);
    step.info.time.completed.is_none()
        || came_to_nothing(step) && !is_redone
        || step.calls().any(|(_, state)| REFUSALS.iter().any(|refusal| text(&state["error"]).ends_with(refusal)))
}
