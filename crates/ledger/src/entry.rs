//! The stored format: one JSON object a line.

use serde::{Deserialize, Serialize};

use crate::{Feedback, Handoff, NewFeedback, NewHandoff, Result};

pub(crate) const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Handoff,
    Feedback,
    /// Written by a later release, and passed over.
    #[default]
    #[serde(other)]
    Unknown,
}

/// A line of a run's file. A handoff and feedback each leave out the other's keys.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Entry {
    schema_version: u32,
    pub(crate) kind: Kind,
    pub(crate) id: String,
    at: String,
    from: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    to: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    action: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    task_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    content: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) handoff_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    verdict: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    comments: String,
    /// Whether a hook filed this handoff. Older lines do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    automatic: Option<bool>,
}

/// The content of `current.json`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct CurrentRun {
    pub(crate) schema_version: u32,
    pub(crate) run_id: String,
}

impl Entry {
    pub(crate) fn handoff(request: &NewHandoff) -> Result<Self> {
        let NewHandoff { from, to, content, action, task_id, is_automatic } = request.clone();
        let automatic = Some(is_automatic);
        Ok(Self { from, to, content, action, task_id, automatic, ..Self::stamped(Kind::Handoff, "ho")? })
    }

    pub(crate) fn feedback(request: &NewFeedback) -> Result<Self> {
        let NewFeedback { from, handoff_id, verdict, comments } = request.clone();
        Ok(Self { from, handoff_id, verdict, comments, ..Self::stamped(Kind::Feedback, "fb")? })
    }

    fn stamped(kind: Kind, prefix: &str) -> Result<Self> {
        let (id, at) = (format!("{prefix}-{}", random_hex(14)?), format!("{:.3}", jiff::Timestamp::now()));
        Ok(Self { schema_version: SCHEMA_VERSION, kind, id, at, ..Self::default() })
    }

    pub(crate) fn into_handoff(self) -> Handoff {
        let is_automatic = self.automatic.unwrap_or_else(|| self.reads_as_a_subagents());
        let Self { id, task_id, from, to, action, content, at, .. } = self;
        Handoff { id, task_id, from, to, action, content, at, open: true, feedback: Vec::new(), is_automatic }
    }

    /// The hook files a review from the subagent's kind to its agent, with the subagent's id as the task.
    fn reads_as_a_subagents(&self) -> bool {
        // Claude Code's ids are `a` and 16 hex digits, and Codex's are UUIDs.
        let is_subagent_id = matches!((self.task_id.len(), self.task_id.starts_with('a')), (17, true) | (36, _))
            && self.task_id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_speaker = ["user", "claude", "claude-code", "codex", "opencode", "omp"].contains(&self.from.as_str());
        let is_built_in_kind = ["subagent", "Explore", "Plan", "general-purpose"].contains(&self.from.as_str());
        self.action == "review"
            && ["claude-code", "codex"].contains(&self.to.as_str())
            && (is_built_in_kind || is_subagent_id && !is_speaker)
    }

    pub(crate) fn into_feedback(self) -> Feedback {
        let Self { id, verdict, comments, from, at, .. } = self;
        Feedback { id, verdict, comments, from, at }
    }
}

/// Up to 24 random hex digits.
pub(crate) fn random_hex(digits: usize) -> Result<String> {
    Ok(handover_sys::token::random_token()?.chars().take(digits).collect())
}
