//! Reviews and rounds through the built command, on real tmux with `demo` and with stand-ins that a test moves.

#![allow(clippy::unwrap_used, clippy::panic)]

mod bad_input;
mod calls;
mod detached;
mod loops;
mod profiles;
mod scene;
mod setbacks;
mod without_rounds;
