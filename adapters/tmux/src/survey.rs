//! The states of many panes, from one list.

use handover_display_core::{Health, Listing, Result};

use crate::client::Client;
use crate::pane::{Identity, health};
use crate::sessions::list_if_any;

/// `identities` has `None` for a handle that names no pane here.
pub(crate) async fn survey(client: &Client, identities: &[Option<Identity>]) -> Result<Vec<Listing>> {
    let format = format!("{} #{{pane_dead}} #{{pane_dead_status}}", Identity::FORMAT);
    let rows = list_if_any(client, &format, row).await?;
    let answering = rows.first().map(|(identity, _)| identity.server.pid);
    let listing_of = |identity: &Identity| match rows.iter().find(|(listed, _)| listed == identity) {
        Some((_, health)) => Listing::Known(*health),
        None if answering == Some(identity.server.pid) || identity.server.has_ended(identity.root_pid) => {
            Listing::Known(Health::Gone)
        }
        None => Listing::Unclear,
    };
    Ok(identities.iter().map(|identity| identity.as_ref().map_or(Listing::Unclear, listing_of)).collect())
}

pub(crate) fn row(line: &str) -> Option<(Identity, Health)> {
    let mut last_fields = line.rsplit(' ');
    let (status, dead) = (last_fields.next()?, last_fields.next()?);
    Some((Identity::in_line(line)?, health(dead, status)))
}
