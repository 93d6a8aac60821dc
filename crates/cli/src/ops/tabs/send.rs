//! Typing into a tab.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use handover_display_core::{Delivery, Error, Input, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::agents::guard_typing;
use crate::ops::replies::{Answered, Awaited};
use crate::ops::values::seconds;
use crate::ops::which::Which;
use crate::ops::{App, Notice};

#[derive(Args, Deserialize, JsonSchema)]
#[command(group(ArgGroup::new("input").required(true)))]
pub(crate) struct Typed {
    #[command(flatten)]
    #[serde(flatten)]
    tab: Which,
    /// Paste the text, and do not press Enter
    #[arg(long, conflicts_with = "key")]
    #[serde(default)]
    no_submit: bool,
    /// Send text at once, even to an agent at a dialog or a shell start-up file, or if the terminal would cut a long line
    #[arg(long)]
    #[serde(default)]
    force: bool,
    /// Then wait for this regular expression in what is printed afterwards; ^ and $ match at each line
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Seconds to wait for it [default: 30]
    #[arg(long, value_name = "S", requires = "expect", value_parser = seconds)]
    #[schemars(description = "Seconds to wait for `expect`. Default: 30")]
    timeout: Option<f64>,
    /// Press enter, escape, tab, shift+tab, backspace, up, down, left, right or ctrl+LETTER
    #[arg(long, value_name = "K", group = "input")]
    key: Option<String>,
    /// Paste this file; - is stdin
    #[arg(long, value_name = "F", group = "input")]
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
    /// The text to paste
    #[arg(group = "input")]
    pub(crate) text: Option<String>,
}

/// What `send` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Sent {
    pub(crate) delivery: Delivery,
    #[serde(flatten)]
    pub(crate) answer: Option<Answered>,
    /// Why the expected text did not come.
    #[serde(skip)]
    pub(crate) setback: Option<Error>,
}

pub(crate) async fn send(app: &App, typed: Typed) -> Result<Sent> {
    let input = match (typed.text, typed.key) {
        (Some(text), None) if typed.no_submit => Input::paste(text)?,
        (Some(text), None) => Input::line(text)?,
        (None, Some(_)) if typed.no_submit => return Err(Error::invalid("`no_submit` is for `text`", "leave it out")),
        (None, Some(key)) => Input::Key { key: key.parse()? },
        _ => return Err(Error::invalid("exactly one of `text` and `key` is needed", "make one call for each")),
    };
    if typed.timeout.is_some() && typed.expect.is_none() {
        return Err(Error::invalid("`timeout` is for `expect`", "leave it out"));
    }
    let awaited = typed.expect.map(|pattern| Awaited::new(&pattern, typed.timeout)).transpose()?;
    let tab = typed.tab.find(app).await?;
    if matches!(input, Input::Text { .. }) && !typed.force {
        guard_typing(app, &tab).await?;
    }
    app.tell(Notice::Sending);
    let Some(awaited) = awaited else {
        let delivery = if typed.force { tab.force_send(&input).await? } else { tab.send(&input).await? };
        return Ok(Sent { delivery, answer: None, setback: None });
    };
    let asked = if typed.force { tab.force_ask(&input).await? } else { tab.ask(&input).await? };
    app.tell(Notice::Sent);
    app.tell(Notice::Waiting("waiting for the reply".into()));
    let (answer, setback) = awaited.in_reply_to(&asked).await;
    Ok(Sent { delivery: asked.delivery(), answer: Some(answer), setback })
}
