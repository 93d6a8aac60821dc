//! `agents`, `tell` and `wait --agent` on real agents.

mod claude;
mod opencode;
mod stage;
