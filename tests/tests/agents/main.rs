//! Handovers between real coding agents, in real tmux, with a loopback server as their model.

#![allow(clippy::unwrap_used, clippy::panic)]

mod accounts;
mod back;
mod chain;
mod dialogs;
mod limits;
mod model;
mod receivers;
mod reviews;
mod running;
mod scene;
mod setbacks;
mod shells;
mod sources;
mod splits;
mod windows;
