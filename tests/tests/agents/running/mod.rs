//! `agents`, `tell` and `wait --agent` on real agents.

mod codex;
mod opencode;
mod stage;
