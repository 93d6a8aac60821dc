//! The tools that save and resume notes.

use handover_display_core::Result;
use rmcp::model::CallToolResult;

use super::tool::{reply, tools};
use crate::ops::App;
use crate::ops::notes::{self, Save};

tools! {
    /// Write HANDOFF.md, so that another agent or a later session can pick the work up. The note before it is kept.
    /// Give `task`, `brief` or `from_session`. It launches nothing.
    save_note: Records => save;
    /// Read the project's handoff note: its goal, its next steps, and how the repository has drifted since.
    resume_note: Reads => async |app, place| app.blocking(move |app| reply(&notes::resume(app, &place)?, true)).await;
}

async fn save(app: &App, input: Save) -> Result<CallToolResult> {
    input.content.check_sources()?;
    app.blocking(move |app| reply(&notes::save(app, input)?, true)).await
}
