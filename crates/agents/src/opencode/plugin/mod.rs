//! Our plugin for opencode's terminal interface, through which we reach that opencode's own server.
//!
//! `--port` would reach the server too. But the server does not know which session the tab shows, and with a port the
//! interface sends its own calls, password included, to the user's `HTTP_PROXY`.

mod equipment;
mod link;
mod sockets;

pub(super) use equipment::{equipment, require_room};
pub(super) use link::{Link, Request, Sending};
pub(super) use sockets::folder_of as socket_folder;
