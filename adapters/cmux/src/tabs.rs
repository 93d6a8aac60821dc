//! The app's table of terminals, and the handles made from it.

use handover_display_core::{Context, Error, Health, Listing, Result, Surface};
use serde::Deserialize;
use serde_json::json;

use crate::NAME;
use crate::client::Client;
use crate::uuid::Uuid;

/// One row of `debug.terminals`, which covers every window and is in release builds too.
#[derive(Clone, Deserialize)]
pub(crate) struct Tab {
    pub(crate) surface_id: Uuid,
    /// A restored session keeps its UUIDs and has new processes. This tells the two apart.
    surface_created_at: Option<String>,
    /// Absent for a tab in the Dock, and for a closed one that has not been freed.
    pub(crate) workspace_id: Option<Uuid>,
    pub(crate) workspace_title: Option<String>,
    pub(crate) pane_id: Option<Uuid>,
    #[serde(rename = "runtime_surface_ready")]
    pub(crate) has_terminal: bool,
    /// It stays when the app frees the terminal.
    runtime_surface_created_at: Option<String>,
    #[serde(default)]
    teardown_requested: bool,
    /// What a shell last reported. It may be a nested terminal's, or left from before a restart.
    #[serde(rename = "tty")]
    pub(crate) reported_tty: Option<String>,
    surface_focused: Option<bool>,
    workspace_selected: Option<bool>,
    /// False for every window while another app is in front.
    window_key: Option<bool>,
}

/// The reply of `surface.list`: every surface of one workspace, browsers included.
#[derive(Deserialize)]
pub(crate) struct Siblings {
    pub(crate) workspace_id: Uuid,
    pub(crate) surfaces: Vec<Sibling>,
}

#[derive(Deserialize)]
pub(crate) struct Sibling {
    pub(crate) id: Uuid,
}

impl Tab {
    /// The app has ended its agent and its terminal to save memory, and resumes both when it is shown or gets input.
    pub(crate) fn is_hibernated(&self) -> bool {
        !self.has_terminal && self.runtime_surface_created_at.is_some()
    }

    /// `None` if it has one.
    pub(crate) fn health_without_a_terminal(&self) -> Option<Health> {
        (!self.has_terminal).then(|| if self.is_hibernated() { Health::Suspended } else { Health::Starting })
    }

    pub(crate) fn has_focus(&self) -> bool {
        [self.surface_focused, self.workspace_selected, self.window_key] == [Some(true); 3]
    }

    pub(crate) fn handle(&self, client: &Client) -> Surface {
        let created_at = self.surface_created_at.as_deref().unwrap_or_default();
        Surface::new(NAME, client.server(), self.surface_id.to_string(), created_at)
    }
}

pub(crate) async fn list(client: &Client) -> Result<Vec<Tab>> {
    #[derive(Deserialize)]
    struct Table {
        terminals: Vec<Tab>,
    }
    let Table { terminals } = client.ask("debug.terminals", &json!({})).await?;
    Ok(terminals.into_iter().filter(|tab| !tab.teardown_requested).collect())
}

/// The open terminal that has this UUID now.
pub(crate) async fn find(client: &Client, id: &Uuid) -> Result<Option<Tab>> {
    let Some(tab) = row_of(&list(client).await?, id).cloned() else { return Ok(None) };
    let is_open = tab.workspace_id.is_some() || siblings(client, id).await?.is_some();
    Ok(is_open.then_some(tab))
}

fn row_of<'a>(rows: &'a [Tab], id: &Uuid) -> Option<&'a Tab> {
    let its = rows.iter().filter(|tab| tab.surface_id == *id);
    its.max_by_key(|tab| (tab.workspace_id.is_some(), &tab.surface_created_at))
}

/// What `rows` say of the terminal that a handle was made for.
pub(crate) fn listing(client: &Client, rows: &[Tab], surface: &Surface) -> Listing {
    let Ok(id) = id_in(client, surface) else { return Listing::Unclear };
    match row_of(rows, &id).filter(|tab| tab.handle(client).proof() == surface.proof()) {
        None => Listing::Known(Health::Gone),
        Some(tab) if tab.workspace_id.is_none() => Listing::Unclear,
        Some(tab) => tab.health_without_a_terminal().map_or(Listing::Open, Listing::Known),
    }
}

/// The surfaces of the workspace that holds this one, if any does.
pub(crate) async fn siblings(client: &Client, id: &Uuid) -> Result<Option<Siblings>> {
    match client.ask::<Siblings>("surface.list", &json!({ "surface_id": id })).await {
        Ok(siblings) => Ok(siblings.surfaces.iter().any(|sibling| sibling.id == *id).then_some(siblings)),
        Err(failure) if failure.code == "not_found" => Ok(None),
        Err(failure) => Err(failure.into()),
    }
}

/// The UUID in a handle, which anyone may have written.
pub(crate) fn id_in(client: &Client, surface: &Surface) -> Result<Uuid> {
    let is_ours = surface.backend() == NAME && *surface.server() == client.server();
    let foreign = || Error::invalid("the handle names no tab of this cmux", "pass a handle that `open` printed");
    Uuid::parse(surface.id()).filter(|_| is_ours).ok_or_else(foreign)
}

/// The very terminal that a handle was made for, if it is still open.
pub(crate) async fn named_by(client: &Client, surface: &Surface) -> Result<Option<Tab>> {
    let tab = find(client, &id_in(client, surface)?).await?;
    Ok(tab.filter(|tab| tab.handle(client).proof() == surface.proof()))
}

pub(crate) fn callers_tab(context: &Context) -> Option<Uuid> {
    Uuid::parse(context.var("CMUX_SURFACE_ID")?)
}

/// The workspace in which the caller's tab began. The tab may have been moved since.
pub(crate) fn callers_workspace(context: &Context) -> Option<Uuid> {
    Uuid::parse(context.var("CMUX_WORKSPACE_ID")?)
}
