//! What a word of `--into` names: a tab, a running agent, or a session whether it is open or not.

use handover_agents::launch::Target;
use handover_agents::sessions::Session;
use handover_display_core::{Error, ErrorKind, Finding, Result, Tab};
use handover_roster::Follower;

use super::session::stored;
use crate::site::Site;

/// Fewer characters of an id could match by chance.
const SHORTEST_START: usize = 4;

pub(super) enum Named {
    Tab(Box<Tab>),
    Agent(Box<Follower>),
    Session(Session),
}

/// A tab has the first claim to a word, and an agent's name or kind the next.
pub(super) async fn find(site: &Site, findings: &[Finding], target: &Target, word: &str) -> Result<Named> {
    let no_tab = match site.find_tab(findings, word).await {
        Ok(tab) => return Ok(Named::Tab(Box::new(tab))),
        Err(error) => error,
    };
    let (running, start) = (site.roster().follow(word).await, word.trim());
    let shown = running.as_ref().ok().map(|agent| agent.last_seen().session_id.clone().unwrap_or_default());
    let may_be_an_id = start.len() >= SHORTEST_START && shown.as_ref().is_none_or(|id| id.starts_with(start));
    if let Some(session) = may_be_an_id.then(|| stored(site, target, start)).transpose()?.flatten() {
        return match shown.filter(|id| *id != session.id) {
            None => Ok(Named::Session(session)),
            Some(id) => Err(Error::invalid(
                format!("{start:?} starts the id of {}, and that of the open session {id}", session.name()),
                "give the id of the one that you mean",
            )),
        };
    }
    match running {
        Ok(follower) => Ok(Named::Agent(Box::new(follower))),
        Err(no_agent) if [no_tab.kind(), no_agent.kind()] == [ErrorKind::InvalidInput; 2] => {
            let others =
                "a tab goes by its handle, name or full id, and a closed session by an id that `sessions` lists";
            let hint = no_agent.hint().map(|hint| format!("{hint}; {others}"));
            Err(hint.into_iter().fold(no_agent, Error::with_hint))
        }
        Err(_) => Err(no_tab),
    }
}
