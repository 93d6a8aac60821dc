//! One turn of a thread, as its rollout records it.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::codex::records::{events, is_limit};
use crate::live::files::{since_1970, time_in};
use crate::live::{Activity, State};
use crate::transcript::Event;
use crate::transcript::records::text;

/// The kinds of record that tell how far a turn is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Start,
    Prompt,
    Call,
    Output,
    Usage,
    End,
}

impl Step {
    pub(super) fn of(record: &Value) -> Option<Self> {
        let payload = &record["payload"];
        Some(match (text(&record["type"]), text(&payload["type"])) {
            ("event_msg", "task_started") => Self::Start,
            ("event_msg", "item_completed") if payload["item"]["type"] == "UserMessage" => Self::Prompt,
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => Self::Call,
            ("response_item", "function_call_output" | "custom_tool_call_output") => Self::Output,
            ("event_msg", "token_count") => Self::Usage,
            ("event_msg", "task_complete" | "turn_aborted") => Self::End,
            _ => return None,
        })
    }

    /// One of these is in the line of each such record, so no other line needs parsing.
    fn marks(self) -> &'static [&'static str] {
        match self {
            Self::Start => &["\"task_started\""],
            Self::Prompt => &["\"UserMessage\""],
            Self::Call => &["_call\""],
            Self::Output => &["_call_output\""],
            Self::Usage => &["\"token_count\""],
            Self::End => &["\"task_complete\"", "\"turn_aborted\""],
        }
    }

    pub(super) fn may_be_in(self, line: &[u8]) -> bool {
        self.marks().iter().any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some())
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Turn {
    pub(super) began: Option<SystemTime>,
    is_queued: bool,
    has_prompt: bool,
    /// The last tool call, while it has no output. Outputs are recorded in the order of their calls.
    pub(super) call: Option<Activity>,
    pub(super) end: Option<Activity>,
    /// A person ended it, which parks the queue.
    pub(super) was_interrupted: bool,
    resets_at: Option<SystemTime>,
}

impl Turn {
    pub(super) fn note(&mut self, step: Step, record: &Value) {
        let (payload, since) = (&record["payload"], time_in(&record["timestamp"]));
        match step {
            Step::Start => {
                *self = Self { began: since, is_queued: trigger(record) == "queue", ..Self::default() };
            }
            Step::Prompt => self.has_prompt = true,
            Step::Call => self.call = Some(Activity { since, ..call(record) }),
            Step::Output => self.call = None,
            Step::Usage => self.resets_at = reset_time(&payload["rate_limits"]),
            Step::End => {
                self.was_interrupted = payload["reason"] == "interrupted";
                let end = ending(payload);
                let resets_at = self.resets_at.filter(|_| end.state == State::Limited);
                self.end = Some(Activity { since, resets_at, ..end });
            }
        }
    }

    /// Whether it has taken a message from the queue, and has not yet recorded which.
    pub(super) fn is_taking(&self) -> bool {
        self.end.is_none() && !self.has_prompt && self.is_queued
    }
}

/// What began a turn, by the record of its start: `user` or `queue`, for example.
pub(super) fn trigger(record: &Value) -> &str {
    text(&record["payload"]["turn_attribution"]["turn_trigger"])
}

/// The state that the record of a turn's end leaves.
pub(super) fn ending(payload: &Value) -> Activity {
    let error = &payload["error"];
    let state = match error {
        Value::Null => return Activity::new(State::Idle),
        _ if is_limit(error) => State::Limited,
        _ => State::Failed,
    };
    Activity { detail: error["message"].as_str().map(str::to_owned), ..Activity::new(state) }
}

fn call(record: &Value) -> Activity {
    let mut found = None;
    events(record, &mut |event| {
        let described = match event {
            Event::Asked { question, .. } => (State::Waiting, question.to_owned()),
            Event::Command { line, .. } => (State::Working, line.to_owned()),
            Event::Call { tool, input, files, .. } if files.is_empty() && !input.is_null() => {
                (State::Working, format!("{tool} {}", input.as_str().map_or_else(|| input.to_string(), str::to_owned)))
            }
            Event::Call { tool, files, .. } => (State::Working, format!("{tool} {}", files.join(" "))),
            _ => return,
        };
        found.get_or_insert(described);
    });
    let (state, detail) = found.unzip();
    Activity { detail, ..Activity::new(state.unwrap_or(State::Working)) }
}

/// When the last of the windows that are used up ends.
fn reset_time(limits: &Value) -> Option<SystemTime> {
    let used_up = [&limits["primary"], &limits["secondary"]].into_iter();
    let used_up = used_up.filter(|window| window["used_percent"].as_f64().is_some_and(|used| used >= 100.0));
    since_1970(Duration::from_secs(used_up.filter_map(|window| window["resets_at"].as_u64()).max()?))
}
