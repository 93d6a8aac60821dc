//! The verbs for notes.

mod ledger;
pub(crate) mod note;

use clap::Subcommand;
use handover_agents::sessions::{Caller, Harness};
use handover_display_core::Result;
pub(crate) use ledger::speaker;
pub(crate) use note::{Details, save_note};

use crate::app::App;
use crate::output::Exit;

// Parsed once, so the size of the largest verb costs nothing.
#[allow(clippy::large_enum_variant)]
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Save or resume HANDOFF.md, or write this session's own note; launches nothing
    #[command(
        after_help = "Examples:\n  handover-display note save --task \"Fix the importer\" --remaining \"Add a test for empty files\"\n  handover-display note resume"
    )]
    Note(note::NoteArgs),
    /// Send a note to another agent, list what is open, or give a verdict
    #[command(
        override_usage = "handover-display ledger send --to <AGENT> [OPTIONS] <TEXT>...\n       handover-display ledger list [--open] [OPTIONS]\n       handover-display ledger feedback <ID> --verdict <VERDICT> [OPTIONS]",
        after_help = "Examples:\n  handover-display ledger send --to codex --action review \"Check the importer\"\n  handover-display ledger list --open\n  handover-display ledger feedback ID --verdict approve"
    )]
    Ledger(ledger::LedgerArgs),
}

pub(crate) fn run(verb: Verb, app: &App) -> Result<Exit> {
    match verb {
        Verb::Note(args) => note::run(args, app),
        Verb::Ledger(args) => ledger::run(args, app),
    }
}

/// The agent that runs this command. Variables alone would mistake a nested agent for the outer one.
pub(crate) fn calling_agent(app: &App) -> Option<&'static str> {
    Caller::detect(app.context.vars(), app.context.cwd()).harness.map(Harness::name)
}
