//! The tab that a run was handed over from: which it is, who is in it, and closing it. No other code closes a tab that
//! we did not open.

mod closing;
mod identify;
mod limited;
mod line;
mod occupant;

pub(crate) use closing::{Closing, close};
pub(crate) use identify::{describe, identify};
pub(crate) use limited::{hold_if_limited, limit_of, settle_limited, tell_limited};
pub(crate) use line::close_command;
pub(crate) use occupant::holds_other_session;
