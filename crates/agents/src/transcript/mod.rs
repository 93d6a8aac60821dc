//! Reading any agent's sessions as one stream of [`Event`]s.

pub(crate) mod branch;
mod event;
mod json_lines;
mod lines;
pub(crate) mod records;
pub(crate) mod store;

pub(crate) use event::{Event, Sink, Step};
pub(crate) use json_lines::{Header, JsonLines};
pub(crate) use lines::Lines;
pub use store::Recorded;
pub(crate) use store::Transcripts;
