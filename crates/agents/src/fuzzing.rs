//! Ways in for the fuzz targets, to readers that otherwise take a running agent.

pub use crate::codex::fuzzing::{CodexRollout, codex_threads};
pub use crate::opencode::fuzzing::{opencode_activity, opencode_fate};
