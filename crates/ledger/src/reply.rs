//! What the ledger answers, as data and as text.

use handover_sys::text::{printable, printable_line};
use serde::Serialize;

/// The result of a call to the ledger.
pub type Result<T> = std::result::Result<T, Error>;

/// The outcome of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// A handoff was recorded.
    Sent,
    /// The handoffs of a run were read.
    Listed,
    /// Feedback was recorded.
    Answered,
    /// Nothing has been sent in this project.
    NoRun,
    /// There are several runs, and none is the current one.
    AmbiguousRun,
    /// The run id `default` was named.
    PoisonedRun,
    /// The handoff has no recipient.
    NoRecipient,
    /// The handoff has no text.
    Empty,
    /// The action is not a known one.
    BadAction,
    /// The feedback names no handoff of this run.
    NoHandoff,
    /// The feedback has no verdict.
    NoVerdict,
    /// The verdict is not a known one.
    BadVerdict,
    /// A name is malformed, or a text too long.
    InvalidRequest,
    /// The ledger's files could not be read or written.
    StorageError,
}

/// A call that was refused or failed.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{detail}")]
#[non_exhaustive]
pub struct Error {
    /// Always false.
    pub ok: bool,
    /// What went wrong.
    pub state: State,
    /// The run, once it is settled; empty if the call would have created it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    /// The runs to choose from, when that is the problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// The cause and the remedy, for people.
    pub detail: String,
}

impl Error {
    pub(crate) fn new(state: State, detail: impl Into<String>) -> Self {
        Self { ok: false, state, run_id: None, candidates: Vec::new(), detail: detail.into() }
    }

    /// A request that cannot be carried out as it was put. `detail` gives the cause and the remedy.
    pub fn invalid_request(detail: impl Into<String>) -> Self {
        Self::new(State::InvalidRequest, detail)
    }

    pub(crate) fn in_run(self, run_id: &str) -> Self {
        Self { run_id: Some(run_id.into()), ..self }
    }
}

/// A handoff was recorded.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sent {
    /// Always true.
    pub ok: bool,
    /// Always `sent`.
    pub state: State,
    /// The run that holds it.
    pub run_id: String,
    /// The id that feedback must name.
    pub handoff_id: String,
    /// The recipient.
    pub to: String,
    /// The sender.
    pub from: String,
    /// What is asked of the recipient.
    pub action: String,
    /// The same, for people.
    pub detail: String,
}

/// Feedback was recorded.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Answered {
    /// Always true.
    pub ok: bool,
    /// Always `answered`.
    pub state: State,
    /// The run that holds it.
    pub run_id: String,
    /// The handoff that is now closed.
    pub handoff_id: String,
    /// The feedback's own id.
    pub feedback_id: String,
    /// The verdict.
    pub verdict: String,
    /// The same, for people.
    pub detail: String,
}

/// The handoffs of a run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listed {
    /// Always true.
    pub ok: bool,
    /// Always `listed`.
    pub state: State,
    /// The run.
    pub run_id: String,
    /// Newest first.
    pub handoffs: Vec<Handoff>,
    /// How much feedback names a handoff that the run does not hold.
    pub orphans: usize,
    /// The same, for people.
    pub detail: String,
}

/// A note from one agent to another, with the answers to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Handoff {
    /// The id that feedback must name.
    pub id: String,
    /// The sender's own id for the task, or empty.
    pub task_id: String,
    /// The sender.
    pub from: String,
    /// The recipient.
    pub to: String,
    /// What is asked of the recipient.
    pub action: String,
    /// The note.
    pub content: String,
    /// When it was sent, in UTC.
    pub at: String,
    /// Whether it has no feedback yet.
    pub open: bool,
    /// The answers, oldest first.
    pub feedback: Vec<Feedback>,
    /// Whether a hook filed it.
    #[serde(skip)]
    pub(crate) is_automatic: bool,
}

/// An answer to a handoff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Feedback {
    /// Its own id.
    pub id: String,
    /// The verdict.
    pub verdict: String,
    /// The reasons, or empty.
    pub comments: String,
    /// Who answered.
    pub from: String,
    /// When, in UTC.
    pub at: String,
}

impl Handoff {
    pub(crate) fn headline(&self) -> String {
        let task = if self.task_id.is_empty() { String::new() } else { format!(", task {}", self.task_id) };
        printable_line(&format!("{} {} -> {} ({}{task})", self.id, self.from, self.to, self.action))
    }

    /// Adds this handoff to a listing. Its text is indented, so that it cannot pass for another entry.
    pub(crate) fn describe(&self, listing: &mut String) {
        let status = if self.open { "open" } else { "answered" };
        *listing += &format!("\n{} {status} {}", self.headline(), printable_line(&self.at));
        push_indented(listing, &self.content);
        for feedback in &self.feedback {
            *listing += "\n  ";
            *listing += &printable_line(&format!("{} from {} {}", feedback.verdict, feedback.from, feedback.at));
            push_indented(listing, &feedback.comments);
        }
    }
}

fn push_indented(listing: &mut String, text: &str) {
    for line in text.lines() {
        *listing += "\n    ";
        *listing += &printable(line);
    }
}
