//! The names of the agents that run, at the least cost.

use futures_util::future::join_all;
use handover_agents::census::Census;
use handover_agents::launch::Target;
use handover_display_core::TabRecord;
use handover_sys::Result;
use handover_sys::process::{Life, Process};

use crate::enrolment::{Enrolment, files_of_all};
use crate::member::{Depth, Member};
use crate::site::{self, Site};

/// Each with its kind. Without its host, a receiver that has only a tab counts for as long as that is recorded.
pub(crate) async fn names(site: &Site) -> Result<Vec<(String, String)>> {
    let tabs = TabRecord::all(&site.context)?;
    let runs = |saved: &Enrolment| match &saved.process {
        Some(process) => process.life() == Life::Running,
        None => tabs.iter().any(|tab| Some(&tab.surface) == saved.surface.as_ref()),
    };
    let receivers: Vec<_> = files_of_all(site).iter().filter_map(|file| site::read(file).ok()?).filter(runs).collect();
    let is_receiver = |agent: &Process| {
        let mut own = Process::lineage(agent.pid()).take_while(|above| above.tty == agent.tty);
        own.any(|above| receivers.iter().any(|saved| saved.process.as_ref() == Some(&above.id)))
    };
    let found = Census::default().newcomers(site.context.vars())?.into_iter();
    let mut others: Vec<_> = found.filter(|found| !is_receiver(&found.process)).map(Member::of_found).collect();
    join_all(others.iter_mut().map(|member| member.look(site, Depth::Records))).await;
    let named = |saved: Enrolment| Some((Target::parse(&saved.target).ok()?.name().to_owned(), saved.agent));
    let others = others.into_iter().map(|member| (member.seen.name, member.seen.agent));
    Ok(receivers.into_iter().filter_map(named).chain(others).filter(|(name, _)| !name.is_empty()).collect())
}
