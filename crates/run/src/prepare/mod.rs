//! From a request to a run directory. Hosts are only asked here, and nothing is launched.

mod base;
mod draft;
mod repeat;
mod unlaunched;

pub(crate) use draft::{Draft, Verb};
pub(crate) use repeat::{lock_pointer, point, pointed_at};
pub use unlaunched::{Initialised, Plan};
