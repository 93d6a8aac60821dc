//! What the ledger answers, as data and as text.

use handover_sys::text::{printable, printable_line};
use handover_sys::{Error, ErrorKind};
use serde::Serialize;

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

/// The reply for an [`Error`] of the ledger.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Refusal {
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

impl Refusal {
    /// The reply for `error`. One that the ledger did not raise itself is a failure of its files.
    pub fn of(error: &Error) -> Self {
        error.detail().cloned().unwrap_or_else(|| {
            let cause = printable_line(error.message());
            let detail = format!("The ledger failed: {cause}. Put that right, or use another --data-dir.");
            Self::new(State::StorageError, detail)
        })
    }

    pub(crate) fn new(state: State, detail: String) -> Self {
        Self { ok: false, state, run_id: None, candidates: Vec::new(), detail }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let kind = if refusal.state == State::StorageError { ErrorKind::Io } else { ErrorKind::InvalidInput };
        Self::new(kind, &refusal.detail).with_detail(refusal)
    }
}

impl State {
    /// The error whose [`Refusal`] has this state. `detail` gives the cause and the remedy.
    pub fn error(self, detail: impl Into<String>) -> Error {
        Refusal::new(self, detail.into()).into()
    }
}

/// Names the run in an error's [`Refusal`].
pub(crate) fn in_run(run_id: &str) -> impl Fn(Error) -> Error {
    move |error| {
        let refusal = Refusal { run_id: Some(run_id.into()), ..Refusal::of(&error) };
        error.with_detail(refusal)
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
