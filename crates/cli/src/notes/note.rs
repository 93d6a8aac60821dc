//! `note save`, `note resume` and `note session`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use handover_agents::sessions::Caller;
use handover_brief::note::{Mode, Note, Notebook, STATUSES, Saved, SessionRef};
use handover_display_core::{Error, Result, shell};
use handover_sys::text::printable_line;
use serde::Serialize;

use super::calling_agent;
use crate::app::App;
use crate::handover::brief_args::BriefArgs;
use crate::output::{self, Exit};

#[derive(Clone, Copy, ValueEnum)]
enum ModeWord {
    /// Write HANDOFF.md, and keep the one before it (also: out, 保存, 交接)
    #[value(aliases = ["out", "保存", "交接"])]
    Save,
    /// Read a note, and report how the repository has drifted (also: in, 接续, 恢复)
    #[value(aliases = ["in", "接续", "恢复"])]
    Resume,
    /// Write this session's own note, with the command that resumes it
    Session,
}

#[derive(Args)]
#[command(mut_arg("task", |task| task.required_unless_present(clap::builder::Resettable::Reset)))]
pub(crate) struct NoteArgs {
    /// Without one, it picks save or resume and says why
    #[arg(value_enum, ignore_case = true)]
    mode: Option<ModeWord>,
    #[command(flatten)]
    content: BriefArgs,
    #[command(flatten)]
    details: Details,
    /// The note's file, in place of the usual one
    #[arg(long, value_name = "F")]
    path: Option<PathBuf>,
    /// The directory of the work [default: this one]
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
}

// What a note has that a brief has not. As a doc comment, this would replace the verb's own help.
#[derive(Args)]
pub(crate) struct Details {
    /// Finished work, or a dead end, that must not be repeated (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) do_not_redo: Vec<String>,
    /// How the work stands [default: that of --brief, else in_progress]
    #[arg(long, value_parser = PossibleValuesParser::new(STATUSES))]
    pub(crate) status: Option<String>,
    /// The agent that is writing [default: the one that runs this]
    #[arg(long, value_name = "T")]
    pub(crate) tool: Option<String>,
    /// That agent's model
    #[arg(long, value_name = "M")]
    pub(crate) model: Option<String>,
}

impl Details {
    /// What is not given stays as it was read, but another agent does not take over the writer's model.
    pub(crate) fn add_to(self, mut note: Note, app: &App) -> Note {
        self.do_not_redo.iter().filter(|work| !work.trim().is_empty()).for_each(|work| note.do_not_redo(work));
        if let Some(tool) = self.writer(app).filter(|tool| *tool != note.tool) {
            (note.tool, note.model) = (tool, String::new());
        }
        (note.status, note.model) = (self.status.unwrap_or(note.status), self.model.unwrap_or(note.model));
        note
    }

    fn writer(&self, app: &App) -> Option<String> {
        self.tool.clone().or_else(|| calling_agent(app).map(Into::into))
    }
}

/// What `note --json` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NoteReport<T> {
    #[serde(flatten)]
    outcome: T,
    /// Why this mode, when none was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The command with which another agent reads a note that was just written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pick_up: Option<String>,
}

pub(super) fn run(args: NoteArgs, app: &App) -> Result<Exit> {
    let directory = args.cwd.as_ref().map_or_else(|| app.context.cwd().to_owned(), |cwd| app.context.cwd().join(cwd));
    let notebook = Notebook::open(&directory, app.context.vars())?.at(args.path.as_deref());
    let details = args.details;
    let has_content = !(args.content.is_empty() && details.do_not_redo.is_empty());
    let (mode, reason) = match args.mode {
        Some(ModeWord::Save) => (Mode::Save, None),
        Some(ModeWord::Resume) => (Mode::Resume, None),
        Some(ModeWord::Session) => (Mode::Session, None),
        None => notebook
            .choose_mode(&details.writer(app).unwrap_or_default(), has_content)
            .map(|(mode, why)| (mode, Some(why)))?,
    };
    let verb = if mode == Mode::Resume { "resume" } else { "save" };
    let why = reason.as_ref().map(|reason| format!("Mode: {verb}, because {reason}.\n")).unwrap_or_default();

    if mode == Mode::Resume {
        if has_content && reason.is_none() || !has_content && details.status.is_some() {
            let hint = "leave those flags out, or change a note with `note save --brief HANDOFF.md` and them";
            return Err(Error::invalid(
                "resuming saves nothing, so it takes no --status and no flag of the brief",
                hint,
            ));
        }
        // These two may name the reader, which is harmless.
        if !has_content && details.model.is_some() || reason.is_none() && details.tool.is_some() {
            output::warn("--tool and --model are recorded only when a note is saved");
        }
        let report = NoteReport { outcome: notebook.resume()?, reason, pick_up: None };
        return app.print(&report, || output::printable(format!("{why}{}", report.outcome).trim_end()));
    }

    let note = details.add_to(args.content.into_note(app, Some(&directory))?, app);
    let report = NoteReport { reason, ..save_note(app, &notebook, &directory, mode, &note)? };
    let (saved, (pick_up, hand_over)) = (&report.outcome, commands_for(&report.outcome));
    let (pick_up, hand_over) = (printable_line(&pick_up), printable_line(&hand_over));
    let text = format!("{why}{saved}In the other agent, run: {pick_up}\nOr start one on it now: {hand_over}");
    app.print(&report, || output::printable(&text))
}

/// Writes the shared note or, in [`Mode::Session`], this session's own.
pub(crate) fn save_note(
    app: &App,
    notebook: &Notebook,
    directory: &Path,
    mode: Mode,
    note: &Note,
) -> Result<NoteReport<Saved>> {
    let saved = match mode {
        Mode::Session => notebook.save_session(note, &this_session(app, directory)),
        _ => notebook.save(note),
    };
    let saved = saved?;
    if saved.redacted {
        output::warn("credentials were redacted from the note, because git may take it");
    }
    if let Some(file) = &saved.quotes_file {
        let file = printable_line(&file.to_string_lossy());
        output::note(&format!("Tool output is left out of the note, because git may take it. It is in {file}"));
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
        (caller.harness.is_some() && caller.transcript.is_none())
            .then(|| "this session's transcript was not found".into())
    };
    (session.id, session.transcript, session.resume) =
        (caller.id.unwrap_or_default(), caller.transcript, caller.resume);
    session
}

/// The commands that resume a note, and that make a handover of it.
fn commands_for(saved: &Saved) -> (String, String) {
    let path = shell::quote(&saved.path.to_string_lossy());
    let other = if saved.tool == "codex" { "claude" } else { "codex" };
    (
        format!("handover-display note resume --path {path}"),
        format!("handover-display start --brief {path} --target {other}"),
    )
}
