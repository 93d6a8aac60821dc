//! The tools that save and resume notes.

use std::path::PathBuf;

use handover_brief::note::{Mode, Note, Notebook, STATUSES};
use handover_display_core::{Error, Result};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply};
use crate::app::App;
use crate::handover::brief_args::BriefArgs;
use crate::notes::{calling_agent, save_note};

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
    /// How the work stands. Default: the first of these
    #[schemars(with = "String", extend("enum" = STATUSES))]
    #[serde(default = "first_status")]
    status: String,
    /// Write this session's own note, with the command that resumes it, in place of HANDOFF.md
    #[serde(default)]
    session: bool,
    /// The agent that is writing. Default: the client, if it is known
    tool: Option<String>,
    /// That agent's model
    #[serde(default)]
    model: String,
}

fn first_status() -> String {
    STATUSES[0].to_owned()
}

fn notebook(app: &App) -> Result<Notebook<'_>> {
    Notebook::open(app.context.cwd(), app.context.vars())
}

async fn save(call: Call, input: Save) -> Result<CallToolResult> {
    input.content.check_sources()?;
    if !STATUSES.contains(&input.status.as_str()) {
        let hint = format!("use one of: {}", STATUSES.join(", "));
        return Err(Error::invalid(format!("{:.80?} is not a status", input.status), hint));
    }
    call.blocking(move |app| {
        let mut note = Note::new(input.content.into_brief(app, None, false)?.brief);
        input.do_not_redo.iter().for_each(|work| note.do_not_redo(work));
        note.tool = input.tool.or_else(|| calling_agent(app).map(Into::into)).unwrap_or_default();
        (note.model, note.status) = (input.model, input.status);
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
