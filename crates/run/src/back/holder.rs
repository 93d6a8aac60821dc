//! Which session has the work that is to go back.

use std::path::Path;

use handover_agents::sessions::{Caller, Session, refusal};
use handover_agents::{Kind, Occupancy};
use handover_brief::handed::NamedRun;
use handover_sys::{Error, Result, Vars};

use crate::directory::{OfferedTarget, Run};

const NAME_IT: &str = "name who takes over with --target, or with --into T=SESSION; `sessions` lists the sessions";

/// That session, and the run that it was last handed. `named` is what the caller says that it is.
pub(super) fn find(vars: &Vars, project: &Path, named: Option<&str>) -> Result<(Session, Run)> {
    let Some(name) = named.or_else(|| Caller::detect(vars, project).is_agent.then_some("last")) else {
        return only_one(vars, project);
    };
    let (session, _) = Session::find(vars, project, name)?;
    let handed = session.last_handed().ok_or_else(|| nowhere(format!("{} was not handed its work", session.name())))?;
    let run = load(&handed).ok_or_else(|| {
        nowhere(format!("the run {}, which gave {} its work, is gone", handed.dir.display(), session.name()))
    })?;
    Ok((session, run))
}

pub(super) fn nowhere(cause: String) -> Error {
    Error::invalid(format!("there is nothing to go back to: {cause}"), NAME_IT)
}

/// The kind of agent that made `run`, and its session, as far as they are known.
pub(super) fn maker_of(run: &Run, vars: &Vars) -> (Option<Kind>, Option<String>) {
    if let Some(hop) = run.offer.chain.last() {
        return (hop.agent.as_deref().and_then(Kind::named), hop.session_id.clone());
    }
    // Schema 1 has no chain, and names the session alone.
    let id = &run.offer.source.session;
    let has_it = |kind: &Kind| !id.is_empty() && Session::of_agent(kind.name(), id, vars).is_some();
    Kind::all().find(has_it).map(|kind| (kind, id.clone())).unzip()
}

/// `None` if it is gone, or was replaced by another of its name.
fn load(handed: &NamedRun) -> Option<Run> {
    handed.read().and_then(|_| Run::load(&handed.dir).ok())
}

/// The project's only session that has work from another and has not passed it on, or else the only such that is open.
fn only_one(vars: &Vars, project: &Path) -> Result<(Session, Run)> {
    let with_run = |(session, handed): (Session, NamedRun)| Some((session, load(&handed)?));
    let mut all: Vec<_> = Session::receivers(vars, project).into_iter().filter_map(with_run).collect();
    // One that only looks at the work has not taken it over.
    all.retain(|(_, run)| !run.is_aborted() && run.offer.targets.iter().any(OfferedTarget::executes));
    // Work that is on its way from one of them to another is still the first one's, so a repeat does not turn it round.
    let held: Vec<_> = all.iter().map(|(_, run)| run.offer.run_id.clone()).collect();
    let is_on_its_way = |run: &Run| run.target_names().all(|name| run.was_launched(name) && !run.has_answered(name));
    all.retain(|(_, run)| !(run.offer.parent.as_ref().is_some_and(|it| held.contains(it)) && is_on_its_way(run)));
    let earlier = all.iter().flat_map(|(_, run)| run.offer.chain.iter().rev().skip(1));
    let passed_on: Vec<_> = earlier.map(|hop| hop.run_id.clone()).collect();
    all.retain(|(_, run)| !passed_on.contains(&run.offer.run_id) && maker_of(run, vars).1.is_some());
    let may_be_open = |(session, _): &(Session, Run)| session.occupancy(vars) != Ok(Occupancy::Closed);
    if all.len() > 1 && all.iter().any(may_be_open) {
        all.retain(may_be_open);
    }
    if all.len() > 1 {
        let sessions: Vec<_> = all.into_iter().map(|(session, _)| session).collect();
        let error = refusal("several sessions have work that could go back", &sessions, vars);
        return Err(error.with_hint("name the one that has it with --from-session"));
    }
    all.pop().ok_or_else(|| nowhere("no recent session of this project has work from another agent's".to_owned()))
}
