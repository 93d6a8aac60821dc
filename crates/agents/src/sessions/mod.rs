//! Finding sessions: by a name, as a project's [`list`], or as the [`Caller`]'s own.

mod caller;
mod listing;
mod named;
mod progress;
mod receivers;
mod reopening;
mod session;

pub use caller::{Caller, own_session_id};
pub use listing::{Listed, list};
pub use named::refusal;
pub use progress::Progress;
pub use session::Session;
