//! `note save`, `note resume` and `note session`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use handover_agents::sessions::Caller;
use handover_brief::note::{Mode, Note, Notebook, STATUSES, Saved, SessionRef};
use handover_display_core::{Result, shell};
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
    /// Finished work, or a dead end, that must not be repeated (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    do_not_redo: Vec<String>,
    /// How the work stands
    #[arg(long, default_value = STATUSES[0], value_parser = PossibleValuesParser::new(STATUSES))]
    status: String,
    /// The agent that is writing or reading [default: the one that runs this]
    #[arg(long, value_name = "T")]
    tool: Option<String>,
    /// That agent's model
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The note's file, in place of the usual one
    #[arg(long, value_name = "F")]
    path: Option<PathBuf>,
    /// The directory of the work [default: this one]
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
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
    let tool = || args.tool.clone().or_else(|| calling_agent(app).map(Into::into)).unwrap_or_default();
    let has_content = !(args.content.is_empty() && args.do_not_redo.is_empty());
    let (mode, reason) = match args.mode {
        Some(ModeWord::Save) => (Mode::Save, None),
        Some(ModeWord::Resume) => (Mode::Resume, None),
        Some(ModeWord::Session) => (Mode::Session, None),
        None => notebook.choose_mode(&tool(), has_content).map(|(mode, why)| (mode, Some(why)))?,
    };
    let verb = if mode == Mode::Resume { "resume" } else { "save" };
    let why = reason.as_ref().map(|reason| format!("Mode: {verb}, because {reason}.\n")).unwrap_or_default();

    if mode == Mode::Resume {
        if has_content && reason.is_none() {
            output::warn("resuming saves nothing, so the flags of the brief were not used");
        }
        let report = NoteReport { outcome: notebook.resume()?, reason, pick_up: None };
        return app.print(&report, || output::printable(format!("{why}{}", report.outcome).trim_end()));
    }

    let tool = tool();
    let mut note = Note::new(args.content.into_brief(app, Some(&directory), false)?.brief);
    args.do_not_redo.iter().for_each(|work| note.do_not_redo(work));
    (note.tool, note.model, note.status) = (tool, args.model.unwrap_or_default(), args.status);
    let report = NoteReport { reason, ..save_note(app, &notebook, &directory, mode, &note)? };
    let (saved, (pick_up, hand_over)) = (&report.outcome, commands_for(&report.outcome));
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
    Ok(NoteReport { pick_up: Some(commands_for(&saved).0), outcome: saved, reason: None })
}

fn this_session(app: &App, directory: &Path) -> SessionRef {
    let caller = Caller::detect(app.context.vars(), directory);
    let mut session = SessionRef::default();
    session.caution = if caller.took_newest {
        Some("no variable names this session, so the project's newest was taken; check that it is this one".into())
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
