//! What opencode says of its tab, its sessions and their messages. Times are in milliseconds since 1970.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

/// What the tab shows.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    /// For a subagent's session, the one that a person began. The home screen has none.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) session: Option<Session>,
    /// The open approvals and questions of that session and its subagents, in the order in which they are shown.
    pub(super) dialogs: Vec<Dialog>,
    pub(super) is_starting: bool,
    pub(super) has_menu: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Session {
    pub(super) id: String,
    pub(super) directory: PathBuf,
    pub(super) created: u64,
    pub(super) status: Status,
    /// When its status last changed in this process, or a dialog of its own was answered.
    pub(super) since: Option<u64>,
    /// The last error since its last turn began. One before the model was called is in no message.
    pub(super) error: Option<Failure>,
    /// `/undo` has hidden its last messages, and the next prompt deletes them.
    pub(super) is_undone: bool,
    /// Oldest first.
    pub(super) messages: Vec<Entry>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Status {
    #[default]
    Idle,
    Busy,
    /// The model's server refused, and is asked again at the time `next`.
    Retry {
        message: String,
        next: u64,
        #[serde(default)]
        action: Value,
    },
}

#[derive(Debug, Deserialize)]
pub(super) struct Dialog {
    pub(super) since: Option<u64>,
    #[serde(flatten)]
    pub(super) asked: Asked,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Asked {
    Approval { permission: String, patterns: Vec<String> },
    Questions { questions: Vec<Question> },
}

#[derive(Debug, Deserialize)]
pub(super) struct Question {
    pub(super) question: String,
}

/// A prompt, or one call of the model with the tool calls that it asked for.
#[derive(Debug, Deserialize)]
pub(super) struct Entry {
    pub(super) info: Info,
    pub(super) parts: Vec<Part>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Info {
    pub(super) id: String,
    pub(super) role: Role,
    pub(super) time: Times,
    /// The newest prompt that this call of the model had.
    #[serde(rename = "parentID")]
    pub(super) parent: Option<String>,
    pub(super) finish: Option<String>,
    pub(super) error: Option<Failure>,
    /// True for the summary of a compaction.
    #[serde(default)]
    pub(super) summary: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    User,
    Assistant,
}

#[derive(Debug, Deserialize)]
pub(super) struct Times {
    pub(super) created: u64,
    pub(super) completed: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Failure {
    pub(super) name: String,
    #[serde(default)]
    pub(super) data: Value,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Part {
    Text {
        text: String,
        #[serde(default)]
        synthetic: bool,
        #[serde(default)]
        metadata: Value,
    },
    Tool {
        tool: String,
        state: Value,
    },
    #[serde(other)]
    Other,
}

impl Entry {
    /// Its tool calls, each as its tool and its state.
    pub(super) fn calls(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.parts.iter().filter_map(|part| match part {
            Part::Tool { tool, state } => Some((tool.as_str(), state)),
            _ => None,
        })
    }
}

pub(super) fn time(milliseconds: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(milliseconds)
}

pub(super) fn now() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis().try_into().unwrap_or(u64::MAX))
}
