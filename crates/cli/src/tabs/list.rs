//! The list of the tabs that we opened.

use std::path::PathBuf;

use handover_display_core::process::Life;
use handover_display_core::{Health, Result, Surface, TabRecord, TabStatus};
use handover_sys::text::printable_line;
use serde::Serialize;

use super::actions::TabState;
use crate::app::App;
use crate::output::{self, Exit};

/// What `list` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Listed {
    tabs: Vec<ListedTab>,
    /// The records that cannot be read. `prune` clears them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    damaged: Vec<PathBuf>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ListedTab {
    surface: Surface,
    backend: String,
    name: Option<String>,
    title: String,
    cwd: PathBuf,
    attach: Option<String>,
    /// `unknown` if its host cannot be reached, and `gone` only while its program may still run.
    #[serde(flatten)]
    state: TabState,
    /// Why its host could not be asked, or why a tab that is gone is listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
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

impl Listed {
    pub(crate) async fn of(app: &App) -> Result<Self> {
        let list = app.registry()?.list_tabs(&app.context).await?;
        let tabs = list.tabs.into_iter().filter(|status| !status.is_over()).map(ListedTab::from).collect();
        Ok(Self { tabs, damaged: list.damaged })
    }
}

pub(super) async fn list(app: &App) -> Result<Exit> {
    let listed = Listed::of(app).await?;
    // The title, unless the verbs would take that word for another tab, or for several.
    let label = |tab: &ListedTab| {
        let is_shared = listed.tabs.iter().any(|other| other.surface != tab.surface && other.title == tab.title);
        let named = TabRecord::named(&app.context, &tab.title).ok().flatten();
        let is_unclear = named.map_or(is_shared, |named| named.surface != tab.surface);
        printable_line(tab.name.as_ref().filter(|_| is_unclear).unwrap_or(&tab.title))
    };
    if !app.json {
        for path in &listed.damaged {
            output::warn(&printable_line(&format!("{} is damaged; `prune` clears it", path.display())));
        }
        for (tab, reason) in listed.tabs.iter().filter_map(|tab| Some((tab, tab.reason.as_ref()?))) {
            output::warn(&format!("{}: {}", label(tab), printable_line(reason)));
        }
    }
    let row = |tab: &ListedTab| format!("{:13} {:24} {}", tab.state.state, label(tab), tab.surface);
    app.print(&listed, || match listed.tabs.as_slice() {
        [] => "no open tabs".to_owned(),
        tabs => tabs.iter().map(row).collect::<Vec<_>>().join("\n"),
    })
}
