//! What a caller sends, and what it is told of the outcome.

use std::time::Duration;

use handover_agents::live::State;
use handover_sys::{Error, Result};
use serde::Serialize;

/// The longest message: 128 KiB.
pub const MAX_MESSAGE_BYTES: usize = 128 << 10;
const MAX_ID_BYTES: usize = 200;

/// A message for an agent. Start from [`Message::new`], and set what differs.
#[derive(Debug, Clone, smart_default::SmartDefault)]
#[non_exhaustive]
pub struct Message {
    /// What the model gets, byte for byte. A leading `/` or `!` is text.
    pub text: String,
    /// Names the message, so that a repeated call sends nothing. The default is a random one.
    pub id: Option<String>,
    /// Waits for the reply. Otherwise the call ends once the agent's records show the message.
    pub wait: bool,
    /// How long the whole call may take; 600 s by default. A message that still waits then is withdrawn, if it can be.
    #[default(Duration::from_secs(600))]
    pub timeout: Duration,
    /// How long the call waits while the agent or the message waits on a person; 30 s by default.
    #[default(Duration::from_secs(30))]
    pub blocked_timeout: Duration,
}

impl Message {
    /// A message whose reply is not waited for.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.text.chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
            return Err(Error::invalid("the message is empty", "give the text that the agent is to get"));
        }
        if self.text.len() > MAX_MESSAGE_BYTES {
            let hint = "write it to a file, and tell the agent that file's path";
            return Err(Error::invalid("the message is over the limit of 128 KiB", hint));
        }
        if self.text.contains('\0') {
            return Err(Error::invalid("the message holds a NUL byte, so it is not text", "save it as UTF-8"));
        }
        match &self.id {
            Some(id) if id.trim().is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) => {
                Err(Error::invalid("that cannot be a message's id", "use one line of 1 to 200 bytes"))
            }
            _ => Ok(()),
        }
    }
}

/// How far a message has got, by the agent's own records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "MessageDelivery"))]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delivery {
    /// The agent has it, and its turn has not come.
    Queued,
    /// The agent asks its user before it takes it.
    Held,
    /// It is in the conversation.
    Taken,
    /// Its turn has ended with a reply.
    Answered,
}

/// What became of a message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Told {
    /// The message's id, with which a later call goes on waiting.
    pub id: String,
    /// The agent's name.
    pub agent: String,
    /// How far it has got. Null if the agent does not have it, or does not show that it has.
    pub delivery: Option<Delivery>,
    /// The last words of the message's own turn, with credentials redacted.
    pub reply: Option<String>,
    /// The agent's state at the last look, if that looked at it.
    pub state: Option<State>,
    /// Whether the agent may yet act on it, or is doing so.
    pub may_still_run: bool,
    /// Why it got less far than was asked.
    pub setback: Option<Setback>,
}

/// Why a message was not queued or answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "MessageSetback"))]
#[non_exhaustive]
pub struct Setback {
    /// The cause and the remedy.
    pub error: Error,
    /// It waits on a person, and goes on once they have acted.
    pub is_blocked: bool,
}
