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
        if self.to.is_empty() {
            return Err(State::NoRecipient.error("The handoff has no recipient. Name one with --to."));
        }
        if self.content.is_empty() {
            return Err(State::Empty.error("The handoff has no text. Give it after the flags."));
        }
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
        Self {
            from: from.trim().into(),
            handoff_id: handoff_id.trim().into(),
            verdict: verdict.trim().to_lowercase(),
            comments: String::new(),
        }
    }

    /// Adds the reasons for the verdict.
    #[must_use]
    pub fn comments(self, comments: &str) -> Self {
        Self { comments: comments.trim().into(), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.handoff_id.is_empty() {
            return Err(State::NoHandoff.error("No handoff is named. `ledger list --open` shows their ids."));
        }
        if self.verdict.is_empty() {
            let detail = format!("The feedback has no verdict. Give --verdict one of {}.", VERDICTS.join(", "));
            return Err(State::NoVerdict.error(detail));
        }
        check_choice(State::BadVerdict, "--verdict", &self.verdict, &VERDICTS)?;
        check_name("--from", &self.from)?;
        check_size(&self.comments)
    }
}

pub(crate) fn check_choice(state: State, flag: &str, value: &str, choices: &[&str]) -> Result<()> {
    if choices.contains(&value) {
        return Ok(());
    }
    Err(state.error(format!("{flag} is {value:?}. Use one of {}.", choices.join(", "))))
}

fn check_name(flag: &str, name: &str) -> Result<()> {
    if name.len() <= LONGEST_NAME && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(State::InvalidRequest.error(format!("{flag} must be one line of at most {LONGEST_NAME} bytes.")))
}

fn check_size(text: &str) -> Result<()> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    Err(State::InvalidRequest.error("The text is over the limit of 4 MiB. Put it in a file and send the path."))
}
