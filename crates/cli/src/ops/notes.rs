//! Saving and resuming notes.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use handover_agents::Kind;
use handover_agents::sessions::Caller;
use handover_brief::note::{Mode, Notebook, Resumed, STATUSES, Saved, SessionRef};
use handover_display_core::{Error, Result, shell};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief::BriefArgs;
use super::{App, Notice};

#[derive(Args, Default, Deserialize, JsonSchema)]
pub(crate) struct Place {
    /// The note's file, in place of the usual one
    #[arg(long, value_name = "F")]
    path: Option<PathBuf>,
    /// The directory of the work [default: this one]
    #[arg(long, value_name = "D")]
    #[serde(skip)]
    cwd: Option<PathBuf>,
}

impl Place {
    fn directory(&self, app: &App) -> PathBuf {
        app.directory(self.cwd.as_deref())
    }

    fn open<'a>(&self, app: &'a App) -> Result<Notebook<'a>> {
        Ok(Notebook::open(&self.directory(app), app.context.vars())?.at(self.path.as_deref()))
    }
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Save {
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) content: BriefArgs,
    /// Finished work, or a dead end, that must not be repeated (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    do_not_redo: Vec<String>,
    /// How the work stands [default: that of the brief that it starts from, else in_progress]
    #[arg(long, value_parser = PossibleValuesParser::new(STATUSES))]
    #[schemars(with = "String", extend("enum" = STATUSES))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<String>,
    /// Write this session's own note, with the command that resumes it, in place of HANDOFF.md
    #[arg(skip)]
    pub(crate) session: bool,
    /// The agent that is writing [default: the one that runs this]
    #[arg(long, value_name = "T")]
    pub(crate) tool: Option<String>,
    /// That agent's model
    #[arg(long, value_name = "M")]
    pub(crate) model: Option<String>,
    // A tool has none: clients run it unasked, and outside their sandbox.
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) place: Place,
}

/// What `note --json` prints.
#[derive(Serialize, JsonSchema)]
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
    if let Some(status) = save.status.as_ref().filter(|status| !STATUSES.contains(&status.as_str())) {
        let hint = format!("use one of: {}", STATUSES.join(", "));
        return Err(Error::invalid(format!("{status:.80?} is not a status"), hint));
    }
    let (notebook, directory, writer) = (save.place.open(app)?, save.place.directory(app), save.writer(app));
    let mut note = save.content.into_note(app, Some(&directory))?;
    save.do_not_redo.iter().filter(|work| !work.trim().is_empty()).for_each(|work| note.do_not_redo(work));
    if let Some(tool) = writer.filter(|tool| *tool != note.tool) {
        (note.tool, note.model) = (tool, String::new());
    }
    note.status = save.status.unwrap_or(note.status);
    note.model = save.model.unwrap_or(note.model);

    let saved =
        if save.session { notebook.save_session(&note, &this_session(app, &directory)) } else { notebook.save(&note) }?;
    if saved.redacted {
        app.tell(Notice::Warning("credentials were redacted from the note, because git may take it".into()));
    }
    if let Some(file) = saved.quotes_file.as_deref().map(Path::display) {
        let text = format!("Tool output is left out of the note, because git may take it. It is in {file}");
        app.tell(Notice::Note(text));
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
    let resume = format!("handover-display note resume --path {path}");
    (resume, format!("handover-display start --brief {path} --target {other}"))
}
