//! The verbs for notes.

mod ledger;
mod note;

use clap::{Command, Subcommand};
use handover_display_core::Result;

use super::console::Console;
use super::output::{Exit, example};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Save or resume HANDOFF.md, or write this session's own note; launches nothing
    #[command(
        after_help = example(&["note save --task \"Fix the importer\" --remaining \"Add a test for empty files\"", "note resume"])
    )]
    Note(note::NoteArgs),
    /// Send a note to another agent, list what is open, or give a verdict
    #[command(
        override_usage = "handover-display ledger send --to <AGENT> [OPTIONS] <TEXT>...\n       handover-display ledger list [--open] [OPTIONS]\n       handover-display ledger feedback <ID> --verdict <VERDICT> [OPTIONS]",
        after_help = example(&["ledger send --to codex --action review \"Check the importer\"", "ledger list --open", "ledger feedback ID --verdict approve"])
    )]
    Ledger(ledger::LedgerArgs),
}

/// `whole` gives the definition of the command line, for a help that clap leaves to us.
pub(super) fn run(verb: Verb, console: &Console, whole: fn() -> Command) -> Result<Exit> {
    match verb {
        Verb::Note(args) => note::run(args, console),
        Verb::Ledger(args) => ledger::run(args, console, whole),
    }
}
