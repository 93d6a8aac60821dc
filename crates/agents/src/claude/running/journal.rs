//! A running session's transcript: where it is, and what each of its records says of a turn.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::claude::records::{INTERRUPTED, answer_is_limit};
use crate::claude::transcript::folder_name;
use crate::live::files::{since_1970, time_in};
use crate::live::{Activity, State};
use crate::transcript::records::{children, items, joined, text, texts};

/// Where a session that began in `cwd` has its transcript, from its first prompt on.
pub(super) fn usual_path(home: &Path, cwd: &Path, session: &str) -> PathBuf {
    home.join("projects").join(folder_name(cwd)).join(format!("{session}.jsonl"))
}

/// A session that was resumed elsewhere keeps its file. It costs one system call for each project.
pub(super) fn search(home: &Path, cwd: Option<&Path>, session: &str) -> Option<PathBuf> {
    let anywhere = || children(&home.join("projects")).map(|folder| folder.join(format!("{session}.jsonl")));
    let usual = cwd.map(|cwd| usual_path(home, cwd, session)).filter(|path| path.exists());
    usual.or_else(|| anywhere().find(|path| path.exists()))
}

/// A record, as far as it bears on turns.
pub(super) enum Row<'a> {
    /// It opens a turn, whoever sent it.
    Prompt,
    /// A part of an answer of the model's. It may be the last part of the turn.
    Answer {
        blocks: &'a Value,
        is_last: bool,
    },
    /// The results of tool calls.
    Results(&'a [Value]),
    /// The turn ended at a limit, in an error or by a person's interrupt.
    Stopped(Activity),
    TurnEnded,
    Compacted,
    /// Claude Code's own words to its user.
    Notice(&'a str),
    /// Something joined the queue, or left it.
    Queue {
        operation: &'a str,
        content: &'a str,
    },
    Other,
}

impl<'a> Row<'a> {
    pub(super) fn of(record: &'a Value) -> Self {
        let (content, subtype) = (&record["message"]["content"], text(&record["subtype"]));
        match text(&record["type"]) {
            _ if record["isSidechain"] == true => Self::Other,
            "assistant" if record["isApiErrorMessage"] == true => Self::Stopped(failure(record)),
            "assistant" if record["message"]["model"] == "<synthetic>" => Self::Other,
            "assistant" => {
                let is_last = !matches!(text(&record["message"]["stop_reason"]), "" | "tool_use" | "pause_turn");
                Self::Answer { blocks: content, is_last }
            }
            "user" => Self::of_user(record),
            "system" if subtype == "turn_duration" => Self::TurnEnded,
            "system" if subtype == "compact_boundary" => Self::Compacted,
            "system" if subtype == "informational" => Self::Notice(text(&record["content"])),
            "queue-operation" => {
                Self::Queue { operation: text(&record["operation"]), content: text(&record["content"]) }
            }
            _ => Self::Other,
        }
    }

    fn of_user(record: &'a Value) -> Self {
        let content = &record["message"]["content"];
        let words = texts(content).next().unwrap_or_default();
        let is_local = ["<command-name>", "<local-command-", "<bash-"].iter().any(|tag| words.starts_with(tag));
        if items(content).iter().any(|block| block["type"] == "tool_result") {
            Self::Results(items(content))
        } else if record["turnPosition"].is_object() {
            Self::Prompt
        } else if words.starts_with(INTERRUPTED) {
            Self::Stopped(Activity::new(State::Idle))
        } else if is_local || record["isCompactSummary"] == true {
            Self::Other
        } else if record["isMeta"] != true || record["origin"]["kind"] == "peer" {
            Self::Prompt
        } else {
            Self::Other
        }
    }
}

fn failure(record: &Value) -> Activity {
    let is_limit = answer_is_limit(record) == Some(true);
    let reset = record["quotaLimits"]["resetsAt"].as_u64().filter(|_| is_limit);
    Activity {
        state: if is_limit { State::Limited } else { State::Failed },
        since: time_in(&record["timestamp"]),
        detail: Some(joined(texts(&record["message"]["content"]))).filter(|words| !words.is_empty()),
        resets_at: reset.and_then(|seconds| since_1970(Duration::from_secs(seconds))),
    }
}

/// How the notice starts that a message waits for its user's leave.
pub(super) const HELD: &str = "Held peer message";
