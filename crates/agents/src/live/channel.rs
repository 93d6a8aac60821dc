//! Giving an agent a message without typing, and learning what became of it.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use handover_sys::process::ProcessId;
use handover_sys::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Activity;

/// One session of one agent. It is stored with each message, so it holds no secret, and is enough to learn a
/// message's fate after the agent has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// The agent's kind.
    pub agent: String,
    /// Its own process.
    pub process: ProcessId,
    /// The session. It is empty for an agent that opens one with its first message.
    pub session: String,
    /// The folder that holds its records.
    pub home: PathBuf,
}

/// A message, as a channel needs it.
#[derive(Debug, Clone, Copy)]
pub struct Message<'a> {
    /// A random UUID, by which the agent's records name it.
    pub key: &'a str,
    /// What the model is to get, byte for byte.
    pub text: &'a str,
    /// The [`Opened::mark`] from before it was sent.
    pub mark: u64,
}

/// A channel that is ready for one send.
#[derive(Debug, Clone, Default)]
pub struct Opened {
    /// A place in the agent's records before which no trace of the message can be.
    pub mark: u64,
    /// A process of ours that carries the message, and may still do so after we were killed.
    pub courier: Option<ProcessId>,
}

/// How an agent treats messages.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    /// Which turn a message gets, and so whose reply.
    pub turns: Turns,
    /// A waiting message outlives the agent, and runs when its session is resumed.
    pub keeps_queue: bool,
    /// A turn may outlive the agent, because a server runs it.
    pub has_server: bool,
    /// How long an agent that accepted a message may show [`Fate::NoTrace`] of it.
    pub trace_time: Duration,
}

/// Which turn a message gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turns {
    /// One of its own.
    Own,
    /// The next, with all other messages that wait.
    Shared,
    /// The running one, at its next step.
    Joined,
}

/// What the agent's own records say of a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// They are understood and up to date, and do not name it. If that cannot be said, the answer is an error.
    NoTrace,
    /// It waits for its turn.
    Queued,
    /// It is queued, and does not run until a person has done this.
    Parked(String),
    /// The agent asks its user first. This is what they must do.
    Held(String),
    /// It is in a turn that has not ended.
    Taken,
    /// The agent has met its usage limit, and goes on with the message by itself after the reset.
    Suspended {
        /// Whether its turn has begun.
        is_taken: bool,
    },
    /// That turn ended with this reply, which is the agent's text and not yet safe to show.
    Answered(String),
    /// That turn ended with no reply: at a limit, in an error, or idle after a person's interrupt.
    Unanswered(Activity),
    /// It never runs. The error has the cause and the remedy.
    Dropped(Error),
}

/// The way to one session. Every call ends within a few seconds, and none types or writes to the agent's files.
#[async_trait]
pub trait Channel: Send + Sync {
    /// How this agent treats messages.
    fn habits(&self) -> Habits;

    /// Checks that the session is open and shown, and does all that may be slow or fail. Nothing is sent.
    async fn open(&mut self) -> Result<Opened>;

    /// Hands the message over, in one step. An error after which it may have arrived is marked with
    /// [`Error::possibly_delivered`].
    async fn send(&mut self, message: Message<'_>) -> Result<()>;

    /// What has become of a message, whichever process sent it. It is asked often, so it should be cheap. A
    /// `Timeout` or `Unavailable` error is asked again.
    async fn fate(&mut self, message: Message<'_>) -> Result<Fate>;

    /// Takes back a message that still waits. True only if it is certain that it never runs.
    async fn withdraw(&mut self, _message: Message<'_>) -> Result<bool> {
        Ok(false)
    }

    /// The likely cause and the remedy, for a message that was sent and left no trace.
    fn why_no_trace(&self) -> Error;
}
