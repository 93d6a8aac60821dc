//! What a server says of its panes, tabs and clients.

use handover_display_core::Health;
use serde::Deserialize;

use crate::handle::PaneId;

/// An entry of `list-panes --json`.
#[derive(Deserialize)]
pub(crate) struct Pane {
    pub(crate) id: PaneId,
    /// Plugins are numbered apart, so one can have a terminal's id.
    pub(crate) is_plugin: bool,
    pub(crate) tab_id: u32,
    /// Within its tab, for a client that is attached or once was.
    pub(crate) is_focused: bool,
    pub(crate) is_floating: bool,
    /// Out of sight, behind another pane.
    pub(crate) is_suppressed: bool,
    /// Nothing runs, and Enter would run its command.
    is_held: bool,
    exited: bool,
    exit_status: Option<i32>,
    pub(crate) pane_rows: u32,
    pub(crate) pane_columns: u32,
    /// What it was opened with.
    pub(crate) terminal_command: Option<String>,
    /// What runs in its foreground, if the server found that out in time.
    pub(crate) pane_command: Option<String>,
}

impl Pane {
    pub(crate) fn health(&self) -> Health {
        match (self.exited, self.is_held) {
            (true, _) => Health::Exited { code: self.exit_status },
            (false, true) => Health::Starting,
            (false, false) => Health::Running,
        }
    }
}

/// An entry of `list-tabs --json`.
#[derive(Deserialize)]
pub(crate) struct Tab {
    pub(crate) tab_id: u32,
    pub(crate) is_fullscreen_active: bool,
    pub(crate) are_floating_panes_visible: bool,
}

/// A person's terminal that is attached.
pub(crate) struct Viewer {
    pub(crate) id: u32,
    /// Where its keys go, unless that is a plugin.
    pub(crate) pane: Option<PaneId>,
}

impl Viewer {
    /// Reads the table of `list-clients`. Its last column is a command, which may run over several lines.
    pub(crate) fn parse_all(table: &str) -> Option<Vec<Self>> {
        let row = |line: &str| {
            let mut words = line.split_whitespace();
            let (id, pane) = (words.next()?.parse().ok()?, words.next()?);
            (pane.starts_with("terminal_") || pane.starts_with("plugin_"))
                .then(|| Self { id, pane: PaneId::parse(pane) })
        };
        table.starts_with("CLIENT_ID").then(|| table.lines().filter_map(row).collect())
    }
}
