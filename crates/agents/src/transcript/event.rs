//! What happens in a session, whichever agent's it is.

use serde_json::Value;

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
    Outcome { id: &'a str, output: &'a str, failed: bool },
    /// A file was changed.
    Changed(&'a str),
    /// The whole to-do list.
    Plan(Vec<Step>),
    /// One step is new or changed; empty fields stay as they were.
    Step(Step),
    /// A plan in prose.
    Proposal(&'a str),
    /// What a compaction or an omp handoff made of the session so far.
    Summary(&'a str),
    /// The model's server ended the turn, as at a usage limit.
    Stopped(&'a str),
    /// The user cleared the conversation.
    Cleared,
    /// A record that could not be read.
    Unreadable,
}

/// An item of a to-do list.
pub(crate) struct Step {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) status: String,
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Event<'_>);
