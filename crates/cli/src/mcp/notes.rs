//! The tools that save and resume notes.

use std::path::PathBuf;

use handover_brief::note::{Mode, Notebook, STATUSES};
use handover_display_core::{Error, Result};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply};
use crate::app::App;
use crate::handover::brief_args::BriefArgs;
use crate::notes::{Details, save_note};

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

// There is no path: clients run this tool unasked, and outside their sandbox.
#[derive(Deserialize, JsonSchema)]
struct Save {
    #[serde(flatten)]
    content: BriefArgs,
    /// Finished work, and dead ends, that must not be repeated
    #[serde(default)]
    do_not_redo: Vec<String>,
    /// How the work stands. Default: that of `brief`, else the first of these
    #[schemars(extend("enum" = STATUSES))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    status: String,
    /// Write this session's own note, with the command that resumes it, in place of HANDOFF.md
    #[serde(default)]
    session: bool,
    /// The agent that is writing. Default: the client, if it is known
    tool: Option<String>,
    /// That agent's model
    model: Option<String>,
}

fn notebook(app: &App) -> Result<Notebook<'_>> {
    Notebook::open(app.context.cwd(), app.context.vars())
}

async fn save(call: Call, input: Save) -> Result<CallToolResult> {
    input.content.check_sources()?;
    let status = Some(input.status).filter(|status| !status.is_empty());
    if let Some(status) = status.as_deref().filter(|status| !STATUSES.contains(status)) {
        let hint = format!("use one of: {}", STATUSES.join(", "));
        return Err(Error::invalid(format!("{status:.80?} is not a status"), hint));
    }
    call.blocking(move |app| {
        let details = Details { do_not_redo: input.do_not_redo, status, tool: input.tool, model: input.model };
        let note = details.add_to(input.content.into_note(app, None)?, app);
        let mode = if input.session { Mode::Session } else { Mode::Save };
        reply(&save_note(app, &notebook(app)?, app.context.cwd(), mode, &note)?, true)
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct Resume {
    /// The note's file, in place of the usual one
    path: Option<PathBuf>,
}

async fn resume(call: Call, input: Resume) -> Result<CallToolResult> {
    call.blocking(move |app| reply(&notebook(app)?.at(input.path.as_deref()).resume()?, true)).await
}
