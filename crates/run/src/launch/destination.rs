//! The running agents that `--into` names, by their tabs or by their words in the roster.

use std::collections::BTreeMap;

use handover_display_core::{Error, ErrorKind, Finding, Result, Surface, Tab};
use handover_roster::{Evidence, Follower, State};
use handover_sys::process::{Process, ProcessId};

use super::reader::reader_of;
use crate::LaunchOptions;
use crate::directory::Run;
use crate::observer::Receiver;
use crate::site::Site;
use crate::state::{Place, ReceiverRecord, Record, RunState};

/// An agent that `--into` named.
pub(super) struct Destination {
    place: Place,
    tab: Option<Tab>,
    agent: Option<ProcessId>,
}

/// Those of a run, by target.
pub(super) type Destinations = BTreeMap<String, Destination>;

impl Destination {
    fn in_tab(tab: Tab, agent: Option<ProcessId>) -> Self {
        Self { place: Place::Pasted { surface: tab.surface().clone() }, tab: Some(tab), agent }
    }

    /// Whether it is the one in this tab, or with this process.
    pub(super) fn is(&self, surface: Option<&Surface>, agent: Option<&ProcessId>) -> bool {
        surface.is_some() && surface == self.place.surface() || agent.is_some() && agent == self.agent.as_ref()
    }

    /// Makes it the target's receiver, which is still to get its prompt. It takes the place of `earlier`.
    pub(super) fn record(&self, state: &RunState, target: &str, earlier: Option<&Receiver>) -> Result<Receiver> {
        let (agent, messages) = (self.agent.clone(), earlier.map_or(0, |earlier| earlier.saved.messages));
        let saved =
            ReceiverRecord { agent, messages, awaits_paste: true, ..ReceiverRecord::new(self.place.clone(), None) };
        state.save_receiver(target, &saved)?;
        Ok(Receiver { saved, tab: self.tab.clone().map(Ok) })
    }
}

/// The agents that `--into` names, by target. One that can get no prompt is refused.
pub(super) async fn destinations(
    site: &Site,
    options: &LaunchOptions,
    record: &Record,
    run: &Run,
) -> Result<Destinations> {
    let mut destinations = Destinations::new();
    if options.into.is_empty() {
        return Ok(destinations);
    }
    let findings = site.probe().await;
    let sources: Vec<_> = findings.iter().filter_map(Finding::own_tab).chain(record.source.surface()).collect();
    for (written, word) in &options.into {
        let name = run.target_named(written)?;
        let mut named = find(site, &findings, word).await?;
        let is_source = sources.iter().any(|source| named.is(Some(source), None))
            || Process::lineage(site.context.pid()).any(|above| named.is(None, Some(&above.id)));
        if is_source || destinations.values().any(|other| named.is(other.place.surface(), other.agent.as_ref())) {
            let what = if named.tab.is_some() { "tab" } else { "agent" };
            let hint = "name the agent that is to take over, or its tab";
            return Err(Error::invalid(format!("the {what} for {name} is the source, or another target's"), hint));
        }
        if let Some(tab) = named.tab.as_ref().filter(|_| named.agent.is_none() && !run.has_answered(name)) {
            named.agent = reader_of(site, tab, &record.target(name)).await?;
        }
        destinations.insert(name.to_owned(), named);
    }
    Ok(destinations)
}

/// A tab has the first claim to a word.
async fn find(site: &Site, findings: &[Finding], word: &str) -> Result<Destination> {
    let no_tab = match site.find_tab(findings, word).await {
        Ok(tab) => return Ok(Destination::in_tab(tab, None)),
        Err(error) => error,
    };
    match site.roster().follow(word).await {
        Ok(follower) => of_agent(follower).await,
        Err(no_agent) if [no_tab.kind(), no_agent.kind()] == [ErrorKind::InvalidInput; 2] => {
            let hint = no_agent.hint().map(|hint| format!("{hint}; a tab goes by its handle, name or full id"));
            Err(hint.into_iter().fold(no_agent, Error::with_hint))
        }
        Err(_) => Err(no_tab),
    }
}

async fn of_agent(mut follower: Follower) -> Result<Destination> {
    let (agent, tab) = (follower.look().await.clone(), follower.tab().await);
    let has_records = agent.evidence == Evidence::Agent || follower.check_channel().is_ok();
    let process = ProcessId::of(agent.pid).filter(|_| agent.state != State::Exited).ok_or_else(|| {
        Error::new(ErrorKind::Gone, format!("{} has exited", agent.name)).with_hint("`agents` lists those that run")
    })?;
    if let Some(tab) = tab {
        return Ok(Destination::in_tab(tab, has_records.then_some(process)));
    }
    follower.check_channel()?;
    // Its name is about to change.
    let word = agent.session_id.unwrap_or(agent.name);
    Ok(Destination { place: Place::Elsewhere { word }, tab: None, agent: Some(process) })
}
