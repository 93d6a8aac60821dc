//! Real agents that run out of quota, and `agents --watch --on-limit`.

mod quota;
mod resets;
mod setbacks;
mod watcher;
