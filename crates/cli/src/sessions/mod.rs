//! The verbs for sessions.

use clap::Subcommand;
use handover_display_core::Result;

use crate::app::App;
use crate::output::Exit;

#[derive(Subcommand)]
pub(crate) enum Verb {}

pub(crate) fn run(verb: Verb, _app: &App) -> Result<Exit> {
    match verb {}
}
