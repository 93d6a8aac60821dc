//! What is stored of a message: `roster/messages/<digest of its id>/message.json`.

use std::path::{Path, PathBuf};

use handover_agents::census;
use handover_agents::live::{self, Address, Channel};
use handover_sys::process::{Life, ProcessId};
use handover_sys::token::short_digest;
use handover_sys::{Lock, Result, Sweep, files};
use serde::{Deserialize, Serialize};

use super::Message;
use crate::site::{self, Site};

pub(super) const VERSION: u32 = 1;
const FILE: &str = "message.json";

/// A message that was sent, or was about to be.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) version: u32,
    pub(super) id: String,
    /// The word by which the caller named the agent, and the agent's name then.
    pub(super) called: String,
    pub(super) agent: String,
    pub(super) address: Address,
    /// What names it in the agent's own records, and the place in them from before it was sent.
    pub(super) key: String,
    pub(super) mark: u64,
    pub(super) text: String,
    /// Somebody waits for its reply, so it is to have a turn of its own.
    pub(super) is_awaited: bool,
    pub(super) stage: Stage,
}

/// What we ourselves know of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub(super) enum Stage {
    /// It may or may not have gone out. The courier may be carrying it still.
    Sending {
        courier: Option<ProcessId>,
    },
    Sent,
    Withdrawn,
    /// Not every agent can be asked for a reply once it has ended.
    Answered {
        reply: String,
    },
}

/// The folder of the message with this id.
pub(super) fn folder(site: &Site, id: &str) -> Result<PathBuf> {
    Ok(site.folder("messages")?.join(short_digest(id, 32)))
}

impl Record {
    pub(super) fn load(site: &Site, id: &str) -> Result<Option<Self>> {
        site::read(&folder(site, id)?.join(FILE)).map_err(|error| {
            error.with_hint(
                "look in the agent's tab for the message, and only if it is not there send it with another id",
            )
        })
    }

    pub(super) fn save(&self, site: &Site) -> Result<()> {
        site::write(&folder(site, &self.id)?.join(FILE), self)
    }

    /// For a message that certainly did not go out, so that its id can be used again.
    pub(super) fn remove(&self, site: &Site) -> Result<()> {
        files::remove_file(&folder(site, &self.id)?.join(FILE))
    }

    /// Notes how far it has got. If that cannot be saved, a later call learns it from the agent's records.
    pub(super) fn advance(&mut self, site: &Site, stage: Stage) {
        self.stage = stage;
        let _ = self.save(site);
    }

    /// Whether only the agent's records can tell what has become of it.
    pub(super) fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Sending { .. } | Stage::Sent)
    }

    pub(super) fn channel(&self, site: &Site) -> Result<Box<dyn Channel>> {
        census::channel(&self.address, site.context.vars())
    }

    pub(super) fn message(&self) -> live::Message<'_> {
        live::Message { key: &self.key, text: &self.text, mark: self.mark }
    }
}

/// The process that an earlier call sent `message` to, when it named it by the same `word` or by its name.
pub(crate) fn recipient_of(site: &Site, message: &Message, word: &str) -> Result<Option<ProcessId>> {
    let record = message.id.as_deref().map(|id| Record::load(site, id)).transpose()?.flatten();
    Ok(record.filter(|record| record.called == word || record.agent == word).map(|record| record.address.process))
}

/// Clears the folders of the messages whose agents have ended, and of those that were never sent.
pub(crate) fn prune(site: &Site, sweep: &mut Sweep) -> Result<()> {
    let is_over = |folder: &Path| match site::read::<Record>(&folder.join(FILE)) {
        Ok(Some(record)) => record.address.process.life() == Life::Ended,
        _ => true,
    };
    for folder in files::entries(&site.folder("messages")?)? {
        // Held until it is gone. A record that a call wrote after our look would go too, and a repeat would send again.
        if sweep.is_old(&folder)
            && let Ok(Some(_no_call)) = Lock::existing(&folder).try_take()
            && is_over(&folder)
        {
            sweep.remove(&folder);
        }
    }
    Ok(())
}
