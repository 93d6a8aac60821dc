//! The built command on the real cmux-tui.

#![allow(clippy::unwrap_used, clippy::panic)]

mod closing;
mod handover;
