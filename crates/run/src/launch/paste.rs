//! Typing a prompt: into which tab, and only while an agent is what reads it.

use std::collections::BTreeMap;

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Finding, Result, Tab};
use handover_sys::process::ProcessId;

use crate::LaunchOptions;
use crate::directory::Run;
use crate::jobs::Foreground;
use crate::observer::Receiver;
use crate::site::Site;
use crate::state::{Place, ReceiverRecord, Record, RunState};

/// A tab that `--into` named.
pub(super) struct Destination {
    pub(super) tab: Tab,
    agent: Option<ProcessId>,
}

/// Those of a run, by target.
pub(super) type Pasted = BTreeMap<String, Destination>;

impl Destination {
    /// Makes it the target's receiver, whose prompt is still to be pasted.
    pub(super) fn record(&self, state: &RunState, target: &str) -> Result<Receiver> {
        let place = Place::Pasted { surface: self.tab.surface().clone() };
        let saved =
            ReceiverRecord { agent: self.agent.clone(), awaits_paste: true, ..ReceiverRecord::new(place, None) };
        state.save_receiver(target, &saved)?;
        Ok(Receiver { saved, tab: Some(Ok(self.tab.clone())) })
    }
}

/// The tabs that `--into` names, by target. One that holds no agent is refused.
pub(super) async fn destinations(site: &Site, options: &LaunchOptions, record: &Record, run: &Run) -> Result<Pasted> {
    let mut destinations = Pasted::new();
    if options.into.is_empty() {
        return Ok(destinations);
    }
    let findings = site.probe().await;
    for (written, id) in &options.into {
        let (name, tab) = (run.target_named(written)?, site.find_tab(&findings, id).await?);
        let own = findings.iter().filter_map(Finding::own_tab);
        let mut taken = own.chain(record.source.surface()).chain(destinations.values().map(|into| into.tab.surface()));
        if taken.any(|surface| surface == tab.surface()) {
            let hint = "name the tab of the agent that is to take over";
            return Err(Error::invalid(format!("the tab for {name} is the source, or another target's"), hint));
        }
        let agent = if run.has_answered(name) { None } else { reader_of(site, &tab, &record.target(name)).await? };
        destinations.insert(name.to_owned(), Destination { tab, agent });
    }
    Ok(destinations)
}

/// The agent's process, if what is typed in `tab` reaches it. `None` if the host does not say what runs there.
pub(super) async fn reader_of(site: &Site, tab: &Tab, target: &Target) -> Result<Option<ProcessId>> {
    let Some(job) = Foreground::of(tab).await else { return Ok(None) };
    let own = job.find(|process| {
        site.config.is_program_of(target, process, site.context.vars()) || site.config.is_any_agent(process)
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
