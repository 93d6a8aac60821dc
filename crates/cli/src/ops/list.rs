//! The list of the tabs that we opened.

use std::path::PathBuf;

use handover_display_core::process::Life;
use handover_display_core::{Health, Result, Surface, TabRecord, TabStatus};
use serde::Serialize;

use super::App;
use super::tabs::TabState;

/// What `list` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Listed {
    pub(crate) tabs: Vec<ListedTab>,
    /// The records that cannot be read. `prune` clears them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) damaged: Vec<PathBuf>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct ListedTab {
    pub(crate) surface: Surface,
    pub(crate) backend: String,
    pub(crate) name: Option<String>,
    pub(crate) title: String,
    pub(crate) cwd: PathBuf,
    pub(crate) attach: Option<String>,
    /// `unknown` if its host cannot be reached, and `gone` only while its program may still run.
    #[serde(flatten)]
    pub(crate) state: TabState,
    /// Why its host could not be asked, or why a tab that is gone is listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

impl From<TabStatus> for ListedTab {
    fn from(status: TabStatus) -> Self {
        let reason = match (&status.health, status.program) {
            (Err(error), _) => Some(error.with_remedy()),
            (Ok(Health::Gone), Some(Life::Running)) => Some("its program still runs; `close` ends it".to_owned()),
            (Ok(Health::Gone), _) => Some("whether its program still runs cannot be seen from here".to_owned()),
            _ => None,
        };
        let state = status.health.map_or(TabState { state: "unknown", exit_code: None }, TabState::from);
        let TabRecord { surface, name, title, cwd, attach, .. } = status.record;
        Self { backend: surface.backend().to_owned(), surface, name, title, cwd, attach, state, reason }
    }
}

pub(crate) async fn list(app: &App) -> Result<Listed> {
    let list = app.registry()?.list_tabs(&app.context).await?;
    let tabs = list.tabs.into_iter().filter(|status| !status.is_over()).map(ListedTab::from).collect();
    Ok(Listed { tabs, damaged: list.damaged })
}

/// The tab's title, unless the verbs would take that word for another tab, or for several.
pub(crate) fn label<'a>(app: &App, listed: &Listed, tab: &'a ListedTab) -> &'a str {
    let is_shared = listed.tabs.iter().any(|other| other.surface != tab.surface && other.title == tab.title);
    let named = TabRecord::named(&app.context, &tab.title).ok().flatten();
    let is_unclear = named.map_or(is_shared, |named| named.surface != tab.surface);
    tab.name.as_ref().filter(|_| is_unclear).unwrap_or(&tab.title)
}
