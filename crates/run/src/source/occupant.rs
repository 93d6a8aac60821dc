//! Who is in the source's tab: closing it ends them, so it must be whoever handed over.

use handover_agents::running::session_of_process;
use handover_agents::sessions::own_session_id;
use handover_display_core::Tab;

use crate::jobs::{Foreground, in_terminal, is_in_foreground};
use crate::site::Site;
use crate::state::Source;

const ASKER_HAS_ENDED: &str = "the program that handed over has ended, and the source's tab may be in other use by now";

/// Whether the source may hold an agent whose session is not `briefed`, the one that the brief was made from.
pub(crate) async fn holds_other_session(site: &Site, source: &Source, briefed: &str) -> bool {
    let (vars, cwd) = (site.context.vars(), site.context.cwd());
    let job = match source {
        Source::Named { surface, .. } => match async { Foreground::of(&site.tab(surface).await.ok()?).await }.await {
            None => return true,
            job => job,
        },
        _ => match own_session_id(vars, cwd) {
            Some(own) => return own != briefed,
            None => in_terminal(site.context.pid()).and_then(|process| Foreground::beside(&process)),
        },
    };
    let agent = job.and_then(|job| job.find(|process| site.config.is_any_agent(process)));
    agent.is_some_and(|agent| session_of_process(&agent, vars).as_deref() != Some(briefed))
}

/// Why closing `tab` would end something that did not hand over, if it would.
pub(super) async fn why_occupied(site: &Site, source: &Source, tab: &Tab, is_callers_own: bool) -> Option<String> {
    let asker = source.foreground();
    let caller = in_terminal(site.context.pid()).filter(|_| is_callers_own);
    let beside = caller.clone().or_else(|| asker?.process());
    let job = match (beside.as_ref().and_then(Foreground::beside), source) {
        (Some(job), _) => job,
        (None, Source::Named { .. }) => Foreground::of(tab).await?,
        (None, _) => return Some(ASKER_HAS_ENDED.to_owned()),
    };
    let is_caller = caller.as_ref().is_some_and(is_in_foreground);
    // A later call from the same tab speaks for that tab, unless another agent has come to live there.
    let is_new_agent = || asker.is_some() && job.find(|process| site.config.is_any_agent(process)).is_some();
    let is_named = matches!(source, Source::Named { .. });
    let may_close = asker == Some(&job.leader.id)
        || is_named && asker.is_none()
        || is_caller && !is_new_agent()
        || (is_callers_own || is_named) && job.takes_commands();
    (!may_close)
        .then(|| format!("its foreground is no longer the program that asked: {} runs there now", job.leader.name))
}
