//! Finding sessions: by id, as a project's newest, or as the [`Caller`]'s own.

mod caller;
mod last;
mod session;

pub use caller::{Caller, own_session_id};
pub use session::Session;
