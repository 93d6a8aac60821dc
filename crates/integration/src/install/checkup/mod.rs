//! Checking what `install` added to an agent's settings. It only reads.

mod commands;
mod place;
mod skill_files;

use std::path::PathBuf;

use handover_agents::Kind;
use handover_sys::Vars;
use handover_sys::checkup::{Check, Outcome};

use self::commands::Commands;
use self::place::Place;
use super::draft::{Draft, RECORD_FILE};
use super::hooks::Helpers;
use super::target::NAME;

/// The checks of an agent's skills, hooks, status line and MCP server.
///
/// Unless the agent `is_installed`, only what is wrong with our own additions is reported.
pub fn check_settings(agent: Kind, vars: &Vars, is_installed: bool) -> Vec<Check> {
    let (Some(settings), Some(home)) = (agent.settings(), agent.home(vars)) else { return Vec::new() };
    let mut draft = Draft::default();
    let record = draft.enter(home.clone()).err().map(|_| {
        let hint = format!("remove that file, and run `{NAME} install {}`", agent.target());
        let detail = format!("{} cannot be read, so `install` refuses", home.join(RECORD_FILE).display());
        Check::failed(format!("{}.install", agent.target()), detail, hint)
    });
    let has_plugin = (settings.has_plugin)(&home, NAME);
    let place = Place { agent, settings, home, vars, has_plugin };
    let commands = Commands { place: &place, helpers: Helpers(draft.helpers(NAME)), draft: &draft };
    let mut checks: Vec<_> = record.into_iter().chain(plugin(&place)).collect();
    checks.extend(skill_files::check(&place, is_installed));
    checks.extend(commands.check());
    checks.retain(|check| is_installed || check.outcome != Outcome::Ok);
    checks
}

/// The path by which the agent's installed skills call this program.
pub fn program_in_skills(agent: Kind, vars: &Vars) -> Option<PathBuf> {
    skill_files::program(&agent.home(vars)?)
}

/// The plugin holds no program, and its hooks are silent without one.
fn plugin(place: &Place<'_>) -> Option<Check> {
    let (detail, hint) = (format!("the plugin calls {NAME}, which is not on PATH"), "put its folder on PATH");
    (place.has_plugin && place.is_gone(NAME)).then(|| Check::failed(place.name("plugin"), detail, hint))
}
