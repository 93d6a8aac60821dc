//! Finding the ended tab of an open that was cut short.
//!
//! A durable server that dies as it opens a tab takes the terminal back when it starts again, but under a new id, and
//! does not close it when it ends. Only its command still tells which it is.

use handover_display_core::{Error, Result, unless_gone};
use serde::Deserialize;
use serde_json::json;

use crate::connection::Connection;
use crate::snapshot::Snapshot;
use crate::terminal::TerminalId;

/// Has a tab name itself by its script, whose path is its own.
pub(crate) const IDENTIFY: &str = r#"printf '%s\n' "cmux-tui ended:$0""#;

#[derive(Deserialize)]
struct Process {
    #[serde(default)]
    argv: Vec<String>,
}

/// The script in an id that [`IDENTIFY`] gave.
pub(crate) fn script_in(id: &str) -> Option<&str> {
    id.strip_prefix("ended:")
}

/// The ended terminal, still in a tab, that ran this script. With none, the error is `Gone`.
pub(crate) async fn find(connection: &mut Connection, script: &str) -> Result<TerminalId> {
    for id in Snapshot::take(connection).await?.ended_in_tabs() {
        let process = connection.read::<Process>("terminal.process.get", json!({"terminal": id})).await;
        if unless_gone(process)?.is_some_and(|it| it.argv.last().is_some_and(|it| it == script)) {
            return Ok(id);
        }
    }
    Err(Error::gone())
}
