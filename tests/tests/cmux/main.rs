//! The built command on the stand-in for the cmux macOS app.

#![allow(clippy::unwrap_used, clippy::panic)]

mod closing;
mod handover;
mod selection;

use handover_display_cmux_rig::{StandIn, TabState};
use handover_display_tests::{Ran, World, eventually};
use serde_json::json;

/// An app in its default access mode, which admits only its own tabs, and the user's shell in it.
fn start_app(world: &World, version: &str) -> Option<(StandIn, TabState)> {
    let app = StandIn::start(world, version)?;
    app.control("set", json!({ "access_mode": "cmuxOnly" }));
    let home = app.tabs().remove(0);
    Some((app, home))
}

/// Types a command into a tab's shell. `wrap` makes the typed line from one that runs the command.
fn type_into(world: &World, app: &StandIn, tab: &TabState, command: &str, wrap: impl Fn(&str) -> String) {
    let _ = std::fs::remove_file(world.path("project/job.code"));
    world.write("project/job.sh", format!("{command} >job.out 2>job.err\necho $? >job.code\n"));
    app.type_line(&tab.id, &wrap("sh job.sh"));
}

fn outcome(world: &World) -> Ran {
    let code = eventually("the command to end", || world.read("project/job.code").trim().parse().ok());
    Ran { code, stdout: world.read("project/job.out"), stderr: world.read("project/job.err") }
}

fn run_in(world: &World, app: &StandIn, tab: &TabState, command: &str) -> Ran {
    type_into(world, app, tab, command, str::to_owned);
    outcome(world)
}
