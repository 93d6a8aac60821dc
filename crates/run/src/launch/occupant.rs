//! An agent that runs already, and is to be a receiver.

use handover_display_core::{Error, ErrorKind, Result, Surface, Tab};
use handover_roster::{Evidence, Follower, State};
use handover_sys::process::ProcessId;

use crate::observer::Receiver;
use crate::state::{Place, ReceiverRecord, RunState};

pub(super) struct Occupant {
    pub(super) place: Place,
    pub(super) tab: Option<Tab>,
    pub(super) agent: Option<ProcessId>,
}

impl Occupant {
    pub(super) fn in_tab(tab: Tab, agent: Option<ProcessId>) -> Self {
        Self { place: Place::Pasted { surface: tab.surface().clone() }, tab: Some(tab), agent }
    }

    /// It fails for one that can get no prompt.
    pub(super) async fn of(follower: &mut Follower) -> Result<Self> {
        let (agent, tab) = (follower.look().await.clone(), follower.tab().await);
        let has_records = agent.evidence == Evidence::Agent || follower.check_channel().is_ok();
        let process = ProcessId::of(agent.pid).filter(|_| agent.state != State::Exited).ok_or_else(|| {
            Error::new(ErrorKind::Gone, format!("{} has exited", agent.name)).with_hint("`agents` lists those that run")
        })?;
        if let Some(tab) = tab {
            return Ok(Self::in_tab(tab, has_records.then_some(process)));
        }
        follower.check_channel()?;
        // Its name is about to change.
        let word = agent.session_id.unwrap_or(agent.name);
        Ok(Self { place: Place::Elsewhere { word }, tab: None, agent: Some(process) })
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
