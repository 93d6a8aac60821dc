//! Listing a receiver in the roster under its target's name.

use handover_agents::launch::{Launch, Target};
use handover_roster::Enrolment;

use super::command::plan_launch;
use crate::directory::Run;
use crate::site::Site;
use crate::state::{Place, ReceiverRecord, Record};

/// Enrols it once, so that it does not take its name back from a later run. The caller saves `saved`. Where this
/// fails, an agent with records is still listed under its own name. `launch` is what the caller has just started it with.
pub(super) fn enrol(
    site: &Site,
    run: &Run,
    record: &Record,
    target: &Target,
    launch: Option<&Launch>,
    saved: &mut ReceiverRecord,
) {
    let process = match &saved.place {
        _ if saved.is_enrolled => return,
        Place::Opened { .. } => None,
        Place::Here { process, .. } => Some(process.clone()),
        // The user's tab outlasts its agent, so it cannot stand for one.
        _ if saved.agent.is_none() => return,
        _ => saved.agent.clone(),
    };
    let kind = launch.map_or_else(|| plan_launch(site, run, target, record).ok()?.agent, |launch| launch.agent);
    let mut enrolment = Enrolment::new(target, kind, &run.dir, &record.cwd);
    (enrolment.surface, enrolment.process) = (saved.place.surface().cloned(), process);
    saved.is_enrolled = site.roster().enrol(&enrolment).is_ok();
}
