//! Checking each installed agent and the caller's sandbox. No file of the user's changes.

mod asking;
mod program;

use std::path::Path;

use futures_util::future::join_all;
use handover_sys::Vars;
use handover_sys::checkup::{Check, Outcome};

use self::program::Installed;
use crate::Kind;
use crate::launch::Config;
use crate::running::is_walled_in;

/// The programs of the built-in profiles that this release was tested with, and their versions.
pub fn tested_versions() -> impl Iterator<Item = (&'static str, &'static str)> {
    Kind::all().flat_map(|kind| kind.about().tested).copied()
}

/// Whether a program of `agent` is found. It is not run.
pub fn is_installed(agent: Kind, config: &Config, vars: &Vars) -> bool {
    Installed::all(agent, config, vars).next().is_some()
}

/// The version of each of an agent's programs, its records and its channel. There are none for one that is not
/// installed. `helper` is this program.
pub async fn check_agent(agent: Kind, config: &Config, vars: &Vars, helper: &Path) -> Vec<Check> {
    let programs: Vec<_> = Installed::all(agent, config, vars).collect();
    let Some(first) = programs.first() else { return Vec::new() };
    let own = Some(first).filter(|program| program.name == agent.target());
    let help = async { own.filter(|_| agent.0.is_judged_by_help())?.says("--help", vars).await };
    let own_vars = vars.clone();
    let records = tokio::task::spawn_blocking(move || records(agent, &own_vars));
    let (versions, help) = tokio::join!(join_all(programs.iter().map(|program| program.version(vars))), help);
    let version = versions.first().filter(|_| own.is_some()).and_then(|(version, _)| version.as_ref());
    let name = format!("{}.channel", agent.target());
    let channel = match agent.0.channel(version, help.as_deref(), vars) {
        Ok(detail) => Check::ok(name, detail),
        Err(error) => Check::of_error(name, Outcome::Warning, &error),
    };
    let mut checks: Vec<_> = versions.into_iter().map(|(_, check)| check).collect();
    checks.extend(records.await.ok().flatten().into_iter().chain([channel]).chain(agent.0.own_checks(vars, helper)));
    checks
}

/// The check `sandbox`: whether an agent's sandbox holds the caller.
pub fn check_sandbox(vars: &Vars) -> Check {
    // The variables alone are also set for a command that was let out.
    match Kind::all().find(|kind| kind.0.is_sandbox(vars) && (kind.0.marks(vars) || is_walled_in(vars))) {
        Some(agent) => Check::warning(
            "sandbox",
            format!("this command runs in {agent}'s sandbox, which hides hosts and agents"),
            "approve it outside the sandbox; a `start` that is refused prints the rule that allows it",
        ),
        None => Check::ok("sandbox", "this command runs in no sandbox that we know"),
    }
}

fn records(agent: Kind, vars: &Vars) -> Option<Check> {
    let name = format!("{}.records", agent.target());
    Some(match agent.about().transcripts?.are_understood(vars) {
        None => Check::ok(name, "it has recorded no session yet"),
        Some(true) => Check::ok(name, "its latest sessions can be read"),
        Some(false) => Check::warning(
            name,
            "its latest sessions cannot be read, so `--from-session` and `checkpoint` do not work with them",
            "if they are yours to read, their form is new: update handover-display, or use the tested version",
        ),
    })
}
