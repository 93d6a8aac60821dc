//! Receivers on a host that ends idle agents and resumes them later. There the end of a process proves nothing alone.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Health, Tab};
use handover_sys::process::{Life, Process};

use super::Receiver;
use super::judge::TabFact;
use crate::jobs::Foreground;
use crate::site::Site;

/// A process's age is known to the second.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// Why the processes that we recorded do not speak for a receiver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspension {
    Suspended,
    /// Its host cannot be asked whether it is.
    Untold,
    /// Its tab was woken, and an agent is in its foreground.
    Resumed,
    /// Its tab was woken, and no agent is. Its shell may be about to resume one.
    Vacant,
}

impl Suspension {
    pub(super) async fn of(
        site: &Site,
        target: &Target,
        receiver: &Receiver,
        asked: TabFact,
        is_seen_running: bool,
    ) -> Option<Self> {
        let surface = receiver.surface()?;
        let was_woken = receiver.shown_in().is_some_and(Tab::was_woken);
        let is_plainly_at_work = is_seen_running && !was_woken && asked != TabFact::Is(Health::Suspended);
        if is_plainly_at_work || !site.registry.factory(surface.backend()).ok()?.customs().suspends() {
            return None;
        }
        let tab = match &receiver.tab {
            Some(tab) => tab.clone(),
            None => site.tab(surface).await,
        };
        let Ok(tab) = tab else { return Some(Self::Untold) };
        let is_agent = |process: &Process| {
            site.config.is_program_of(target, process, site.context.vars()) || site.config.is_any_agent(process)
        };
        let holds_agent = |job: Option<Foreground>| job.is_some_and(|job| job.find(is_agent).is_some());
        let health = match asked {
            TabFact::Is(health) => Some(health),
            // Without an agent the host is asked: a woken tab's shell may outlive its terminal.
            TabFact::NotAsked if is_seen_running && holds_agent(Foreground::of(&tab).await) => {
                return Some(Self::Resumed);
            }
            TabFact::NotAsked => tab.health().await.ok(),
            TabFact::Unreachable => None,
        };
        match health {
            None => Some(Self::Untold),
            Some(Health::Suspended) => Some(Self::Suspended),
            Some(health) if health.has_ended() => None,
            _ => {
                let job = Foreground::of(&tab).await;
                let was_woken = was_woken || job.as_ref().is_some_and(|job| is_in_a_later_terminal(job, receiver));
                was_woken.then(|| if holds_agent(job) { Self::Resumed } else { Self::Vacant })
            }
        }
    }

    pub(super) fn life(self) -> Life {
        if self == Self::Resumed { Life::Running } else { Life::Unknown }
    }

    /// Why it is not known whether the receiver still runs.
    pub(super) fn doubt(self) -> Option<&'static str> {
        Some(match self {
            Self::Resumed => return None,
            Self::Suspended => "its host has suspended it, and resumes it when its tab is shown",
            Self::Untold => "its process is not seen, and its host cannot be asked whether it is only suspended",
            Self::Vacant => "its host woke its tab, and no agent is seen there yet; if it has ended, close that tab",
        })
    }
}

/// A tab that the user opened notes nothing when it is woken, but its first process is then newer than the receiver.
fn is_in_a_later_terminal(job: &Foreground, receiver: &Receiver) -> bool {
    let age = || Process::of(job.leader.session)?.age();
    receiver.own_tab().is_none() && age().is_some_and(|age| age + CLOCK_SLACK < receiver.saved.age())
}
