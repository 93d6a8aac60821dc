//! Taking back a message that still waits.

use handover_sys::Result;

use super::record::{Record, Stage};
use crate::site::Site;

/// Whether the message with this id is withdrawn, by this call or an earlier one.
pub(crate) async fn withdraw(site: &Site, id: &str) -> Result<bool> {
    let Some(mut record) = Record::load(site, id)? else { return Ok(false) };
    if record.is_open() && record.channel(site)?.withdraw(record.message()).await? {
        record.advance(site, Stage::Withdrawn);
    }
    Ok(record.stage == Stage::Withdrawn)
}
