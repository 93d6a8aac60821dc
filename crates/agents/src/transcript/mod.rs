//! Reading any agent's sessions as one stream of [`Event`]s.

pub(crate) mod branch;
mod compressed;
mod event;
mod json_lines;
mod lines;
pub(crate) mod records;
mod shortener;
pub(crate) mod store;
pub(crate) mod wording;

pub(crate) use event::{Ending, Event, Sink, Step, TYPED};
pub(crate) use json_lines::{Header, JsonLines, plain_name, stem, unreadable};
pub(crate) use lines::Lines;
pub use store::Recorded;
pub(crate) use store::Transcripts;
