//! `agents`, `tell` and `wait --agent` on real agents.

mod claude;
mod codex;
mod opencode;
mod stage;
