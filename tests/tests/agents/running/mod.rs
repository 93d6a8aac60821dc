//! `agents`, `tell` and `wait --agent` on real agents.

mod codex;
mod messages;
mod opencode;
mod stage;
