//! Our latest message to an agent, for whoever must not overtake it.

use handover_agents::live::{Channel, Fate, Turns};
use handover_sys::process::ProcessId;
use handover_sys::{ErrorKind, Result};

use super::record::Record;
use crate::site::{self, Site};

const LATEST: &str = "latest-message.json";

/// What a message whose turn has not ended waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pending {
    ItsTurn,
    OnAPerson,
    ItsReply,
}

pub(crate) struct InFlight {
    pub(super) record: Record,
    channel: Box<dyn Channel>,
    is_over: bool,
}

impl InFlight {
    /// Makes `record` the latest to its agent.
    pub(super) fn note(site: &Site, record: &Record) -> Result<()> {
        site::write(&site.folder_of(&record.address.process)?.join(LATEST), &record.id)
    }

    /// The latest to this agent, unless it is known to be over.
    pub(crate) fn to(site: &Site, agent: &ProcessId) -> Option<Self> {
        let id: String = site::read(&site.folder_of(agent).ok()?.join(LATEST)).ok()??;
        let record = Record::load(site, &id).ok()??;
        let channel = record.channel(site).ok()?;
        record.is_open().then_some(Self { record, channel, is_over: false })
    }

    /// Whether a message that was sent during its turn would change a reply that somebody waits for.
    pub(super) fn needs_whole_turn(&self) -> bool {
        self.record.is_awaited && self.channel.habits().turns == Turns::Joined
    }

    /// `None` once its turn has ended, or where nothing shows that it will have one.
    pub(crate) async fn pending(&mut self) -> Option<Pending> {
        if self.is_over {
            return None;
        }
        let pending = match self.channel.fate(self.record.message()).await {
            Ok(Fate::Queued | Fate::Suspended { is_taken: false }) => Some(Pending::ItsTurn),
            Ok(Fate::Held(_) | Fate::Parked(_)) => Some(Pending::OnAPerson),
            Ok(Fate::Taken | Fate::Suspended { is_taken: true }) => Some(Pending::ItsReply),
            Err(error) if error.kind() == ErrorKind::Timeout => Some(Pending::ItsTurn),
            _ => None,
        };
        self.is_over = pending.is_none();
        pending
    }
}
