//! Ending a terminal. Closing its tab alone would leave the program running.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{Closed, Poll, Result, unless_gone};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::connection::Connection;
use crate::server::Server;
use crate::terminal::{TerminalId, TerminalState, keeper};

const TEARDOWN_WAIT: Duration = Duration::from_secs(2);

pub(crate) async fn close(server: &Server, connection: &mut Connection, id: &TerminalId) -> Result<Closed> {
    // A terminal whose program ended may be reported missing, and yet stay listed until it is closed.
    let state = unless_gone(TerminalState::of(connection, id).await)?;
    let is_live = state.as_ref().is_some_and(|state| !state.has_exited());
    // A caller that closes its own tab has only a moment left, and must not spend it waiting.
    let should_wait = is_live && server.nominee().as_ref() != Some(id);
    let holder = if should_wait { holder(connection, id).await } else { None };
    connection.change::<IgnoredAny>("terminal.close", json!({"terminal": id})).await?;

    // The server answers first and tears the terminal down afterwards. It may then reconnect to the
    // other terminals, which costs a write to them 2 s, so the close is not over until then.
    let poll = Poll::within(TEARDOWN_WAIT);
    while holder.as_ref().is_some_and(ProcessId::is_running) && poll.again().await {}
    Ok(if is_live || state.is_some_and(|state| state.has_tab()) { Closed::Closed } else { Closed::AlreadyGone })
}

/// The process in which a durable server keeps this one terminal. An ephemeral server has none.
async fn holder(connection: &mut Connection, id: &TerminalId) -> Option<ProcessId> {
    keeper(connection, id).await.filter(|keeper| Some(*keeper) != connection.server_pid()).and_then(ProcessId::of)
}
