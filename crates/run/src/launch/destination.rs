//! The targets that need no new tab, by what `--into` names and by the sessions that a run has recorded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use handover_agents::sessions::{Session, own_session_id};
use handover_display_core::{Error, ErrorKind, Finding, Result};
use handover_sys::git::project_of;
use handover_sys::process::Process;

use super::named::{Named, find};
use super::occupant::Occupant;
use super::reader::reader_of;
use super::session::{Whereabouts, locate, recorded};
use crate::directory::Run;
use crate::observer::Observer;
use crate::site::Site;
use crate::state::{KeptSession, Record, RunState};

/// Where a target's prompt goes, if not into a new tab.
pub(super) enum Destination {
    Running(Box<Occupant>),
    /// Its session, once the agent that is resuming it has come up.
    Opening,
}

/// Those of a run, by target.
pub(super) type Destinations = BTreeMap<String, Destination>;

impl Destination {
    pub(super) fn occupant(&self) -> Option<&Occupant> {
        if let Self::Running(occupant) = self { Some(occupant) } else { None }
    }

    pub(super) fn describe(&self) -> String {
        match self.occupant().map(|occupant| &occupant.agent) {
            Some(Some(agent)) => format!("the running agent with the process {} gets the prompt", agent.pid()),
            Some(None) => "the agent in the tab that was named gets the prompt".to_owned(),
            None => "its session is being resumed already, and gets the prompt once it is open".to_owned(),
        }
    }
}

/// The destinations of the targets that `into` names, each with its word, and of those that have a session in `record`.
/// A session that is named goes into `record`, and has no destination while it is closed. What can get no prompt is
/// refused.
pub(super) async fn destinations(
    site: &Site,
    into: &[(String, String)],
    record: &mut Record,
    run: &Run,
) -> Result<Destinations> {
    if into.is_empty() && record.sessions.is_empty() {
        return Ok(Destinations::new());
    }
    let mut unnamed = record.sessions.clone();
    let mut search = Search { site, findings: site.probe().await, record, run, found: Destinations::new() };
    for (written, word) in into {
        let name = run.target_named(written)?;
        unnamed.remove(name);
        search.add_named(name, word).await?;
    }
    for (name, kept) in unnamed.iter().filter(|(name, _)| run.target_named(name).is_ok()) {
        search.add_recorded(name, kept).await?;
    }
    Ok(search.found)
}

struct Search<'a> {
    site: &'a Site,
    findings: Vec<Finding>,
    record: &'a mut Record,
    run: &'a Run,
    found: Destinations,
}

impl Search<'_> {
    async fn add_named(&mut self, name: &str, word: &str) -> Result<()> {
        let occupant = match find(self.site, &self.findings, &self.record.target(name), word).await? {
            Named::Session(session) => return self.add_session(name, &session).await,
            Named::Tab(tab) => Occupant::in_tab(*tab, None),
            Named::Agent(mut follower) => Occupant::of(&mut follower).await?,
        };
        if self.record.sessions.contains_key(name) && !self.has_receiver(name).await {
            self.record.sessions.remove(name);
        }
        self.add_running(name, occupant).await
    }

    async fn add_session(&mut self, name: &str, session: &Session) -> Result<()> {
        let (site, vars) = (self.site, self.site.context.vars());
        let target = site.config.target_for(&self.record.target(name), session.agent, vars)?;
        let is_anothers = self.record.sessions.iter().any(|(other, kept)| other != name && kept.id == session.id);
        if is_anothers || own_session_id(vars, site.context.cwd()).as_ref() == Some(&session.id) {
            let whose = if is_anothers { "another target's" } else { "the one that runs this command" };
            return Err(Error::invalid(format!("{} is {whose}", session.name()), "name the one that is to take over"));
        }
        let has_receiver = self.has_receiver(name).await;
        if has_receiver && self.record.sessions.get(name).is_some_and(|kept| kept.id == session.id) {
            return Ok(());
        }
        let whereabouts = locate(site, &target, session).await?;
        if has_receiver && !matches!(whereabouts, Whereabouts::Open(_)) {
            let error = Error::new(ErrorKind::Conflict, format!("{name} has a receiver already"));
            return Err(error.with_hint("close its tab first, or start a new handover"));
        }
        if !has_receiver && session.agent.can_be_resumed() {
            let is_away = |it: &&PathBuf| project_of(it, vars) != project_of(&self.record.cwd, vars);
            let began_in = session.directory.as_ref().filter(is_away).cloned();
            let (agent, id) = (session.agent.name().to_owned(), session.id.clone());
            let kept = KeptSession { agent, id, began_in, regains_bypass: session.regains_bypass() };
            self.record.admit(self.run, &target.to_string())?;
            self.record.sessions.insert(name.to_owned(), kept);
        }
        self.add(name, whereabouts).await
    }

    /// What keeps it from being found fails that target alone, when its turn comes.
    async fn add_recorded(&mut self, name: &str, kept: &KeptSession) -> Result<()> {
        if self.has_receiver(name).await {
            return Ok(());
        }
        let (site, target) = (self.site, self.record.target(name));
        match async { locate(site, &target, &recorded(site, &target, &kept.id)?).await }.await {
            Ok(whereabouts) => self.add(name, whereabouts).await,
            Err(_) => Ok(()),
        }
    }

    async fn add(&mut self, name: &str, whereabouts: Whereabouts) -> Result<()> {
        match whereabouts {
            Whereabouts::Open(mut follower) => self.add_running(name, Occupant::of(&mut follower).await?).await?,
            Whereabouts::Opening(_) => drop(self.found.insert(name.to_owned(), Destination::Opening)),
            Whereabouts::Closed => {}
        }
        Ok(())
    }

    async fn add_running(&mut self, name: &str, mut named: Occupant) -> Result<()> {
        let mut sources = self.findings.iter().filter_map(Finding::own_tab).chain(self.record.source.surface());
        let is_source = sources.any(|source| named.is(Some(source), None))
            || Process::lineage(self.site.context.pid()).any(|above| named.is(None, Some(&above.id)));
        let mut others = self.found.values().filter_map(Destination::occupant);
        if is_source || others.any(|other| named.is(other.place.surface(), other.agent.as_ref())) {
            let what = if named.tab.is_some() { "tab" } else { "agent" };
            let hint = "name the agent that is to take over, or its tab";
            return Err(Error::invalid(format!("the {what} for {name} is the source, or another target's"), hint));
        }
        if let Some(tab) = named.tab.as_ref().filter(|_| named.agent.is_none() && !self.run.has_answered(name)) {
            named.agent = reader_of(self.site, tab, &self.record.target(name)).await?;
        }
        self.found.insert(name.to_owned(), Destination::Running(Box::new(named)));
        Ok(())
    }

    /// Whether it has answered, or an agent has its prompt or may. A run that is not written yet has none, whatever
    /// the run that it replaces has.
    async fn has_receiver(&self, name: &str) -> bool {
        let Ok(run) = self.run.reloaded() else { return false };
        let state = RunState::of(&self.site.context, &run).ok();
        let observer = Observer::new(self.site, state.as_ref(), Some(&run));
        run.has_answered(name) || !observer.look_to_launch(&self.record.target(name)).await.is_open_to_launch()
    }
}
