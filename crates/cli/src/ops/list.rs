//! The list of the tabs that we opened.

use std::path::PathBuf;

use handover_display_core::process::Life;
use handover_display_core::{Health, Result, Surface, TabRecord, TabStatus, TabWatch};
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
    /// `unknown` if its host cannot be reached, and `gone` only while its program may still run, or once in
    /// `list --watch`.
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
            _ if status.is_over() => None,
            (Ok(Health::Gone), Some(Life::Running)) => Some("its program still runs; `close` ends it".to_owned()),
            (Ok(Health::Gone), _) => Some("whether its program still runs cannot be seen from here".to_owned()),
            _ => None,
        };
        let state = TabState { exit_code: status.exit_code, ..TabState::of(&status.health) };
        let TabRecord { surface, name, title, cwd, attach, .. } = status.record;
        Self { backend: surface.backend().to_owned(), surface, name, title, cwd, attach, state, reason }
    }
}

pub(crate) async fn list(app: &App) -> Result<Listed> {
    let list = app.registry()?.list_tabs(&app.context).await?;
    let tabs = list.tabs.into_iter().filter(|status| !status.is_over()).map(ListedTab::from).collect();
    Ok(Listed { tabs, damaged: list.damaged })
}

pub(crate) fn watch(app: &App) -> Result<TabWatch> {
    Ok(app.registry()?.watch_tabs(&app.context))
}

/// The tab's title, unless the verbs would take that word for another of `tabs`, or for several.
pub(crate) fn label<'a>(tabs: &[ListedTab], tab: &'a ListedTab) -> &'a str {
    let is_clear = means_one(&tab.title, tabs.iter().map(|tab| (&tab.name, &tab.title)));
    tab.name.as_ref().filter(|_| !is_clear).unwrap_or(&tab.title)
}

/// Whether just one of `tabs`, each given by its name and its title, answers to `word`.
pub(super) fn means_one<'a>(word: &str, tabs: impl Iterator<Item = (&'a Option<String>, &'a String)>) -> bool {
    tabs.filter(|(name, title)| *title == word || name.as_deref() == Some(word)).count() == 1
}
