//! `agents`, `tell` and `wait --agent` on real agents.

mod claude;
mod codex;
mod messages;
mod opencode;
mod stage;
