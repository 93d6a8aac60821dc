//! What lives in an agent's own settings: the skills, the hooks and the status line, and their installation.

pub mod hooks;
pub mod install;

/// The JSON Schemas of what this crate stores.
pub const SCHEMAS: handover_sys::Schemas = handover_sys::schemas![
    "stored/context-cache" => hooks::statusline::ContextFile,
    "stored/rate-limits-cache" => hooks::statusline::RateLimitsFile,
];
