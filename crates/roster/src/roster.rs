//! [`Roster`]: the front on everything below it.

use std::path::Path;
use std::sync::Arc;

use handover_agents::launch::Config;
use handover_agents::{census, demo};
use handover_display_core::{Context, Registry, Tab};
use handover_sys::process::{Life, Process, ProcessId};
use handover_sys::{Error, Result, Sweep};

use crate::member::Member;
use crate::roll::Roll;
use crate::site::Site;
use crate::{Agent, Enrolment, Follower, Message, Scope, Told, Tracker, Watch, enrolment, messages, naming};

/// The user's running agents, for one caller. It is cheap to clone.
///
/// An agent is named by one word: its [name](Agent::name), its kind if it works in the caller's repository, at least
/// four characters from the start of its session's id, or its tab's handle or name. They are tried in that order.
#[derive(Debug, Clone)]
pub struct Roster {
    site: Arc<Site>,
}

impl Roster {
    /// Reads the user's config. The backends of `registry` are asked for the agents' tabs.
    pub fn new(context: Context, registry: Registry) -> Result<Self> {
        let config = Config::from_vars(context.vars())?;
        Ok(Self::with_config(context, registry, config))
    }

    /// As [`new`](Self::new), with these profiles. The user's config is not read.
    pub fn with_config(context: Context, registry: Registry, config: Config) -> Self {
        Self { site: Arc::new(Site { context, registry, config }) }
    }

    /// The agents that are running, with those who need a person first.
    pub async fn agents(&self, scope: Scope) -> Result<Vec<Agent>> {
        let mut watch = self.watch(scope);
        watch.look().await.map(|_| watch.agents())
    }

    /// The name and the kind of each of the user's agents, for a completion. No host is asked, and no file changes.
    pub async fn names(&self) -> Result<Vec<(String, String)>> {
        let members = Roll::without_hosts(&self.site).await?.members.into_iter();
        Ok(members.map(|member| (member.seen.name, member.seen.agent)).collect())
    }

    /// As [`agents`](Self::agents), again and again.
    pub fn watch(&self, scope: Scope) -> Watch {
        Watch::new(self.site.clone(), scope)
    }

    /// The agent that `word` names. If it names none or several, the error lists those that run.
    pub async fn follow(&self, word: &str) -> Result<Follower> {
        let mut roll = Roll::called(&self.site).await?;
        let place = naming::choose(&self.site, &mut roll.members, word).await?;
        Ok(self.follower(roll, place))
    }

    /// The tab of the agent that has this [name](Agent::name). `None` if none has it; it is an error if several do.
    pub async fn tab_of(&self, name: &str) -> Result<Option<Tab>> {
        let mut roll = Roll::called(&self.site).await?;
        if !roll.members.iter().any(|member| member.seen.name == name || member.own_name() == name) {
            return Ok(None);
        }
        let place = naming::choose(&self.site, &mut roll.members, name).await?;
        let hint = "it runs in no tab of a host that can be reached from here; `tell` needs none";
        let tab = self.follower(roll, place).tab().await;
        tab.map(Some).ok_or_else(|| Error::invalid(format!("the tab of {name} cannot be found"), hint))
    }

    /// The agent that shows in `tab`, if there is one that we can follow.
    pub async fn follow_tab(&self, tab: &Tab) -> Result<Option<Follower>> {
        let mut roll = Roll::called(&self.site).await?;
        Ok(naming::in_tab(&self.site, &mut roll.members, tab).await.map(|place| self.follower(roll, place)))
    }

    /// The agent that has exactly this session open.
    pub async fn follow_session(&self, id: &str) -> Result<Option<Follower>> {
        let roll = Roll::called(&self.site).await?;
        let place = roll.members.iter().position(|member| member.seen.session_id.as_deref() == Some(id));
        Ok(place.map(|place| self.follower(roll, place)))
    }

    /// The agent that is this process, or that this process has started in its own terminal.
    pub async fn follow_process(&self, process: &ProcessId) -> Result<Option<Follower>> {
        let roll = Roll::called(&self.site).await?;
        let is_it = |agent: &Process| {
            Process::lineage(agent.pid()).take_while(|above| above.tty == agent.tty).any(|above| above.id == *process)
        };
        let place = roll.members.iter().position(|member| is_it(&member.process));
        Ok(place.map(|place| self.follower(roll, place)))
    }

    /// As [`follow_process`](Self::follow_process), for a caller that asks often. It asks no host and looks at no
    /// agent, so it finds only one that keeps records, under its own name. `tab` is the one that shows it, if known.
    pub fn follow_records(&self, process: &ProcessId, tab: Option<&Tab>) -> Result<Option<Follower>> {
        self.site.require_sight()?;
        let found = process.process().and_then(|process| census::at_or_below(process, self.site.context.vars()));
        let Some(mut member) = found.map(Member::of_found) else { return Ok(None) };
        tab.into_iter().for_each(|tab| member.view.adopt(tab.clone()));
        Ok(Some(Follower::new(self.site.clone(), member)))
    }

    /// Gives the agent that `word` names a message, through its own channel. An error means that this call sent nothing.
    ///
    /// With the id of an earlier message it sends nothing and follows that one, even if its agent has ended since.
    /// Dropping the future loses nothing either.
    pub async fn tell(&self, word: &str, message: &Message) -> Result<Told> {
        message.check()?;
        match self.follow(word).await {
            Ok(mut follower) => follower.tell_as(message, word).await,
            Err(error) => {
                let Some(process) = messages::recipient_of(&self.site, message, word)? else { return Err(error) };
                messages::tell(&self.site, self.follow_process(&process).await?.as_mut(), message, word).await
            }
        }
    }

    /// The message with this id, to ask what has become of it. `None` means that nothing went out under that id.
    pub fn track(&self, id: &str) -> Result<Option<Tracker>> {
        Tracker::of(&self.site, id)
    }

    /// Takes back the message with this id, if it still waits and its agent allows that. True means that it never runs.
    pub async fn withdraw(&self, id: &str) -> Result<bool> {
        messages::withdraw(&self.site, id).await
    }

    /// Marks an agent's tab as wanting attention, as [`Tab::notify`] does. It fails for one whose tab is not known.
    pub async fn notify(&self, agent: &Agent, text: &str) -> Result<()> {
        let unknown =
            || Error::invalid(format!("the tab of {} is not known", agent.name), "tell the user in another way");
        self.site
            .registry
            .tab(&self.site.context, agent.surface.as_ref().ok_or_else(unknown)?)
            .await?
            .notify(text)
            .await
    }

    /// Lists a receiver under its target's name from now on.
    pub fn enrol(&self, enrolment: &Enrolment) -> Result<()> {
        enrolment.save(&self.site)
    }

    /// Gives the agent with this process its own name again, unless another run than this has enrolled it since.
    pub fn cancel_enrolment(&self, process: &ProcessId, run_dir: &Path) -> Result<()> {
        enrolment::cancel(&self.site, process, run_dir)
    }

    /// Clears what is kept of agents that have ended, and of the messages to them, once it is as old as `sweep` asks.
    pub fn prune(&self, sweep: &mut Sweep) -> Result<()> {
        let folders = self.site.agents_folders()?.into_iter();
        let ended = folders.filter(|(_, process)| process.life() == Life::Ended).map(|(folder, _)| folder);
        messages::prune(&self.site, sweep)?;
        for path in ended.chain(enrolment::leftovers(&self.site)?).chain(demo::leftovers(self.site.context.vars())) {
            if sweep.is_old(&path) {
                sweep.remove(&path);
            }
        }
        Ok(())
    }

    fn follower(&self, mut roll: Roll, place: usize) -> Follower {
        Follower::new(self.site.clone(), roll.members.swap_remove(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WaitOptions;

    /// An orchestrator spawns these calls, which compiles only if their futures are `Send`.
    const _: fn(Roster) = |roster| {
        tokio::spawn(async move {
            roster.agents(Scope::All).await?;
            roster.tell("", &Message::new("")).await?;
            Ok::<_, Error>(roster.follow("").await?.wait(&WaitOptions::default()).await)
        });
    };
}
