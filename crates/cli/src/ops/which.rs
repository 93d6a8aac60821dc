//! The tab that a verb acts on, and whether its caller may.

use clap::Args;
use handover_display_core::{Error, ErrorKind, Result, Tab, TabRecord};
use schemars::JsonSchema;
use serde::Deserialize;

use super::App;
use super::agents::roster_for_tabs;

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Which {
    /// A handle, the name given to `open`, a title that `list` shows, or a name that `agents` shows
    #[schemars(description = "The tab's handle, the name given to open_tab, or its title")]
    pub(super) surface: String,
    /// Whether it may be a tab that we did not open. A handle can be made for any.
    #[arg(skip = true)]
    #[serde(skip)]
    pub(super) may_be_any: bool,
}

impl Which {
    pub(crate) async fn find(&self, app: &App) -> Result<Tab> {
        self.permit(self.find_any(app).await?)
    }

    /// An agent's name counts where no tab has it.
    pub(super) async fn find_any(&self, app: &App) -> Result<Tab> {
        let unnamed = match app.registry()?.find(&app.context, &self.surface).await {
            Err(error) if error.kind() == ErrorKind::InvalidInput => error,
            found => return found,
        };
        let is_a_title = TabRecord::all(&app.context)?.iter().any(|record| record.title == self.surface);
        match roster_for_tabs(app)?.tab_of(&self.surface).await {
            Ok(Some(tab)) if !is_a_title => Ok(tab),
            Err(error) if !is_a_title && error.kind() == ErrorKind::InvalidInput => Err(error),
            _ => Err(unnamed),
        }
    }

    pub(super) fn permit(&self, tab: Tab) -> Result<Tab> {
        if self.may_be_any || tab.record().is_some() {
            return Ok(tab);
        }
        Err(Error::new(ErrorKind::Refused, "that is not an open tab that handover-display opened")
            .with_hint("list_tabs shows the tabs that these tools act on"))
    }
}
