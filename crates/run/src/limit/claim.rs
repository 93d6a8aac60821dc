//! Who else has a say in a limited session's work.

use handover_agents::sessions::Session;
use handover_roster::Agent;
use handover_sys::Result;

use super::decision::Claim;
use crate::Handover;
use crate::directory::Run;
use crate::state::{Case, Moved};

/// `agent` is the session's, if that is listed.
pub(super) fn on(handover: &Handover, case: &Case, agent: Option<&Agent>) -> Result<Claim> {
    let (limit, vars) = (&case.limit, handover.site().context.vars());
    if Moved::is_work_at(limit, vars)? {
        return Ok(Claim::Moved);
    }
    // A receiver whose starter was killed is not enrolled, and one that is stays so in whatever session it opens later.
    let session = Session::of_agent(&limit.agent, &limit.session, vars);
    let opening = session.as_ref().and_then(|session| Some(session.began_with()?.dir));
    let enrolled = agent.and_then(|agent| agent.run_dir.as_ref());
    let Some(run) = enrolled.or(opening.as_ref()).and_then(|dir| Run::load(dir).ok()) else { return Ok(Claim::Nobody) };
    if run.is_in_review() {
        return Ok(Claim::Review);
    }
    let is_for_this_run = session.is_none() || opening.as_ref() == Some(&run.dir);
    let name = agent.filter(|_| enrolled.is_some()).map(|agent| &agent.name);
    let may_be = || run.offer.targets.iter().filter(|target| name.is_none_or(|name| *name == target.name));
    Ok(match may_be().any(|target| run.has_answered(&target.name)) {
        false if is_for_this_run || !run.is_aborted() => Claim::Starter,
        true if is_for_this_run && !may_be().any(|target| target.executes()) => Claim::Role,
        _ => Claim::Nobody,
    })
}
