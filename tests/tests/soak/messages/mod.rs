//! Messages to two `demo`s, from several callers at once that are killed and repeat their calls.

mod conversation;
mod evidence;
mod plan;

pub(crate) use conversation::Conversation;
pub(crate) use plan::{Caller, ConversationPlan, MessagePlan};
