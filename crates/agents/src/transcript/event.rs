//! What happens in a session, whichever agent's it is.

use serde_json::Value;

/// The id of a shell command that the user typed.
pub(crate) const TYPED: &str = "!";

/// Something that happened in a session.
pub(crate) enum Event<'a> {
    /// The user's own words.
    Prompt(&'a str),
    /// What the agent said.
    Reply(&'a str),
    /// A shell command was started.
    Command { id: &'a str, line: &'a str },
    /// Another tool was called; it changes `files` if it succeeds.
    Call { id: &'a str, tool: &'a str, input: &'a Value, files: Vec<&'a str> },
    /// A command or a call ended.
    Outcome { id: &'a str, output: &'a str, ending: Ending<'a> },
    /// A dialog put a question, which its answer will name by `key`.
    Asked { key: &'a str, question: &'a str },
    /// The user answered in a dialog. `question` is its text, or its key.
    Chosen { question: &'a str, answer: &'a str },
    /// A file was changed.
    Changed(&'a str),
    /// What a subagent did.
    OfSubagent(&'a Event<'a>),
    /// The whole to-do list.
    Plan(Vec<Step>),
    /// One step is new or changed; empty fields stay as they were.
    Step(Step),
    /// A plan in prose, and the id of the call that asks the user to approve it, if one does.
    Proposal { id: &'a str, text: &'a str },
    /// What a compaction or an omp handoff made of the session so far.
    Summary(&'a str),
    /// The model's server ended the turn, as at a usage limit.
    Stopped(&'a str),
    /// The user cleared the conversation.
    Cleared,
    /// A record that could not be read.
    Unreadable,
}

/// How a command or a call ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending<'a> {
    Succeeded,
    Failed,
    /// The user would not let it run. The reason may be empty.
    Declined {
        reason: &'a str,
    },
    /// A rule would not let it run.
    Forbidden,
    /// It was stopped, and may have run in part.
    Interrupted,
}

impl Ending<'_> {
    pub(crate) fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Succeeded }
    }
}

/// An item of a to-do list.
pub(crate) struct Step {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) status: String,
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Event<'_>);
