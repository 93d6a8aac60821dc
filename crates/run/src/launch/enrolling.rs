//! Listing a receiver in the roster under its target's name.

use handover_agents::launch::Target;
use handover_roster::Enrolment;

use crate::directory::Run;
use crate::site::Site;
use crate::state::{Place, ReceiverRecord, Record};

/// Enrols it once, so that it does not take its name back from a later run. The caller saves `saved`. Where this
/// fails, an agent with records is still listed under its own name.
pub(super) fn enrol(site: &Site, run: &Run, record: &Record, target: &Target, saved: &mut ReceiverRecord) {
    let process = match &saved.place {
        _ if saved.is_enrolled => return,
        Place::Opened { .. } => None,
        Place::Here { process, .. } => Some(process.clone()),
        // The user's tab outlasts its agent, so it cannot stand for one.
        _ if saved.agent.is_none() => return,
        _ => saved.agent.clone(),
    };
    let kind = site.config.kind_of(target, site.context.vars());
    let mut enrolment = Enrolment::new(target, kind, &run.dir, &record.cwd);
    (enrolment.surface, enrolment.process) = (saved.place.surface().cloned(), process);
    saved.is_enrolled = site.roster().enrol(&enrolment).is_ok();
}
