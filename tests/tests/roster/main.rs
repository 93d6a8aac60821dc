//! `agents`, `tell` and `wait --agent` on `demo` receivers, in real tmux. `agents/running` has the real agents.

#![allow(clippy::unwrap_used, clippy::panic)]

mod limits;
mod listing;
mod messages;
mod scene;
mod watching;
