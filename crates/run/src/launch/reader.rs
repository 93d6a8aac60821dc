//! Who reads what is typed in a tab. A prompt is pasted only while that is an agent.

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Result, Tab};
use handover_sys::process::{Process, ProcessId};

use crate::jobs::{Foreground, is_in_foreground};
use crate::site::Site;

/// The agent's process, if what is typed in `tab` reaches it. `None` if the host does not say what runs there.
pub(super) async fn reader_of(site: &Site, tab: &Tab, target: &Target) -> Result<Option<ProcessId>> {
    let Some(job) = Foreground::of(tab).await else { return Ok(None) };
    let own = job.find(|process| {
        site.config.is_program_of(target, process, site.context.vars()) || site.config.is_any_agent(process)
    });
    // One that keeps records is known by them, whatever its program is called.
    let own = own.or_else(|| {
        let recorded = site.roster().follow_records(&job.leader.id, None).ok()??;
        Process::of(recorded.last_seen().pid).filter(is_in_foreground)
    });
    // Under another name it may be a wrapper or ssh. Its idle screen then counts if it cannot be an earlier program's.
    let screen_is_its_own = || !job.may_follow_another() || site.config.knows_input_box(target);
    match own {
        Some(agent) if !job.takes_commands() => Ok(Some(agent.id)),
        None if !job.takes_commands() && screen_is_its_own() => Ok(Some(job.leader.id)),
        _ => {
            let (name, other) = (target.name(), job.leader.name);
            let cause = format!("the agent of {name} is not the foreground process of that tab: {other} is");
            let hint = "start the agent there first, name its program in the profile's `command`, or leave out --into";
            Err(Error::new(ErrorKind::Refused, cause + ", so nothing was pasted").with_hint(hint))
        }
    }
}
