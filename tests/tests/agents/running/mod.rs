//! `agents`, `tell` and `wait --agent` on real agents.

mod opencode;
mod stage;
