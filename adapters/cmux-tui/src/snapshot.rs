//! All that the server holds at one moment, and whether it can hold more.

use handover_display_core::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::connection::Connection;
use crate::terminal::{TerminalId, TerminalState, keeper};

/// With more, a durable server of 0.13.4 stalls and then shuts down. An ended terminal counts while it has a tab.
const MAX_TERMINALS: usize = 64;
/// From here on, openers that run side by side could pass the limit together.
const NEAR_THE_LIMIT: usize = MAX_TERMINALS / 2;

#[derive(Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) cursor: Cursor,
    pub(crate) workspaces: Vec<Workspace>,
    #[serde(default)]
    pub(crate) screens: Vec<Screen>,
    tabs: Vec<Tab>,
    clients: Vec<Client>,
    terminals: Vec<TerminalState>,
}

#[derive(Deserialize)]
pub(crate) struct Cursor {
    pub(crate) revision: String,
}

#[derive(Deserialize)]
pub(crate) struct Workspace {
    pub(crate) id: String,
    pub(crate) name: Option<String>,
    pub(crate) focused: bool,
}

#[derive(Deserialize)]
pub(crate) struct Screen {
    /// Only a split reads it, so that a new kind of layout stops no tab.
    #[serde(default)]
    pub(crate) layout: Value,
}

#[derive(Deserialize)]
pub(crate) struct Tab {
    content_id: Option<String>,
    pub(crate) pane_id: String,
}

#[derive(Deserialize)]
struct Client {
    attached_terminal_ids: Vec<String>,
    #[serde(default)]
    sizes: Vec<Shown>,
}

/// The room that a viewer gives a terminal: none while that is out of its view.
#[derive(Deserialize)]
struct Shown {
    terminal_id: Option<String>,
    cols: Option<u32>,
    rows: Option<u32>,
}

impl Snapshot {
    pub(crate) async fn take(connection: &mut Connection) -> Result<Self> {
        connection.read("session.snapshot", json!({})).await
    }

    pub(crate) fn tab_of(&self, terminal: &TerminalId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.content_id.as_deref() == Some(terminal.as_str()))
    }

    pub(crate) fn is_watched(&self, terminal: &TerminalId) -> bool {
        self.clients.iter().flat_map(|client| &client.attached_terminal_ids).any(|id| id == terminal.as_str())
    }

    /// The columns and rows in which the narrowest viewer shows a terminal.
    pub(crate) fn shown_size(&self, terminal: &TerminalId) -> Option<(u32, u32)> {
        let sizes = self.clients.iter().flat_map(|client| &client.sizes);
        let its = sizes.filter(|shown| shown.terminal_id.as_deref() == Some(terminal.as_str()));
        its.filter_map(|shown| shown.cols.zip(shown.rows)).min()
    }

    /// The columns and rows that a terminal's program draws on.
    pub(crate) fn own_size(&self, terminal: &TerminalId) -> Option<(u32, u32)> {
        self.state_of(terminal).and_then(|state| state.cols.zip(state.rows))
    }

    pub(crate) fn state_of(&self, terminal: &TerminalId) -> Option<&TerminalState> {
        self.terminals.iter().find(|state| state.id == terminal.as_str())
    }

    pub(crate) fn ended_in_tabs(&self) -> Vec<TerminalId> {
        let ended = self.terminals.iter().filter(|terminal| terminal.has_exited() && terminal.has_tab());
        ended.filter_map(|terminal| TerminalId::parse(&terminal.id)).collect()
    }

    /// Refuses if `more` terminals would hang the server. Near that, `params` are tied to this snapshot.
    pub(crate) async fn admit(&self, connection: &mut Connection, more: usize, params: &mut Value) -> Result<()> {
        let count = self.terminals.iter().filter(|terminal| !terminal.has_exited() || terminal.has_tab()).count();
        if count + more > MAX_TERMINALS && !self.is_ephemeral(connection).await {
            let message =
                format!("cmux-tui has {count} terminals, and its limit is {MAX_TERMINALS}: more would hang it");
            return Err(
                Error::new(ErrorKind::Refused, message).with_hint("close some, which `cmux terminal list` shows")
            );
        }
        if count >= NEAR_THE_LIMIT {
            params["expected_revision"] = self.cursor.revision.as_str().into();
        }
        Ok(())
    }

    async fn is_ephemeral(&self, connection: &mut Connection) -> bool {
        let live = self.terminals.iter().find(|terminal| !terminal.has_exited());
        let Some(id) = live.and_then(|terminal| TerminalId::parse(&terminal.id)) else { return false };
        keeper(connection, &id).await.is_some_and(|keeper| Some(keeper) == connection.server_pid())
    }
}
