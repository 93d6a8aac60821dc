//! Starting receivers and following them until they answer. No other code opens a tab, types into one or
//! sends a message.

mod additions;
mod command;
mod coordinator;
mod delivery;
mod destination;
mod driving;
mod enrolling;
mod handshake;
mod here;
mod host;
mod named;
mod occupant;
mod progress;
mod reader;
mod session;
mod target;
mod watch;

pub(crate) use command::{environment_risk, plan_launch};
pub(crate) use coordinator::Coordinator;
pub(crate) use here::receive_here;
pub(crate) use host::Placement;
