//! Writing to a terminal, once the server is seen to reach it.

use handover_display_core::{Delivery, Error, ErrorKind, Health, Input, Poll, Result};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::connection::{Connection, Refusal};
use crate::screen::wants_paste_markers;
use crate::server::Server;
use crate::terminal::{TerminalId, shown_health};

pub(crate) async fn send(
    server: &Server,
    connection: &mut Connection,
    id: &TerminalId,
    input: &Input,
) -> Result<Delivery> {
    wait_until_writable(server, connection, id).await?;
    let (operation, params) = match input {
        Input::Key { key } => ("terminal.input.keys", json!({"terminal": id, "keys": [key]})),
        Input::Text { .. } => {
            // One write, so that no other sender comes between the paste and its Enter.
            let bytes = input.bytes(wants_paste_markers(connection, id).await?);
            ("terminal.input.write", json!({"terminal": id, "text": String::from_utf8_lossy(&bytes)}))
        }
    };
    match connection.change(operation, params).await {
        Ok(IgnoredAny) => Ok(Delivery::Accepted),
        Err(failure) if failure.was_rejected => Err(failure.error),
        Err(failure) => Err(failure.error.possibly_delivered()),
    }
}

/// The host accepts input for a terminal that has lost its tab, and sometimes for one that has exited.
/// It drops input for one that it is still connecting to, as it is just after a restart.
async fn wait_until_writable(server: &Server, connection: &mut Connection, id: &TerminalId) -> Result<()> {
    let poll = Poll::within(server.context.call_timeout());
    loop {
        let (obstacle, hint) = match shown_health(connection, id).await? {
            Health::Running if !loses_confirmation(connection, id).await? => return Ok(()),
            Health::Running => (
                "cmux-tui confirms no write to the tab's terminal",
                "nothing was sent: check that its program reads its input, or close the tab and open another",
            ),
            Health::Starting => (
                "cmux-tui is still connecting to the tab's terminal",
                "nothing was sent: try again, or check `cmux server status`",
            ),
            _ => {
                return Err(Error::new(ErrorKind::Refused, "the tab's program has exited")
                    .with_hint("read its last screen, then close the tab"));
            }
        };
        if !poll.again().await {
            return Err(Error::new(ErrorKind::Timeout, obstacle).with_hint(hint).retryable());
        }
    }
}

/// As terminals open and close, a durable server divides its memory for images anew and reconnects to each of them.
/// Nothing shows that but a lost confirmation, so an empty write, which is safe to repeat, goes first.
async fn loses_confirmation(connection: &mut Connection, id: &TerminalId) -> Result<bool> {
    match connection.change("terminal.input.write", json!({"terminal": id, "text": ""})).await.map_err(Error::from) {
        Ok(IgnoredAny) => Ok(false),
        // Any other refusal is for the real write to meet and report.
        Err(error) if error.detail::<Refusal>().is_some() => Ok(error.kind() == ErrorKind::Timeout),
        Err(error) => Err(error),
    }
}
