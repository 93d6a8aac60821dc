//! Saving and resuming notes.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::sessions::Caller;
use handover_brief::note::{Mode, Notebook, Resumed, STATUSES, Saved, SessionRef};
use handover_display_core::{Error, Result, shell};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief::BriefArgs;
use super::{App, Notice};

/// Where a note is, if not in the usual file of the caller's directory.
#[derive(Default)]
pub(crate) struct Place {
    pub(crate) cwd: Option<PathBuf>,
    pub(crate) path: Option<PathBuf>,
}

impl Place {
    fn directory(&self, app: &App) -> PathBuf {
        self.cwd.iter().fold(app.context.cwd().to_owned(), |here, cwd| here.join(cwd))
    }

    fn open<'a>(&self, app: &'a App) -> Result<Notebook<'a>> {
        Ok(Notebook::open(&self.directory(app), app.context.vars())?.at(self.path.as_deref()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Save {
    #[serde(flatten)]
    pub(crate) content: BriefArgs,
    /// Finished work, and dead ends, that must not be repeated
    #[serde(default)]
    pub(crate) do_not_redo: Vec<String>,
    /// How the work stands. Default: that of `brief`, else the first of these
    #[schemars(extend("enum" = STATUSES))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) status: String,
    /// Write this session's own note, with the command that resumes it, in place of HANDOFF.md
    #[serde(default)]
    pub(crate) session: bool,
    /// The agent that is writing. Default: the client, if it is known
    pub(crate) tool: Option<String>,
    /// That agent's model
    pub(crate) model: Option<String>,
    /// A tool has none: clients run it unasked, and outside their sandbox.
    #[serde(skip)]
    pub(crate) place: Place,
}

/// What `note --json` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NoteReport<T> {
    #[serde(flatten)]
    pub(crate) outcome: T,
    /// Why this mode, when none was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    /// The command with which another agent reads a note that was just written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pick_up: Option<String>,
}

impl Save {
    pub(crate) fn has_content(&self) -> bool {
        !(self.content.is_empty() && self.do_not_redo.is_empty())
    }

    fn writer(&self, app: &App) -> Option<String> {
        self.tool.clone().or_else(|| app.calling_agent().map(Into::into))
    }
}

/// Whether a caller who named no mode wants to save or to resume, and why.
pub(crate) fn choose_mode(app: &App, save: &Save) -> Result<(Mode, String)> {
    save.place.open(app)?.choose_mode(&save.writer(app).unwrap_or_default(), save.has_content())
}

pub(crate) fn resume(app: &App, place: &Place) -> Result<Resumed> {
    place.open(app)?.resume()
}

/// What is not given stays as it was read, but another agent does not take over the writer's model.
pub(crate) fn save(app: &App, save: Save) -> Result<NoteReport<Saved>> {
    if !save.status.is_empty() && !STATUSES.contains(&save.status.as_str()) {
        let hint = format!("use one of: {}", STATUSES.join(", "));
        return Err(Error::invalid(format!("{:.80?} is not a status", save.status), hint));
    }
    let (notebook, directory, writer) = (save.place.open(app)?, save.place.directory(app), save.writer(app));
    let mut note = save.content.into_note(app, Some(&directory))?;
    save.do_not_redo.iter().filter(|work| !work.trim().is_empty()).for_each(|work| note.do_not_redo(work));
    if let Some(tool) = writer.filter(|tool| *tool != note.tool) {
        (note.tool, note.model) = (tool, String::new());
    }
    note.status = if save.status.is_empty() { note.status } else { save.status };
    note.model = save.model.unwrap_or(note.model);

    let saved =
        if save.session { notebook.save_session(&note, &this_session(app, &directory)) } else { notebook.save(&note) }?;
    if saved.redacted {
        app.tell(Notice::Warning("credentials were redacted from the note, because git may take it".into()));
    }
    if let Some(file) = saved.quotes_file.as_deref().map(Path::display) {
        app.tell(Notice::Note(format!(
            "Tool output is left out of the note, because git may take it. It is in {file}"
        )));
    }
    Ok(NoteReport { pick_up: Some(commands_for(&saved).0), outcome: saved, reason: None })
}

fn this_session(app: &App, directory: &Path) -> SessionRef {
    let caller = Caller::detect(app.context.vars(), directory);
    let mut session = SessionRef::default();
    session.caution = if caller.took_newest {
        Some("no variable names this session, so the agent's newest and only recent one was taken".into())
    } else if !caller.candidates.is_empty() {
        let ids: Vec<_> = caller.candidates.iter().map(|session| session.id.as_str()).collect();
        Some(format!("no variable names this session, which may be any of: {}", ids.join(", ")))
    } else {
        (caller.agent.is_some() && caller.transcript.is_none())
            .then(|| "this session's transcript was not found".into())
    };
    (session.id, session.transcript, session.resume) =
        (caller.id.unwrap_or_default(), caller.transcript, caller.resume);
    session
}

/// The commands that resume a note, and that make a handover of it.
pub(crate) fn commands_for(saved: &Saved) -> (String, String) {
    let path = shell::quote(&saved.path.to_string_lossy());
    let other = Kind::other_than(&saved.tool).target();
    (
        format!("handover-display note resume --path {path}"),
        format!("handover-display start --brief {path} --target {other}"),
    )
}
