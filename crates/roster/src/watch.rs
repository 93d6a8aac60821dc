//! Following every agent, and telling what changes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use handover_agents::live::State;
use handover_sys::Result;
use tokio::time::{Interval, MissedTickBehavior};

use crate::member::{Depth, Member};
use crate::roll::Roll;
use crate::scope::Repository;
use crate::site::Site;
use crate::{Agent, Scope};

/// A third of the 2 s in which a change must show. A screen or a new agent may take a second look.
const INTERVAL: Duration = Duration::from_millis(650);
/// New agents are searched for at one look in so many, since that reads the process table.
const LOOKS_PER_SEARCH: u32 = 2;

/// An agent that has appeared, changed or ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// As it is now.
    pub agent: Agent,
    /// Its state before, unless it is new.
    pub before: Option<State>,
}

impl Change {
    /// Whether it has just come to need a person, or has finished a turn.
    pub fn wants_attention(&self) -> bool {
        let now = self.agent.state;
        self.before.is_some_and(|before| {
            before != now && (now.needs_a_person() || (before, now) == (State::Working, State::Idle))
        })
    }
}

/// The agents of one [`Scope`], looked at three times in two seconds. Nothing runs between two calls.
#[derive(Debug)]
pub struct Watch {
    site: Arc<Site>,
    repository: Option<Repository>,
    roll: Roll,
    /// What was last told of each member, in the roll's order. `None` for one outside the scope.
    told: Vec<Option<Agent>>,
    pace: Option<Interval>,
    looks: u32,
}

impl Watch {
    pub(crate) fn new(site: Arc<Site>, scope: Scope) -> Self {
        let repository = (scope == Scope::Repository).then(|| Repository::of(&site.context));
        Self { site, repository, roll: Roll::default(), told: Vec::new(), pace: None, looks: 0 }
    }

    /// The agents as of the last look, with those who need a person first.
    pub fn agents(&self) -> Vec<Agent> {
        let mut agents: Vec<_> = self.told.iter().flatten().cloned().collect();
        agents.sort_by_cached_key(Agent::rank);
        agents
    }

    /// Waits until the next look is due, and returns what it found changed, which may be nothing. The first is due at
    /// once, and gives every agent. One that has ended comes once, as [`State::Exited`].
    pub async fn look(&mut self) -> Result<Vec<Change>> {
        match &mut self.pace {
            Some(pace) => drop(pace.tick().await),
            None => {
                let pace = tokio::time::interval_at(tokio::time::Instant::now() + INTERVAL, INTERVAL);
                self.pace.insert(pace).set_missed_tick_behavior(MissedTickBehavior::Delay);
            }
        }
        if self.looks.is_multiple_of(LOOKS_PER_SEARCH) {
            self.roll.call(&self.site).await?;
        }
        self.looks = self.looks.wrapping_add(1);
        self.told.resize(self.roll.members.len(), None);
        let shown = self.look_at_members().await;

        let mut changes = Vec::new();
        for ((member, told), is_shown) in self.roll.members.iter().zip(&mut self.told).zip(shown) {
            let (agent, before) = (&member.seen, told.as_ref().map(|told| told.state));
            let is_news =
                if agent.state == State::Exited { told.is_some() } else { is_shown && told.as_ref() != Some(agent) };
            changes.extend(is_news.then(|| Change { agent: agent.clone(), before }));
            if is_news || !is_shown {
                *told = is_shown.then(|| agent.clone());
            }
        }
        let mut has_ended = self.roll.members.iter().map(|member| member.seen.state == State::Exited);
        self.told.retain(|_| has_ended.next() == Some(false));
        self.roll.members.retain(|member| member.seen.state != State::Exited);
        changes.sort_by_cached_key(|change| change.agent.rank());
        Ok(changes)
    }

    /// Tells which are in the scope. No host is asked about the others.
    async fn look_at_members(&mut self) -> Vec<bool> {
        let (site, members) = (&self.site, &mut self.roll.members);
        let mut holds =
            |member: &Member| self.repository.as_mut().is_none_or(|it| it.holds(member.seen.cwd.as_deref()));
        let unplaced = members.iter_mut().zip(&self.told).filter(|(_, told)| told.is_none());
        join_all(unplaced.map(|(member, _)| member.look(site, Depth::Records))).await;
        let inside: Vec<_> =
            members.iter().zip(&self.told).map(|(member, told)| told.is_some() || holds(member)).collect();
        let looked_at = members.iter_mut().zip(&inside).filter(|(_, is_inside)| **is_inside);
        join_all(looked_at.map(|(member, _)| member.look(site, Depth::Tab))).await;
        members.iter().zip(inside).map(|(member, is_inside)| is_inside && holds(member)).collect()
    }
}
