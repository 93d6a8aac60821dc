//! What an agent is doing.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What a running agent is doing, in one word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AgentState"))]
#[serde(rename_all = "snake_case")]
#[display("{}", self.as_str())]
#[non_exhaustive]
pub enum State {
    /// Its process runs, and it has no session yet.
    Starting,
    /// It is in a turn.
    Working,
    /// It waits on a person: at an approval, a question or a menu.
    Waiting,
    /// Its turn is over.
    Idle,
    /// Its turn ended because it is out of quota.
    Limited,
    /// Its turn ended in another error of the API.
    Failed,
    /// Nothing that we understand shows what it is doing.
    #[default]
    Unknown,
    /// Its process has ended.
    Exited,
}

impl State {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::Starting,
        Self::Working,
        Self::Waiting,
        Self::Idle,
        Self::Limited,
        Self::Failed,
        Self::Unknown,
        Self::Exited,
    ];

    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Idle => "idle",
            Self::Limited => "limited",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Exited => "exited",
        }
    }

    /// Whether it does not go on until a person acts.
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Waiting | Self::Limited | Self::Failed)
    }

    /// Whether its turn is over, in whichever way.
    pub fn is_between_turns(self) -> bool {
        matches!(self, Self::Idle | Self::Limited | Self::Failed)
    }
}

/// A state, and what is known about it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Activity {
    /// The state.
    pub state: State,
    /// When it began.
    pub since: Option<SystemTime>,
    /// The question, the tool call, the error, or why it is unknown. It is the agent's text, and not yet safe to show.
    pub detail: Option<String>,
    /// When a limit ends.
    pub resets_at: Option<SystemTime>,
}

impl Activity {
    /// This state, and nothing more.
    pub fn new(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    /// An unknown state, with the reason.
    pub fn unknown(why: impl Into<String>) -> Self {
        Self { detail: Some(why.into()), ..Self::default() }
    }
}

/// What an agent's records cannot show at the moment, and its screen can.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sight {
    /// Nothing: the screen is not read.
    #[default]
    Whole,
    /// A menu. Where no screen can be read, the state stands.
    MissesMenus,
    /// An approval of what the detail names. Where no screen can be read, the state is unknown.
    MissesApprovals,
    /// Everything, as there are no records yet. The state is that of its process alone.
    Silent,
}

/// One look at an agent's records.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// The session that it shows now.
    pub session: Option<String>,
    /// Where it works. Without one, its process's directory is taken.
    pub cwd: Option<PathBuf>,
    /// What it is doing.
    pub activity: Activity,
    /// How far that can be relied on.
    pub sight: Sight,
}
