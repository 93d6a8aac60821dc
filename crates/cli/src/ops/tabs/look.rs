//! Looking at a tab: its text and its state.

use std::num::NonZeroUsize;

use clap::Args;
use handover_display_core::{Error, Health, ReadOptions, Result, Screen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::replies::Awaited;
use crate::ops::values::seconds;
use crate::ops::which::Which;
use crate::ops::{App, Notice};

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Read {
    #[command(flatten)]
    #[serde(flatten)]
    tab: Which,
    /// Read the last N lines, from scrollback too where the host has it
    #[arg(long, value_name = "N")]
    lines: Option<NonZeroUsize>,
    /// Keep colours and other styles, as SGR sequences; JSON has them in `styled`
    #[arg(long)]
    #[serde(default)]
    pub(crate) styles: bool,
}

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Expect {
    #[command(flatten)]
    #[serde(flatten)]
    tab: Which,
    /// A regular expression; ^ and $ match at each line
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pattern: String,
    /// Seconds to wait
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    #[schemars(description = "Seconds to wait. Default: 30")]
    timeout: Option<f64>,
}

/// What `expect` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Expected {
    pub(crate) matched: bool,
    pub(crate) text: String,
}

/// What `health` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct TabState {
    pub(crate) state: &'static str,
    pub(crate) exit_code: Option<i32>,
}

impl TabState {
    pub(crate) fn of(health: &Result<Health>) -> Self {
        health.as_ref().map_or(Self { state: "unknown", exit_code: None }, |health| Self::from(*health))
    }
}

impl From<Health> for TabState {
    fn from(health: Health) -> Self {
        Self { state: health.as_str(), exit_code: if let Health::Exited { code } = health { code } else { None } }
    }
}

pub(crate) async fn read(app: &App, Read { tab, lines, styles }: Read) -> Result<Screen> {
    let tab = tab.find(app).await?;
    if styles && !tab.host().info().capabilities.styles {
        return Err(Error::unsupported("reading styles").with_hint("read it without styles"));
    }
    let options = lines.map(|lines| ReadOptions::last(lines.get())).unwrap_or_default();
    tab.read(&if styles { options.with_styles() } else { options }).await
}

/// The inner error is of a wait that took place, and has its last screen.
pub(crate) async fn expect(app: &App, Expect { tab, pattern, timeout }: Expect) -> Result<Result<Expected>> {
    let Awaited { pattern, timeout } = Awaited::new(&pattern, timeout)?;
    let tab = tab.find(app).await?;
    app.tell(Notice::Waiting("waiting for the text".into()));
    let screen = tab.expect(timeout, |screen| pattern.is_match(screen)).await;
    Ok(screen.map(|screen| Expected { matched: true, text: screen.text }))
}

pub(crate) async fn health(app: &App, tab: &Which) -> Result<Health> {
    tab.find(app).await?.health().await
}
