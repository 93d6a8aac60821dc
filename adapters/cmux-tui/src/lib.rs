//! The backend for cmux-tui, the multiplexer for Linux and macOS by the makers of cmux.
//!
//! It speaks `cmux.protocol/2` on the server's socket. Each call has a connection of its own,
//! so a server that restarted between two calls is simply reached again.

mod backend;
mod close;
mod connection;
mod create;
mod factory;
mod screen;
mod send;
mod server;
mod snapshot;
mod split;
mod stray;
mod terminal;

pub use factory::CmuxTuiFactory;

const NAME: &str = "cmux-tui";
