//! One agent, as it is listed.

use std::path::PathBuf;
use std::time::SystemTime;

use handover_agents::live::State;
use handover_display_core::Surface;
use serde::{Serialize, Serializer};

/// One look at a running agent. What is not known is `None`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Agent {
    /// A receiver's is its target's. Any other's is its kind and the start of its session's id.
    pub name: String,
    /// Its kind, such as `claude-code`. For a receiver of a kind that we do not know, its profile.
    pub agent: String,
    /// What it is doing.
    pub state: State,
    /// When that began.
    #[serde(serialize_with = "in_utc")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub since: Option<SystemTime>,
    /// Its question, tool call or error, or why its state is unknown: one short line, with credentials redacted.
    pub detail: Option<String>,
    /// What the state rests on.
    pub evidence: Evidence,
    /// Its process.
    pub pid: u32,
    /// The session that it shows.
    pub session_id: Option<String>,
    /// Where it works.
    pub cwd: Option<PathBuf>,
    /// Its tab.
    pub surface: Option<Surface>,
    /// The run that it is a receiver of.
    pub run_dir: Option<PathBuf>,
    /// When its usage limit ends.
    #[serde(serialize_with = "in_utc")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub resets_at: Option<SystemTime>,
}

/// What a state rests on, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// The agent's own records.
    Agent,
    /// Its screen, which is a guess.
    Screen,
    /// Its process alone.
    Process,
}

impl Agent {
    /// The state and its detail, to follow "it is".
    pub fn condition(&self) -> String {
        self.detail.as_ref().map_or_else(|| self.state.to_string(), |detail| format!("{} ({detail})", self.state))
    }

    /// Those who need a person come first, and of them the one that has waited longest. The others keep their places,
    /// so that a live table stands still.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let need = match self.state {
            State::Waiting => 0,
            state if state.needs_a_person() => 1,
            _ => 2,
        };
        let since = self.since.filter(|_| self.state.needs_a_person());
        (need, since.is_none(), since, self.name.clone(), self.pid)
    }
}

fn in_utc<S: Serializer>(time: &Option<SystemTime>, serializer: S) -> Result<S::Ok, S::Error> {
    time.and_then(|time| jiff::Timestamp::try_from(time).ok()).map(|time| format!("{time:.0}")).serialize(serializer)
}
