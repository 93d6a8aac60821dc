//! `note save`, `note resume` and `note session`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use handover_brief::note::{Mode, STATUSES};
use handover_display_core::{Error, Result};
use handover_sys::text::printable_line;

use crate::ops::brief::BriefArgs;
use crate::ops::notes::{self, NoteReport, Place, Save, commands_for};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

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
    /// How the work stands [default: that of --brief, else in_progress]
    #[arg(long, value_parser = PossibleValuesParser::new(STATUSES))]
    status: Option<String>,
    /// The agent that is writing [default: the one that runs this]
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

pub(super) fn run(args: NoteArgs, console: &Console) -> Result<Exit> {
    let NoteArgs { mode, content, do_not_redo, status, tool, model, path, cwd } = args;
    let (status, session) = (status.unwrap_or_default(), matches!(mode, Some(ModeWord::Session)));
    let save = Save { content, do_not_redo, status, session, tool, model, place: Place { cwd, path } };
    let (app, has_content) = (&console.app, save.has_content());
    let (mode, reason) = match mode {
        Some(ModeWord::Save | ModeWord::Session) => (Mode::Save, None),
        Some(ModeWord::Resume) => (Mode::Resume, None),
        None => notes::choose_mode(app, &save).map(|(mode, why)| (mode, Some(why)))?,
    };
    let verb = if mode == Mode::Resume { "resume" } else { "save" };
    let why = reason.as_ref().map(|reason| format!("Mode: {verb}, because {reason}.\n")).unwrap_or_default();

    if mode == Mode::Resume {
        if has_content && reason.is_none() || !has_content && !save.status.is_empty() {
            let hint = "leave those flags out, or change a note with `note save --brief HANDOFF.md` and them";
            return Err(Error::invalid(
                "resuming saves nothing, so it takes no --status and no flag of the brief",
                hint,
            ));
        }
        // These two may name the reader, which is harmless.
        if !has_content && save.model.is_some() || reason.is_none() && save.tool.is_some() {
            output::warn("--tool and --model are recorded only when a note is saved");
        }
        let report = NoteReport { outcome: notes::resume(app, &save.place)?, reason, pick_up: None };
        return console.print(&report, || output::printable(format!("{why}{}", report.outcome).trim_end()));
    }

    let report = NoteReport { reason, ..notes::save(app, save)? };
    let (saved, (pick_up, hand_over)) = (&report.outcome, commands_for(&report.outcome));
    let (pick_up, hand_over) = (printable_line(&pick_up), printable_line(&hand_over));
    let text = format!("{why}{saved}In the other agent, run: {pick_up}\nOr start one on it now: {hand_over}");
    console.print(&report, || output::printable(&text))
}
