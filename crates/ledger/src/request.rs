//! What callers ask the ledger to record, and the checks on it.

use crate::{Result, State};

/// What a handoff can ask of its recipient.
pub const ACTIONS: [&str; 4] = ["review", "continue", "approve", "execute"];

/// What feedback can say. Each of them closes the handoff.
pub const VERDICTS: [&str; 4] = ["approve", "request_changes", "block", "acknowledge"];

const MAX_BYTES: usize = 4 << 20;
const LONGEST_NAME: usize = 256;

/// A note to send.
#[derive(Clone, Debug)]
pub struct NewHandoff {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) content: String,
    pub(crate) action: String,
    pub(crate) task_id: String,
    pub(crate) is_automatic: bool,
}

impl NewHandoff {
    /// A note that asks `to` to continue.
    pub fn new(from: &str, to: &str, content: &str) -> Self {
        let [from, to, content] = [from, to, content].map(|text| text.trim().to_owned());
        Self { from, to, content, action: "continue".into(), task_id: String::new(), is_automatic: false }
    }

    /// Asks for one of [`ACTIONS`] instead. An empty string changes nothing.
    #[must_use]
    pub fn action(self, action: &str) -> Self {
        if action.trim().is_empty() { self } else { Self { action: action.trim().to_lowercase(), ..self } }
    }

    /// Labels the note with the caller's own id for the task.
    #[must_use]
    pub fn task(self, task_id: &str) -> Self {
        Self { task_id: task_id.trim().into(), ..self }
    }

    /// Marks the note as filed by a hook, and not sent on purpose, so that pruning may close it.
    #[must_use]
    pub fn automatic(self) -> Self {
        Self { is_automatic: true, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(!self.to.is_empty(), State::NoRecipient, || "The handoff has no recipient. Name one with --to.")?;
        require(!self.content.is_empty(), State::Empty, || "The handoff has no text. Give it after the flags.")?;
        check_choice(State::BadAction, "--action", &self.action, &ACTIONS)?;
        check_name("--to", &self.to)?;
        check_name("--from", &self.from)?;
        check_name("--task", &self.task_id)?;
        check_size(&self.content)
    }
}

/// An answer to a handoff.
#[derive(Clone, Debug)]
pub struct NewFeedback {
    pub(crate) from: String,
    pub(crate) handoff_id: String,
    pub(crate) verdict: String,
    pub(crate) comments: String,
}

impl NewFeedback {
    /// An answer with one of [`VERDICTS`].
    pub fn new(from: &str, handoff_id: &str, verdict: &str) -> Self {
        let [from, handoff_id] = [from, handoff_id].map(|text| text.trim().to_owned());
        Self { from, handoff_id, verdict: verdict.trim().to_lowercase(), comments: String::new() }
    }

    /// Adds the reasons for the verdict.
    #[must_use]
    pub fn comments(self, comments: &str) -> Self {
        Self { comments: comments.trim().into(), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let unnamed = "No handoff is named. `ledger list --open` shows their ids.";
        require(!self.handoff_id.is_empty(), State::NoHandoff, || unnamed)?;
        let no_verdict = || format!("The feedback has no verdict. Give --verdict one of {}.", VERDICTS.join(", "));
        require(!self.verdict.is_empty(), State::NoVerdict, no_verdict)?;
        check_choice(State::BadVerdict, "--verdict", &self.verdict, &VERDICTS)?;
        check_name("--from", &self.from)?;
        check_size(&self.comments)
    }
}

pub(crate) fn check_choice(state: State, flag: &str, value: &str, choices: &[&str]) -> Result<()> {
    require(choices.contains(&value), state, || format!("{flag} is {value:?}. Use one of {}.", choices.join(", ")))
}

fn check_name(flag: &str, name: &str) -> Result<()> {
    let fits = name.len() <= LONGEST_NAME && !name.contains(char::is_control);
    require(fits, State::InvalidRequest, || format!("{flag} must be one line of at most {LONGEST_NAME} bytes."))
}

fn check_size(text: &str) -> Result<()> {
    let detail = "The text is over the limit of 4 MiB. Put it in a file and send the path.";
    require(text.len() <= MAX_BYTES, State::InvalidRequest, || detail)
}

fn require<T: Into<String>>(holds: bool, otherwise: State, detail: impl FnOnce() -> T) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise.error(detail())) }
}
