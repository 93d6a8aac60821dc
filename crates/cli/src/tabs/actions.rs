//! Opening a tab, and acting on one.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use handover_display_core::{
    Closed, Delivery, Error, Health, Input, MAX_TEXT_BYTES, ReadOptions, Result, Surface, Tab, TabSpec,
};
use serde::Serialize;

use super::{Open, Send, TabArgument};
use crate::app::{App, outlive_the_tab};
use crate::output::{self, Exit};

/// What `open` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Opened {
    surface: Surface,
    backend: String,
    attach: Option<String>,
}

impl From<&Tab> for Opened {
    fn from(tab: &Tab) -> Self {
        let attach = tab.record().and_then(|record| record.attach.clone());
        Self { surface: tab.surface().clone(), backend: tab.surface().backend().to_owned(), attach }
    }
}

/// What `send` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Sent {
    pub(crate) delivery: Delivery,
}

/// What `expect` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Expected {
    pub(crate) matched: bool,
    pub(crate) text: String,
}

/// What `health` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct TabState {
    pub(super) state: &'static str,
    pub(super) exit_code: Option<i32>,
}

impl From<Health> for TabState {
    fn from(health: Health) -> Self {
        Self { state: health.as_str(), exit_code: if let Health::Exited { code } = health { code } else { None } }
    }
}

/// What `close` and `focus` print.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Acted {
    outcome: &'static str,
}

impl From<Closed> for Acted {
    fn from(closed: Closed) -> Self {
        Self { outcome: if closed == Closed::Closed { "closed" } else { "already_gone" } }
    }
}

async fn find(app: &App, tab: &TabArgument) -> Result<Tab> {
    app.registry()?.find(&app.context, &tab.surface).await
}

pub(super) async fn open(app: &App, args: Open) -> Result<Exit> {
    let mut spec = if args.argv.is_empty() { TabSpec::shell() } else { TabSpec::command(args.argv) };
    for setting in &args.env {
        let inherited = || Some((setting.as_str(), app.context.var(setting)?));
        let (name, value) = setting.split_once('=').or_else(inherited).ok_or_else(|| {
            Error::invalid("an --env has no `=`, and names no variable that is set", "write --env NAME=VALUE")
        })?;
        spec = spec.env(name, value);
    }
    spec = args.title.into_iter().fold(spec, TabSpec::title);
    spec = args.name.into_iter().fold(spec, TabSpec::name);
    spec = args.cwd.into_iter().fold(spec, TabSpec::cwd).through_shell(args.shell);

    let context = app.context_for(args.backend.backend.as_deref(), args.in_workspace.as_deref())?;
    let host = app.registry()?.select(&context).await?;
    app.progress.waiting("waiting for the tab to start");
    let tab = host.open(spec).await?;
    app.progress.finish();
    let opened = Opened::from(&tab);
    if !host.info().capabilities.shows_tabs {
        output::warn("no tab was opened and nothing was run: the command was only recorded");
    } else if let Some(attach) = opened.attach.as_ref().filter(|_| !app.json) {
        output::note(&format!("to see it: {attach}"));
    }
    app.print(&opened, || opened.surface.to_string())
}

pub(super) fn input(args: &Send) -> Result<Input> {
    let text = match (&args.key, &args.file) {
        (Some(key), _) => return Ok(Input::Key { key: key.parse()? }),
        (_, Some(file)) => read_text(file)?,
        _ => args.text.clone().unwrap_or_default(),
    };
    if args.no_submit { Input::paste(text) } else { Input::line(text) }
}

fn read_text(path: &Path) -> Result<String> {
    // Enough for the largest text with a CRLF at every byte, and enough to see that a longer one is too long.
    let limit = 2 * MAX_TEXT_BYTES + 8;
    let read = || {
        let source: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(limit as u64).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|error| Error::io(format_args!("read {}", path.display()), &error))?;
    if bytes.len() == limit {
        return Err(Error::invalid(
            "the text is over the limit of 1 MiB",
            "send the file's path in place of its content",
        ));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub(super) async fn send(app: &App, tab: &TabArgument, input: Input) -> Result<Exit> {
    let delivery = find(app, tab).await?.send(&input).await?;
    app.print(&Sent { delivery }, || format!("{delivery:?}").to_lowercase())
}

pub(super) async fn read(app: &App, tab: &TabArgument, lines: Option<NonZeroUsize>) -> Result<Exit> {
    let options = lines.map(|lines| ReadOptions::last(lines.get())).unwrap_or_default();
    let screen = find(app, tab).await?.read(&options).await?;
    app.print(&screen, || screen.text.clone())
}

pub(crate) fn screen_pattern(pattern: &str) -> Result<regex::Regex> {
    regex::RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
        Error::invalid(
            format!("the pattern is not valid: {error}"),
            r"put a \ before any of ( ) [ ] { } . * + ? | ^ $ that is meant as text",
        )
    })
}

pub(super) async fn expect(app: &App, tab: &TabArgument, pattern: &str, timeout: Duration) -> Result<Exit> {
    let pattern = screen_pattern(pattern)?;
    let tab = find(app, tab).await?;
    app.progress.waiting("waiting for the text");
    match tab.expect(timeout, |screen| pattern.is_match(screen)).await {
        Ok(screen) => app.print(&Expected { matched: true, text: screen.text.clone() }, || screen.text),
        Err(error) => {
            if app.json {
                output::json(&Expected { matched: false, text: error.screen().unwrap_or_default().to_owned() })?;
            }
            Err(error)
        }
    }
}

pub(super) async fn health(app: &App, tab: &TabArgument) -> Result<Exit> {
    let health = find(app, tab).await?.health().await?;
    app.print(&TabState::from(health), || health.to_string())?;
    Ok(Exit::done_if(health == Health::Running))
}

pub(super) async fn close(app: &App, tab: &TabArgument) -> Result<Exit> {
    let tab = find(app, tab).await?;
    outlive_the_tab();
    let acted = Acted::from(tab.close().await?);
    app.print(&acted, || acted.outcome.to_owned())
}

pub(super) async fn focus(app: &App, tab: &TabArgument) -> Result<Exit> {
    find(app, tab).await?.focus().await?;
    app.print(&Acted { outcome: "focused" }, || "focused".to_owned())
}
