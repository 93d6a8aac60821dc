//! A running agent, whichever it is: what its own records say of it, and its channel for messages.
//!
//! Those records are other programs' private formats. We only read them, and one that is not understood gives
//! [`State::Unknown`].

mod activity;
mod channel;
pub(crate) mod files;
mod source;

pub use activity::{Activity, Reading, Sight, State};
pub use channel::{Address, Channel, Fate, Habits, Message, Opened, Turns};
pub use source::Live;
pub(crate) use source::Source;
