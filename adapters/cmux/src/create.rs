//! Opening a tab: in which workspace, and without moving the focus.

use std::collections::BTreeSet;

use handover_display_core::{Created, Error, ErrorKind, Result, Surface, SurfaceSpec, shell};
use serde::Deserialize;
use serde_json::json;

use crate::NAME;
use crate::client::{Client, Done};
use crate::failure::not_understood;
use crate::tabs::{self, Tab, callers_tab, callers_workspace};
use crate::uuid::Uuid;

/// Goes before a tab's command. The app runs its first word as a login shell, and `env` keeps `sh`
/// from reading `.profile`. The app also never closes a tab whose process ends within 250 ms.
const WRAPPER: [&str; 5] =
    ["/usr/bin/env", "/bin/sh", "-c", r#"trap : INT QUIT TSTP; /bin/sleep 0.3 & "$@"; wait"#, "handover-display"];

#[derive(Deserialize)]
struct Opened {
    workspace_id: Uuid,
    surface_id: Uuid,
}

pub(crate) async fn create(client: &Client, spec: &SurfaceSpec) -> Result<Created> {
    let before = tabs::list(client).await?;
    let callers = workspace_of_caller(client, &before);
    let workspace = match &spec.workspace {
        Some(wanted) => chosen_workspace(wanted, &before)?,
        None => callers.clone(),
    };
    let command = shell::join(WRAPPER.into_iter().chain(spec.command.iter().map(String::as_str)));
    let mut params =
        json!({ "working_directory": spec.cwd.to_string_lossy(), "initial_command": command, "focus": false });
    let method = if let Some(workspace) = &workspace {
        params["workspace_id"] = json!(workspace);
        params["type"] = json!("terminal");
        "surface.create"
    } else {
        params["title"] = json!(spec.workspace.as_ref().unwrap_or(&spec.title));
        "workspace.create"
    };
    let Opened { workspace_id, surface_id: id } = client.act(method, &params).await.map_err(|failure| {
        match (failure.error.kind(), failure.error.host_words()) {
            (ErrorKind::Gone, Some(words)) => no_such_workspace().with_host_words(words),
            _ => failure.error,
        }
    })?;

    // A handle for a tab that was already there would later close it.
    if before.iter().any(|tab| tab.surface_id == id) || callers_tab(&client.context).as_ref() == Some(&id) {
        return Err(not_understood(format!("cmux named the existing tab {id} as the new one")));
    }
    if workspace.as_ref().is_some_and(|wanted| *wanted != workspace_id) {
        return Err(not_understood(format!("cmux opened the tab in another workspace, {workspace_id}")));
    }
    let (tab, ()) = tokio::try_join!(tabs::find(client, &id), rename(client, &id, &spec.title))?;
    // Its command may have ended already. No tab matches that handle.
    let ended = || Surface::new(NAME, client.server(), id.to_string(), "ended");
    let attach = (callers != Some(workspace_id)).then(|| client.focus_command(&id));
    Ok(Created::new(tab.map_or_else(ended, |tab| tab.handle(client)), attach))
}

async fn rename(client: &Client, id: &Uuid, title: &str) -> Result<()> {
    if title.trim().is_empty() {
        return Ok(());
    }
    match client.act_on::<Done>(id, "tab.action", json!({ "action": "rename", "title": title })).await {
        Err(failure) if failure.code != "not_found" => Err(failure.into()),
        _ => Ok(()),
    }
}

/// Where the caller's tab is now, or else the workspace in its variables if that is still open.
fn workspace_of_caller(client: &Client, tabs: &[Tab]) -> Option<Uuid> {
    let id = callers_tab(&client.context);
    let current =
        tabs.iter().filter(|tab| Some(&tab.surface_id) == id.as_ref()).find_map(|tab| tab.workspace_id.clone());
    let is_open = |first: &Uuid| tabs.iter().any(|tab| tab.workspace_id.as_ref() == Some(first));
    current.or_else(|| callers_workspace(&client.context).filter(is_open))
}

/// The workspace with this UUID or title. `None` asks for a new one with that title.
fn chosen_workspace(wanted: &str, tabs: &[Tab]) -> Result<Option<Uuid>> {
    if let Some(id) = Uuid::parse(wanted.trim()) {
        return Ok(Some(id));
    }
    if wanted.strip_prefix("workspace:").is_some_and(|number| number.parse::<u64>().is_ok()) {
        let hint = "pass the workspace's title, or its UUID from `cmux --id-format uuids list-workspaces`";
        return Err(Error::invalid(format!("{wanted} may name another workspace after cmux restarts"), hint));
    }
    let titled = tabs.iter().filter(|tab| tab.workspace_title.as_deref() == Some(wanted.trim()));
    let mut matches: BTreeSet<_> = titled.filter_map(|tab| tab.workspace_id.clone()).collect();
    if matches.len() > 1 {
        let ids: Vec<_> = matches.iter().map(Uuid::to_string).collect();
        return Err(Error::new(ErrorKind::Refused, format!("several workspaces are called {wanted:?}"))
            .with_hint(format!("pass one of their UUIDs: {}", ids.join(", "))));
    }
    Ok(matches.pop_first())
}

fn no_such_workspace() -> Error {
    Error::invalid("cmux has no such workspace", "`cmux --id-format uuids list-workspaces` shows the open ones")
}
