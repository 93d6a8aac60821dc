//! Asking what has become of a message, for a caller that must send and withdraw nothing.

use handover_agents::live::{Channel, Fate};
use handover_sys::{Error, ErrorKind, Result};

use super::record::{Record, Stage};
use crate::site::Site;

/// One message that was sent, or was about to be.
#[derive(derive_more::Debug)]
#[debug("Tracker {{ id: {:?}, .. }}", record.id)]
pub struct Tracker {
    record: Record,
    channel: Box<dyn Channel>,
}

impl Tracker {
    pub(crate) fn of(site: &Site, id: &str) -> Result<Option<Self>> {
        let Some(record) = Record::load(site, id)? else { return Ok(None) };
        Ok(Some(Self { channel: record.channel(site)?, record }))
    }

    /// Its text, which a call that goes on with it must give again.
    pub fn text(&self) -> &str {
        &self.record.text
    }

    /// What the agent's own records say of it now. A text in that is the agent's, and is not redacted.
    pub async fn fate(&mut self) -> Result<Fate> {
        match &self.record.stage {
            Stage::Answered { reply } => Ok(Fate::Answered(reply.clone())),
            Stage::Withdrawn => Ok(Fate::Dropped(Error::new(ErrorKind::Refused, "the message was withdrawn"))),
            Stage::Sending { .. } | Stage::Sent => self.channel.fate(self.record.message()).await,
        }
    }
}
