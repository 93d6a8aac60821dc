//! Whether any Codex, or its daemon, has a thread open. A second one would show a notice, and drop its prompt.

use handover_sys::process::Process;
use handover_sys::{Result, Vars};

use super::home::OPENING_TIME;
use super::threads::held_by;
use super::tui::{Tui, is_program};
use crate::resuming::{Occupancy, in_doubt};
use crate::transcript::Recorded;

pub(in crate::codex) fn occupancy(session: &Recorded, _vars: &Vars) -> Result<Occupancy> {
    let (mut occupancy, mut doubt) = (Occupancy::Closed, None);
    for process in Process::named(is_program)?.into_iter().filter(Process::is_own) {
        match held_by(&process) {
            Ok(held) if held.iter().any(|thread| thread.id == session.id) => return Ok(Occupancy::Open(process.pid())),
            Ok(held) if held.is_empty() && is_opening(&process, &session.id) => {
                occupancy = Occupancy::Opening(process.pid());
            }
            Err(_) if process.id.is_running() => doubt = Some(in_doubt(&process, "does not show its threads")),
            _ => {}
        }
    }
    doubt.map_or(Ok(occupancy), Err)
}

/// One that leaves its threads to the daemon never holds any, so its command line soon says nothing.
fn is_opening(process: &Process, id: &str) -> bool {
    let is_young = || process.age().is_some_and(|age| age < OPENING_TIME);
    process.arguments().iter().any(|word| word == id)
        && Tui::of(process).is_some_and(|tui| tui.launch.shuns_daemon || is_young())
}
