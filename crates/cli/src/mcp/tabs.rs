//! The tools of `--allow-tabs`. They act only on tabs that this program opened.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use handover_display_core::{Closed, Error, ErrorKind, Health, Input, Result, Tab, TabSpec};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply, seconds};
use crate::tabs::{Acted, Expected, Listed, Opened, Sent, open_tab, read_tab, screen_pattern};

const EXPECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "open_tab",
            Effect::Acts,
            "Run a program in a new visible terminal tab, check that it started, and return the tab's `surface`.",
            open,
        ),
        Tool::new(
            "send_to_tab",
            Effect::Acts,
            "Paste `text` into a tab and press Enter, or press one `key`. Read the tab first: Enter answers a dialog.",
            send,
        ),
        Tool::new("read_tab", Effect::Reads, "Read a tab's screen as text.", read),
        Tool::new("expect_in_tab", Effect::Reads, "Wait until a tab's screen or scrollback matches a pattern.", expect),
        Tool::new("close_tab", Effect::Acts, "Close a tab, which ends its program.", close),
        Tool::new("list_tabs", Effect::Reads, "List the tabs that these tools can act on, with their states.", list),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The tab's handle, the name given to open_tab, or its title
    surface: String,
}

impl Which {
    async fn find(&self, call: &Call) -> Result<Tab> {
        call.app.registry()?.find(&call.app.context, &self.surface).await
    }
}

/// A handle can be made for any tab, but only one that we opened has a launch record.
fn ours(tab: Tab) -> Result<Tab> {
    if tab.record().is_some() {
        return Ok(tab);
    }
    Err(Error::new(ErrorKind::Refused, "that is not an open tab that handover-display opened")
        .with_hint("list_tabs shows the tabs that these tools act on"))
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// The program and its arguments. Default: the user's shell
    #[serde(default)]
    argv: Vec<String>,
    /// Name the tab; if a live tab has this name, directory and command, return it and open nothing
    name: Option<String>,
    /// The tab's title
    title: Option<String>,
    /// The directory to start in
    cwd: Option<PathBuf>,
    /// Variables to set
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Start the program through the user's interactive shell, so that aliases and functions apply
    #[serde(default)]
    shell: bool,
    /// cmux, purplemux, cmux-tui, tmux, or a plugin. Default: the host that you run in
    backend: Option<String>,
    /// The workspace or session to open in
    in_workspace: Option<String>,
}

async fn open(call: Call, input: Open) -> Result<CallToolResult> {
    let through_shell = input.shell && !input.argv.is_empty();
    let mut spec = if input.argv.is_empty() { TabSpec::shell() } else { TabSpec::command(input.argv) };
    spec = input.env.iter().fold(spec, |spec, (name, value)| spec.env(name, value));
    spec = input.title.into_iter().fold(spec, TabSpec::title);
    spec = input.name.into_iter().fold(spec, TabSpec::name);
    spec = input.cwd.into_iter().fold(spec, TabSpec::cwd);

    let context = call.app.context_for(input.backend.as_deref(), input.in_workspace.as_deref())?;
    let host = call.app.registry()?.select(&context).await?;
    if !host.info().capabilities.shows_tabs {
        return Err(Error::new(ErrorKind::Unavailable, format!("the backend {} shows no tabs", host.info().name))
            .with_hint("`handover-display detect` says why no terminal host was chosen"));
    }
    call.report("waiting for the tab to start");
    reply(&Opened::from(&open_tab(&host, &context, spec, through_shell).await?), true)
}

#[derive(Deserialize, JsonSchema)]
struct Typed {
    #[serde(flatten)]
    tab: Which,
    /// The text to paste
    text: Option<String>,
    /// Paste the text, and do not press Enter
    #[serde(default)]
    no_submit: bool,
    /// enter, escape, tab, shift+tab, backspace, up, down, left, right or ctrl+LETTER
    key: Option<String>,
    /// Send text at once, even if a shell start-up file would read it or the terminal would cut a long line
    #[serde(default)]
    force: bool,
}

async fn send(call: Call, typed: Typed) -> Result<CallToolResult> {
    let input = match (typed.text, typed.key) {
        (Some(text), None) if typed.no_submit => Input::paste(text)?,
        (Some(text), None) => Input::line(text)?,
        (None, Some(_)) if typed.no_submit => return Err(Error::invalid("`no_submit` is for `text`", "leave it out")),
        (None, Some(key)) => Input::Key { key: key.parse()? },
        _ => return Err(Error::invalid("exactly one of `text` and `key` is needed", "make one call for each")),
    };
    let tab = ours(typed.tab.find(&call).await?)?;
    // Stopping between the paste and its Enter would leave the text half sent.
    call.see_through();
    let delivery = if typed.force { tab.force_send(&input).await? } else { tab.send(&input).await? };
    reply(&Sent { delivery }, true)
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    #[serde(flatten)]
    tab: Which,
    /// Read the last N lines, from scrollback too where the host has it
    lines: Option<NonZeroUsize>,
    /// Also return `styled`: the same lines with their styles as SGR sequences
    #[serde(default)]
    styles: bool,
}

async fn read(call: Call, input: Read) -> Result<CallToolResult> {
    reply(&read_tab(&ours(input.tab.find(&call).await?)?, input.lines, input.styles).await?, true)
}

#[derive(Deserialize, JsonSchema)]
struct Expect {
    #[serde(flatten)]
    tab: Which,
    /// A regular expression; ^ and $ match at each line
    pattern: String,
    /// Seconds to wait. Default: 30
    timeout: Option<f64>,
}

async fn expect(call: Call, input: Expect) -> Result<CallToolResult> {
    let (pattern, timeout) = (screen_pattern(&input.pattern)?, seconds("timeout", input.timeout, EXPECT_TIMEOUT)?);
    let tab = ours(input.tab.find(&call).await?)?;
    call.report("waiting for the text");
    let screen = tab.expect(timeout, |screen| pattern.is_match(screen)).await?;
    reply(&Expected { matched: true, text: screen.text }, true)
}

#[derive(Deserialize, JsonSchema)]
struct Close {
    #[serde(flatten)]
    tab: Which,
    /// Drop its record and free its name, even if its host does not answer
    #[serde(default)]
    forget: bool,
}

async fn close(call: Call, input: Close) -> Result<CallToolResult> {
    if input.forget {
        call.see_through();
        return reply(&Acted::from(call.app.registry()?.forget(&call.app.context, &input.tab.surface).await?), true);
    }
    let tab = input.tab.find(&call).await?;
    // Closing removes the record, and a second close must not be an error.
    if tab.record().is_none() && tab.health().await? == Health::Gone {
        return reply(&Acted::from(Closed::AlreadyGone), true);
    }
    call.see_through();
    reply(&Acted::from(ours(tab)?.close_and_report().await?), true)
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

async fn list(call: Call, _: Nothing) -> Result<CallToolResult> {
    reply(&Listed::of(&call.app).await?, true)
}
