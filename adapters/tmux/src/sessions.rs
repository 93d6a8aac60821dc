//! Which session to go by. A window can be linked into several, and then has a row in each.

use handover_display_core::{ErrorKind, Result};

use crate::client::Client;
use crate::pane::Pane;

/// Every pane of the server, once for each session that shows it.
pub(crate) async fn rows(client: &Client) -> Result<Vec<Pane>> {
    list(client, Pane::FORMAT, Pane::parse).await
}

/// The same, or none if no server is running.
pub(crate) async fn rows_if_any(client: &Client) -> Result<Vec<Pane>> {
    list_if_any(client, Pane::FORMAT, Pane::parse).await
}

/// As [`rows_if_any`], in another format.
pub(crate) async fn list_if_any<T>(client: &Client, format: &str, parse: fn(&str) -> Option<T>) -> Result<Vec<T>> {
    match list(client, format, parse).await {
        Err(error) if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Gone) => Ok(Vec::new()),
        result => result,
    }
}

async fn list<T>(client: &Client, format: &str, parse: fn(&str) -> Option<T>) -> Result<Vec<T>> {
    Ok(client.output(&["list-panes", "-a", "-F", format]).await?.lines().filter_map(parse).collect())
}

/// The pane that the caller's variables name, unless they are left from an earlier server, where it is best in view.
pub(crate) fn callers_pane<'a>(client: &Client, rows: &'a [Pane]) -> Option<&'a Pane> {
    let named = rows.iter().filter(|pane| is_callers(client, pane));
    named.max_by_key(|pane| (pane.is_watched, pane.is_current, pane.session_activity))
}

pub(crate) fn is_callers(client: &Client, pane: &Pane) -> bool {
    client.nominee().is_some_and(|nominee| {
        pane.identity.pane_id == nominee.pane_id && pane.identity.server.pid.to_string() == nominee.server_pid
    })
}

/// Of one pane's rows, that of the session in which the user typed last. Where that does not decide, as when
/// nobody is attached, one that the caller `prefers`.
pub(crate) fn in_use<'a>(rows: impl Iterator<Item = &'a Pane>, prefers: impl Fn(&Pane) -> bool) -> Option<&'a Pane> {
    rows.max_by_key(|pane| (pane.is_watched.then_some(pane.session_activity), prefers(pane), pane.session_activity))
}
