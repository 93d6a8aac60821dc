//! Messages to an agent. Each is recorded before it is sent, and is sent once.

mod call;
mod following;
mod in_flight;
mod message;
mod progress;
mod recipient;
mod record;
mod sending;
mod tracker;
mod withdrawing;

pub(crate) use in_flight::{InFlight, Pending};
pub use message::{Delivery, MAX_MESSAGE_BYTES, Message, Setback, Told};
pub(crate) use recipient::Recipient;
pub(crate) use record::{prune, recipient_of};
pub(crate) use sending::tell;
pub use tracker::Tracker;
pub(crate) use withdrawing::withdraw;
