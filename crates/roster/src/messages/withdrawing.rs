//! Taking back a message that still waits.

use handover_agents::census;
use handover_sys::Result;

use super::record::{Record, Stage};
use crate::site::Site;

/// Whether the message with this id is withdrawn, by this call or an earlier one.
pub(crate) async fn withdraw(site: &Site, id: &str) -> Result<bool> {
    let Some(mut record) = Record::load(site, id)? else { return Ok(false) };
    if matches!(record.stage, Stage::Sending { .. } | Stage::Sent)
        && census::channel(&record.address, site.context.vars())?.withdraw(record.message()).await?
    {
        record.stage = Stage::Withdrawn;
        // Without it, a later call finds no trace of the message.
        let _ = record.save(site);
    }
    Ok(record.stage == Stage::Withdrawn)
}
