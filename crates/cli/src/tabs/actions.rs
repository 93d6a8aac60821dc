//! Opening a tab, and acting on one.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use handover_display_core::{
    Closed, Closing, Context, Delivery, Error, ErrorKind, Health, Host, Input, MAX_TEXT_BYTES, ReadOptions, Result,
    Screen, Surface, Survivor, Tab, TabSpec,
};
use handover_sys::text::printable_line;
use serde::Serialize;

use super::{Open, Send, TabArgument};
use crate::app::{App, outlive_the_tab};
use crate::output::{self, Exit, printable};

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
    /// The processes of a closed tab that run on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    still_running: Vec<Survivor>,
}

impl From<Closed> for Acted {
    fn from(closed: Closed) -> Self {
        Self { outcome: if closed == Closed::Closed { "closed" } else { "already_gone" }, still_running: Vec::new() }
    }
}

impl From<Closing> for Acted {
    fn from(closing: Closing) -> Self {
        Self { still_running: closing.still_running, ..closing.outcome.into() }
    }
}

async fn find(app: &App, tab: &TabArgument) -> Result<Tab> {
    app.registry()?.find(&app.context, &tab.surface).await
}

pub(super) async fn open(app: &App, args: Open) -> Result<Exit> {
    let through_shell = args.shell && !args.argv.is_empty();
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
    spec = args.cwd.into_iter().fold(spec, TabSpec::cwd);

    let context = app.context_for(args.backend.backend.as_deref(), args.in_workspace.as_deref())?;
    let host = app.registry()?.select(&context).await?;
    app.progress.waiting("waiting for the tab to start");
    let tab = open_tab(&host, &context, spec, through_shell).await?;
    app.progress.finish();
    let opened = Opened::from(&tab);
    if !host.info().capabilities.shows_tabs {
        output::warn("no tab was opened and nothing was run: the command was only recorded");
    } else if !tab.is_new() {
        output::note("a tab of that name is open already; it keeps its host, title and variables");
    }
    if let Some(attach) = opened.attach.as_ref().filter(|_| !app.json) {
        output::note(&format!("to see it: {}", printable_line(attach)));
    }
    app.print(&opened, || opened.surface.to_string())
}

/// Opens a tab, and fails where going through the user's shell was asked for and cannot work.
pub(crate) async fn open_tab(host: &Host, context: &Context, spec: TabSpec, through_shell: bool) -> Result<Tab> {
    const REMEDY: &str = "leave out --shell, and the program starts directly";
    if through_shell && !TabSpec::supports_shell_of(context) {
        return Err(Error::invalid("--shell needs bash, zsh, fish, dash or ksh in SHELL", REMEDY));
    }
    let tab = host.open(spec.through_shell(through_shell)).await?;
    let Some(fault) = tab.start_up_fault().filter(|_| tab.is_new()) else { return Ok(tab) };
    let error = Error::new(ErrorKind::Refused, fault).with_hint(REMEDY).with_screen(tab.last_screen().await);
    tab.close().await?;
    Err(error)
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

pub(super) async fn send(app: &App, args: &Send, input: Input) -> Result<Exit> {
    let tab = find(app, &args.tab).await?;
    let delivery = if args.force { tab.force_send(&input).await? } else { tab.send(&input).await? };
    app.print(&Sent { delivery }, || format!("{delivery:?}").to_lowercase())
}

pub(crate) async fn read_tab(tab: &Tab, lines: Option<NonZeroUsize>, styles: bool) -> Result<Screen> {
    if styles && !tab.host().info().capabilities.styles {
        return Err(Error::unsupported("reading styles").with_hint("read it without styles"));
    }
    let options = lines.map(|lines| ReadOptions::last(lines.get())).unwrap_or_default();
    tab.read(&if styles { options.with_styles() } else { options }).await
}

pub(super) async fn read(app: &App, tab: &TabArgument, lines: Option<NonZeroUsize>, styles: bool) -> Result<Exit> {
    let screen = read_tab(&find(app, tab).await?, lines, styles).await?;
    app.print(&screen, || screen.styled.clone().filter(|_| styles).unwrap_or_else(|| printable(&screen.text)))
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
        Ok(screen) => app.print(&Expected { matched: true, text: screen.text.clone() }, || printable(&screen.text)),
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

pub(super) async fn close(app: &App, tab: &TabArgument, forget: bool) -> Result<Exit> {
    let acted = if forget {
        outlive_the_tab();
        Acted::from(app.registry()?.forget(&app.context, &tab.surface).await?)
    } else {
        let close = async {
            let tab = find(app, tab).await?;
            outlive_the_tab();
            tab.close_and_report().await
        };
        Acted::from(close.await.map_err(with_forget_hint)?)
    };
    let survivors = acted.still_running.iter();
    let lines =
        survivors.map(|process| format!("\nstill running: {} (pid {})", printable_line(&process.name), process.pid));
    app.print(&acted, || acted.outcome.to_owned() + &lines.collect::<String>())
}

fn with_forget_hint(error: Error) -> Error {
    if error.backend().is_none() {
        return error;
    }
    let remedy = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
    error.with_hint(format!("{remedy}if the host is gone for good, `close --forget` drops the tab's record"))
}

pub(super) async fn focus(app: &App, tab: &TabArgument) -> Result<Exit> {
    find(app, tab).await?.focus().await?;
    app.print(&Acted { outcome: "focused", still_running: Vec::new() }, || "focused".to_owned())
}
