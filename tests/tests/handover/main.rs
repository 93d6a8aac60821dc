//! Handovers through the built command, on real tmux with scripted receivers.

#![allow(clippy::unwrap_used, clippy::panic)]

mod closing;
