//! The tools that save and resume notes.

use std::path::PathBuf;

use handover_display_core::Result;
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply};
use crate::ops::notes::{self, Place, Save};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "save_note",
            Effect::Records,
            "Write HANDOFF.md, so that another agent or a later session can pick the work up. The note before it is \
             kept. Give `task`, `brief` or `from_session`. It launches nothing.",
            save,
        ),
        Tool::new(
            "resume_note",
            Effect::Reads,
            "Read the project's handoff note: its goal, its next steps, and how the repository has drifted since.",
            resume,
        ),
    ]
}

async fn save(call: Call, input: Save) -> Result<CallToolResult> {
    input.content.check_sources()?;
    call.blocking(move |app| reply(&notes::save(app, input)?, true)).await
}

#[derive(Deserialize, JsonSchema)]
struct Resume {
    /// The note's file, in place of the usual one
    path: Option<PathBuf>,
}

async fn resume(call: Call, input: Resume) -> Result<CallToolResult> {
    call.blocking(move |app| reply(&notes::resume(app, &Place { cwd: None, path: input.path })?, true)).await
}
