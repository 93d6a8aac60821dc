//! What our records hold of the agent that stands for a target.

use handover_display_core::{Result, Surface, Tab, TabRecord};
use handover_roster::Fate;
use handover_sys::process::{Life, ProcessId};

use crate::directory::Run;
use crate::site::Site;
use crate::state::{Place, ReceiverRecord, RunState};
use crate::{Event, TargetReport, TargetState};

#[derive(Debug, Clone)]
pub(crate) struct Receiver {
    pub(crate) saved: ReceiverRecord,
    /// Its tab, or why its backend cannot be used. Absent for a receiver started with `--here`, or in no tab.
    pub(crate) tab: Option<Result<Tab>>,
}

impl Receiver {
    /// Fails only if its record is damaged, and nothing else says where it is.
    pub(crate) async fn find(site: &Site, state: &RunState, target: &str) -> Result<Option<Self>> {
        // Core records the name before the program starts, so it is there even if we were killed.
        let opened = TabRecord::named(&site.context, &state.tab_name(target)).ok().flatten();
        let saved = match (state.receiver(target), opened) {
            (Ok(Some(saved)), Some(opened)) if saved.place.surface() == Some(&opened.surface) => saved,
            (_, Some(opened)) => ReceiverRecord {
                since_ms: opened.opened_at_ms,
                ..ReceiverRecord::new(Place::Opened { surface: opened.surface }, None)
            },
            (Ok(Some(saved)), None) => saved,
            (Ok(None), None) => return Ok(None),
            (Err(damage), None) => return Err(damage),
        };
        let tab = match &saved.place {
            Place::Opened { surface } | Place::Pasted { surface } => Some(site.tab(surface).await),
            Place::Here { .. } | Place::Elsewhere { .. } => None,
        };
        Ok(Some(Self { saved, tab }))
    }

    pub(crate) fn surface(&self) -> Option<&Surface> {
        self.saved.place.surface()
    }

    /// Its tab, whoever opened it.
    pub(crate) fn shown_in(&self) -> Option<&Tab> {
        self.tab.as_ref()?.as_ref().ok()
    }

    /// Its tab, if we opened it.
    pub(crate) fn own_tab(&self) -> Option<&Tab> {
        self.shown_in().filter(|_| matches!(self.saved.place, Place::Opened { .. }))
    }

    /// The life of the command that we started for it.
    pub(crate) fn program_life(&self) -> Option<Life> {
        match &self.saved.place {
            Place::Here { process, .. } => Some(process.life()),
            _ => self.own_tab()?.program_life(),
        }
    }

    /// Withdraws a prompt that still waits, and closes its tab if we opened it. The user's own terminals are never closed.
    pub(crate) async fn dismiss(&self, site: &Site, target: &str) -> Result<()> {
        let stays = self.own_tab().is_none() && self.saved.agent.as_ref().is_some_and(ProcessId::is_running);
        if !self.withdraw_prompt(site).await && stays {
            let warning = "cannot be withdrawn, so its agent may still read it; its answer will be refused";
            site.voice.tell(Event::Warning(format!("the prompt for {target} {warning}")));
        }
        if let (Place::Opened { .. }, Some(tab)) = (&self.saved.place, &self.tab) {
            tab.clone()?.close().await?;
        }
        Ok(())
    }

    /// The user's own agent outlasts a target that is given up, and must not keep its name.
    pub(crate) fn give_name_back(&self, site: &Site, run: &Run) {
        if let Some(agent) = self.saved.agent.as_ref().filter(|_| self.saved.place.word_for_into().is_some()) {
            // It still takes messages under either name.
            let _ = site.roster().cancel_enrolment(agent, &run.dir);
        }
    }

    /// Whether no message of ours waits any more.
    async fn withdraw_prompt(&self, site: &Site) -> bool {
        let (Some(message), roster) = (&self.saved.message, site.roster()) else { return true };
        let Ok(Some(mut tracker)) = roster.track(&message.id) else { return true };
        // Asked first, because a withdrawal may start the agent's program.
        match tracker.fate().await {
            Ok(Fate::NoTrace | Fate::Taken | Fate::Answered(_) | Fate::Unanswered(_) | Fate::Dropped(_)) => true,
            _ => roster.withdraw(&message.id).await == Ok(true),
        }
    }

    pub(crate) fn report(&self) -> TargetReport {
        TargetReport {
            state: TargetState::Running,
            surface: self.surface().cloned(),
            command: self.saved.command.clone(),
            attach: self.shown_in().and_then(|tab| tab.record()?.attach.clone()),
            why_unseen: self.shown_in().and_then(|tab| tab.record()?.why_unseen.clone()),
            placement: self.own_tab().and_then(Tab::record).map(|record| record.placement),
            why_no_split: self.own_tab().and_then(|tab| tab.record()?.why_no_split.clone()),
            ..TargetReport::default()
        }
    }
}
