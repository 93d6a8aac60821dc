//! Closing, showing and marking a tab.

use clap::Args;
use handover_display_core::{Closed, Closing, Ending, ErrorKind, Health, Result, Survivor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::which::Which;
use crate::ops::{App, Notice};

const ALREADY_GONE: &str = "already_gone";

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Close {
    #[command(flatten)]
    #[serde(flatten)]
    tab: Which,
    /// Drop its record and status and free its name, even if its host does not answer
    #[arg(long)]
    #[serde(default)]
    pub(crate) forget: bool,
}

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Notify {
    #[command(flatten)]
    #[serde(flatten)]
    tab: Which,
    /// What to tell the user: one line of at most 512 bytes
    text: String,
}

/// What `close`, `focus` and `notify` print.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Acted {
    pub(crate) outcome: &'static str,
    /// The processes of a closed tab that run on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) still_running: Vec<Survivor>,
    /// Why the log of a closed tab is incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log_fault: Option<String>,
}

impl Acted {
    fn with(outcome: &'static str) -> Self {
        Self { outcome, still_running: Vec::new(), log_fault: None }
    }
}

impl From<Closing> for Acted {
    fn from(closing: Closing) -> Self {
        let outcome = if closing.outcome == Closed::Closed { "closed" } else { ALREADY_GONE };
        Self { outcome, still_running: closing.still_running, log_fault: closing.log_fault }
    }
}

pub(crate) async fn close(app: &App, Close { tab: which, forget }: Close) -> Result<Acted> {
    if forget {
        app.tell(Notice::Closing);
        return app.registry()?.forget(&app.context, &which.surface).await.map(Acted::from);
    }
    // Closing removes the record, and a second close must not be an error.
    let tab = match which.find_any(app).await {
        Err(error)
            if error.kind() == ErrorKind::InvalidInput && Ending::named(&app.context, &which.surface)?.is_some() =>
        {
            return Ok(Acted::with(ALREADY_GONE));
        }
        found => found?,
    };
    if !which.may_be_any && tab.record().is_none() && tab.health().await? == Health::Gone {
        return Ok(Acted::with(ALREADY_GONE));
    }
    app.tell(Notice::Closing);
    which.permit(tab)?.close_and_report().await.map(Acted::from)
}

pub(crate) async fn focus(app: &App, tab: &Which) -> Result<Acted> {
    tab.find(app).await?.focus().await?;
    Ok(Acted::with("focused"))
}

pub(crate) async fn notify(app: &App, Notify { tab, text }: Notify) -> Result<Acted> {
    tab.find(app).await?.notify(&text).await?;
    Ok(Acted::with("notified"))
}
