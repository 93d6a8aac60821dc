//! `note save`, `note resume` and `note session`.

use clap::{Args, ValueEnum};
use handover_brief::note::Mode;
use handover_display_core::{Error, Result};
use handover_sys::text::printable_line;

use crate::ops::notes::{self, NoteReport, Save, commands_for};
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
    save: Save,
}

pub(super) fn run(NoteArgs { mode, mut save }: NoteArgs, console: &Console) -> Result<Exit> {
    save.session = matches!(mode, Some(ModeWord::Session));
    let (app, has_content) = (&console.app, save.has_content());
    let (mode, reason) = match mode {
        Some(ModeWord::Save | ModeWord::Session) => (Mode::Save, None),
        Some(ModeWord::Resume) => (Mode::Resume, None),
        None => notes::choose_mode(app, &save).map(|(mode, why)| (mode, Some(why)))?,
    };
    let verb = if mode == Mode::Resume { "resume" } else { "save" };
    let why = reason.as_ref().map(|reason| format!("Mode: {verb}, because {reason}.\n")).unwrap_or_default();

    if mode == Mode::Resume {
        if has_content && reason.is_none() || !has_content && save.status.is_some() {
            let hint = "leave those flags out, or change a note with `note save --brief HANDOFF.md` and them";
            let message = "resuming saves nothing, so it takes no --status and no flag of the brief";
            return Err(Error::invalid(message, hint));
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
