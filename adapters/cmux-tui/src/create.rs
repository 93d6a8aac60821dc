//! Opening a tab: beside the caller's, or in which workspace.

use handover_display_core::{Created, Error, ErrorKind, Poll, Result, SurfaceSpec};
use serde::Deserialize;
use serde_json::json;

use crate::connection::{Connection, not_understood};
use crate::server::Server;
use crate::terminal::{TerminalId, TerminalState, is_id, keeper};

/// The workspace for tabs that have no other to go to.
const OWN_WORKSPACE: &str = "handover";
/// With more, a durable server of 0.13.4 stalls and then shuts down. An ended terminal counts while it has a tab.
const MAX_TERMINALS: usize = 64;
/// From here on, openers that run side by side could pass the limit together.
const NEAR_THE_LIMIT: usize = MAX_TERMINALS / 2;

#[derive(Deserialize)]
struct Snapshot {
    cursor: Cursor,
    workspaces: Vec<Workspace>,
    tabs: Vec<Tab>,
    clients: Vec<Client>,
    terminals: Vec<TerminalState>,
}

#[derive(Deserialize)]
struct Cursor {
    revision: String,
}

#[derive(Deserialize)]
struct Workspace {
    id: String,
    name: Option<String>,
    focused: bool,
}

#[derive(Deserialize)]
struct Tab {
    content_id: Option<String>,
    pane_id: String,
}

#[derive(Deserialize)]
struct Client {
    attached_terminal_ids: Vec<String>,
}

#[derive(Deserialize)]
struct NewWorkspace {
    workspace_id: String,
}

#[derive(Deserialize)]
struct NewTerminal {
    terminal_id: String,
}

pub(crate) async fn create(server: &Server, spec: &SurfaceSpec) -> Result<Created> {
    let mut connection = server.connect().await?;
    let poll = Poll::within(server.context.call_timeout());
    loop {
        match try_create(server, &mut connection, spec).await {
            // Nothing was opened: another opener came first, or the place was closed under us.
            Err(error) if matches!(error.kind(), ErrorKind::Conflict | ErrorKind::Gone) && poll.again().await => {}
            result => return result,
        }
    }
}

async fn try_create(server: &Server, connection: &mut Connection, spec: &SurfaceSpec) -> Result<Created> {
    let snapshot: Snapshot = connection.read("session.snapshot", json!({})).await?;
    let caller = server.nominee().filter(|_| spec.workspace.is_none());
    let callers_tab = caller.as_ref().and_then(|caller| snapshot.tab_of(caller));

    let mut params =
        json!({"name": spec.title, "cwd": spec.cwd.to_string_lossy(), "argv": spec.command, "on_exit": "close"});
    let count = snapshot.terminals.iter().filter(|terminal| !terminal.has_exited() || terminal.has_tab()).count();
    if count >= MAX_TERMINALS && !is_ephemeral(connection, &snapshot).await {
        let message =
            format!("cmux-tui has {count} terminals, and its limit is {MAX_TERMINALS}: one more would hang it");
        return Err(Error::new(ErrorKind::Refused, message).with_hint("close some, which `cmux terminal list` shows"));
    }
    if count >= NEAR_THE_LIMIT {
        params["expected_revision"] = snapshot.cursor.revision.as_str().into();
    }
    let operation = match callers_tab {
        Some(tab) => {
            params["pane"] = tab.pane_id.as_str().into();
            "pane.run"
        }
        None => {
            params["workspace"] = workspace(connection, &snapshot, spec.workspace.as_deref()).await?.into();
            "workspace.run"
        }
    };
    let NewTerminal { terminal_id } = connection.change(operation, params).await?;
    let terminal = TerminalId::parse(&terminal_id).ok_or_else(|| not_understood(&terminal_id))?;
    let is_in_view = callers_tab.is_some() && caller.is_some_and(|caller| snapshot.is_watched(&caller));
    Ok(Created::new(server.surface(&terminal), (!is_in_view).then(|| server.attach_command(&terminal))))
}

async fn is_ephemeral(connection: &mut Connection, snapshot: &Snapshot) -> bool {
    let live = snapshot.terminals.iter().find(|terminal| !terminal.has_exited());
    let Some(id) = live.and_then(|terminal| TerminalId::parse(&terminal.id)) else { return false };
    keeper(connection, &id).await.is_some_and(|keeper| Some(keeper) == connection.server_pid())
}

/// The id of the chosen workspace, else of the focused one. A name that none has is created.
async fn workspace(connection: &mut Connection, snapshot: &Snapshot, chosen: Option<&str>) -> Result<String> {
    let fits = |workspace: &&Workspace| match chosen {
        Some(chosen) => workspace.id == chosen || workspace.name.as_deref() == Some(chosen),
        None => workspace.focused,
    };
    let ids: Vec<_> = snapshot.workspaces.iter().filter(fits).map(|workspace| workspace.id.as_str()).collect();
    let name = chosen.unwrap_or(OWN_WORKSPACE);
    match ids[..] {
        [id] => Ok(id.to_owned()),
        [] if is_id("ws_", name) => {
            Err(Error::invalid(format!("there is no workspace {name}"), "`cmux workspace list` shows the ids"))
        }
        [] => {
            // Names need not be unique. The revision keeps openers that run side by side from making one each.
            let params =
                json!({"name": name, "initial_content": "empty", "expected_revision": snapshot.cursor.revision});
            Ok(connection.change::<NewWorkspace>("workspace.create", params).await?.workspace_id)
        }
        _ => Err(Error::new(ErrorKind::Refused, format!("several workspaces are named {name:?}"))
            .with_hint(format!("choose one by its id: {}", ids.join(", ")))),
    }
}

impl Snapshot {
    fn tab_of(&self, terminal: &TerminalId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.content_id.as_deref() == Some(terminal.as_str()))
    }

    fn is_watched(&self, terminal: &TerminalId) -> bool {
        self.clients.iter().flat_map(|client| &client.attached_terminal_ids).any(|id| id == terminal.as_str())
    }
}
