//! The stored format: one JSON object a line.

use serde::{Deserialize, Serialize};

use crate::{Error, Feedback, Handoff, NewFeedback, NewHandoff, Result, State};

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
        let NewHandoff { from, to, content, action, task_id } = request.clone();
        Ok(Self { from, to, content, action, task_id, ..Self::stamped(Kind::Handoff, "ho")? })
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
        let Self { id, task_id, from, to, action, content, at, .. } = self;
        Handoff { id, task_id, from, to, action, content, at, open: true, feedback: Vec::new() }
    }

    pub(crate) fn into_feedback(self) -> Feedback {
        let Self { id, verdict, comments, from, at, .. } = self;
        Feedback { id, verdict, comments, from, at }
    }
}

/// Up to 16 random hex digits.
pub(crate) fn random_hex(digits: usize) -> Result<String> {
    let number = getrandom::u64()
        .map_err(|error| Error::new(State::StorageError, format!("The system gave no random id: {error}.")))?;
    Ok(format!("{number:016x}").chars().take(digits).collect())
}
