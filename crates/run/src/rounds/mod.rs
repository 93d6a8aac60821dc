//! The work after READY: rounds of changes and their review.
//!
//! [`machine`] decides, from stored events and from what is seen. The other modules look, store and send.

mod driver;
mod halting;
mod journal;
mod letters;
mod machine;
mod member;
mod narrator;
mod plan;
mod standing;
mod step;
mod waiting;

pub(crate) use driver::{Driver, Manner, withdraw_message};
pub(crate) use halting::Halt;
pub(crate) use journal::Journal;
#[cfg(feature = "schema")]
pub(crate) use journal::JournalFile;
pub(crate) use plan::{check_cast, check_channels, has_channel};
pub(crate) use standing::{Standing, present_tree};
pub(crate) use waiting::wait_for_done;
