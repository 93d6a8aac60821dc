//! Starting receivers and following them until they answer. No other code opens a tab or types into one.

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
mod members;
mod models;
mod named;
mod occupant;
mod progress;
mod reader;
mod rounds;
mod session;
mod target;
mod watch;

pub(crate) use command::{environment_risk, plan_launch};
pub(crate) use coordinator::Coordinator;
pub(crate) use here::receive_here;
pub(crate) use host::Placement;
pub(crate) use members::check_members;
pub(crate) use models::{check_models, session_is_open};
pub(crate) use rounds::running_board;
