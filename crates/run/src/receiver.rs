//! The agent that stands for a target: where it is, and whether it still runs.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{Health, Result, Surface, Tab, TabRecord};
use serde::{Deserialize, Serialize};

use crate::Handover;
use crate::record::{RECORD_VERSION, RunState};

/// How long a tab whose opener was killed gets to start or to close itself.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(20);

/// `receiver-<target>.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct ReceiverRecord {
    version: u32,
    /// The command, without its prompt and secrets.
    pub(crate) command: Option<String>,
    pub(crate) place: Place,
}

impl ReceiverRecord {
    pub(crate) fn new(place: Place, command: Option<&str>) -> Self {
        Self { version: RECORD_VERSION, command: command.map(str::to_owned), place }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Place {
    /// A tab that we opened.
    Opened { surface: Surface },
    /// The user's own tab, into which the prompt was pasted.
    Pasted { surface: Surface },
    /// A terminal that `launch --here` took over.
    Here { process: ProcessId, surface: Option<Surface> },
}

#[derive(Debug, Clone)]
pub(crate) struct Receiver {
    pub(crate) place: Place,
    pub(crate) command: Option<String>,
    /// Absent for a receiver started with `--here`.
    pub(crate) tab: Option<Tab>,
}

impl Receiver {
    pub(crate) async fn find(handover: &Handover, state: &RunState, target: &str) -> Result<Option<Self>> {
        let saved = state.receiver(target)?;
        let command = saved.as_ref().and_then(|saved| saved.command.clone());
        // Core records the name before the program starts, so it is there even if we were killed.
        let opened = TabRecord::named(&handover.context, &state.tab_name(target))?
            .map(|record| Place::Opened { surface: record.surface });
        let Some(place) = opened.or(saved.map(|saved| saved.place)) else { return Ok(None) };
        let tab = match &place {
            Place::Opened { surface } | Place::Pasted { surface } => {
                Some(handover.registry.tab(&handover.context, surface).await?)
            }
            Place::Here { .. } => None,
        };
        Ok(Some(Self { place, command, tab }))
    }

    pub(crate) fn surface(&self) -> Option<&Surface> {
        match &self.place {
            Place::Opened { surface } | Place::Pasted { surface } => Some(surface),
            Place::Here { surface, .. } => surface.as_ref(),
        }
    }

    pub(crate) async fn health(&self) -> Result<Health> {
        match (&self.tab, &self.place) {
            (Some(tab), _) => tab.health().await,
            (None, Place::Here { process, .. }) if ProcessId::try_of(process.pid())?.as_ref() == Some(process) => {
                Ok(Health::Running)
            }
            (None, _) => Ok(Health::Exited { code: None }),
        }
    }

    /// Whether its program runs or is about to.
    pub(crate) async fn is_live(&self) -> Result<bool> {
        let has_started = match &self.tab {
            Some(tab) => tab.settle(SETTLE_TIMEOUT).await?,
            None => true,
        };
        Ok(has_started && !self.health().await?.has_ended())
    }

    /// Closes its tab if we opened it. The user's own terminals are never closed.
    pub(crate) async fn close(&self) -> Result<()> {
        if let (Place::Opened { .. }, Some(tab)) = (&self.place, &self.tab) {
            tab.close().await?;
        }
        Ok(())
    }
}
