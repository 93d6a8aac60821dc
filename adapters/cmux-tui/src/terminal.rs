//! What identifies a terminal, and what the host says of one.

use handover_display_core::{Error, ErrorKind, Health, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::connection::{Connection, not_understood};

/// A full id. The host reads any other word as a name, or as the focused terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct TerminalId(String);

impl TerminalId {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        is_id("term_", text).then(|| Self(text.to_owned()))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

pub(crate) fn is_id(prefix: &str, text: &str) -> bool {
    text.strip_prefix(prefix).is_some_and(|digits| {
        digits.len() == 32 && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

/// A terminal, which lives on without a tab when a person closes that.
#[derive(Deserialize)]
pub(crate) struct TerminalState {
    pub(crate) id: String,
    lifecycle: String,
    /// Required, though it may be null: a reply without it must not read as a closed tab.
    #[serde(deserialize_with = "Option::deserialize")]
    tab_id: Option<String>,
    #[serde(default)]
    exit: Value,
    pub(crate) cols: Option<u32>,
    pub(crate) rows: Option<u32>,
}

impl TerminalState {
    /// A terminal that no longer exists is the error `Gone`.
    pub(crate) async fn of(connection: &mut Connection, id: &TerminalId) -> Result<Self> {
        let state: Self = connection.read("terminal.get", json!({"terminal": id})).await?;
        if state.id != id.0 {
            return Err(not_understood(format!("asked for {}, and was told of {}", id.0, state.id)));
        }
        Ok(state)
    }

    pub(crate) fn has_exited(&self) -> bool {
        self.lifecycle == "exited"
    }

    pub(crate) fn has_tab(&self) -> bool {
        self.tab_id.is_some()
    }
}

/// The health of a terminal that is in a tab. Any other is the error `Gone`.
pub(crate) async fn shown_health(connection: &mut Connection, id: &TerminalId) -> Result<Health> {
    health_of(&TerminalState::of(connection, id).await?)
}

/// As [`shown_health`].
pub(crate) fn health_of(state: &TerminalState) -> Result<Health> {
    match state.lifecycle.as_str() {
        "launching" => Ok(Health::Starting),
        "running" if state.has_tab() => Ok(Health::Running),
        "running" => Err(Error::new(ErrorKind::Gone, "the tab is gone, though its program runs on unseen")
            .with_hint("close its handle to end the program")),
        "exited" if state.has_tab() => {
            Ok(Health::Exited { code: i32::deserialize(&state.exit["outcome"]["code"]).ok() })
        }
        "exited" => Err(Error::gone()),
        unknown => Err(not_understood(format!("the terminal's state is {unknown:?}"))),
    }
}

/// The id of a terminal's first process. The host keeps it after an exit, when it may name another process.
pub(crate) async fn root_process(connection: &mut Connection, id: &TerminalId) -> Result<Option<u32>> {
    #[derive(Deserialize)]
    struct Process {
        pid: Option<u32>,
    }
    Ok(connection.read::<Process>("terminal.process.get", json!({"terminal": id})).await?.pid)
}

/// The parent of a live terminal's first process: an ephemeral server, or a durable one's process for this terminal.
pub(crate) async fn keeper(connection: &mut Connection, id: &TerminalId) -> Option<u32> {
    Some(handover_sys::process::Process::of(root_process(connection, id).await.ok()??)?.parent)
}
