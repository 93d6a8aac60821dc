//! Opening a tab, and acting on one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use handover_agents::launch::Config;
use handover_display_core::{
    Closed, Closing, Delivery, Ending, Error, ErrorKind, Health, Input, Placement, ReadOptions, Result, Screen,
    Surface, Survivor, TabSpec,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agents::guard_typing;
use super::replies::{Answered, Awaited};
use super::values::{Placing, seconds};
use super::which::Which;
use super::{App, Notice};

const ALREADY_GONE: &str = "already_gone";

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[group(skip)]
pub(crate) struct Open {
    #[command(flatten)]
    #[serde(flatten)]
    placing: Placing,
    /// The tab's title
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    title: Option<String>,
    /// The directory to start in
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
    /// Variables to set
    #[arg(skip)]
    pub(crate) env: BTreeMap<String, String>,
    /// Name the tab; if a live tab has this name, directory and command, give its handle and open nothing
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// If the program of that name has exited, give its tab and status, and do not run it again
    #[arg(long, requires = "name")]
    keep_exited: bool,
    /// Add all that the tab prints to this private file; tmux and terminal only
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    log: Option<PathBuf>,
    /// Start the program through the user's interactive shell, so that aliases and functions apply
    #[arg(long)]
    shell: bool,
    /// The program and its arguments; without them, the user's shell
    #[arg(last = true, value_name = "ARGV")]
    argv: Vec<String>,
    /// Whether a backend that shows no tabs will do.
    #[arg(skip = true)]
    #[serde(skip)]
    may_only_record: bool,
}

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

/// What `open` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Opened {
    pub(crate) surface: Surface,
    pub(crate) backend: String,
    pub(crate) attach: Option<String>,
    /// Why no window shows it, on a host that would have opened one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) why_unseen: Option<String>,
    pub(crate) placement: Placement,
    /// Why it is a tab, if a split was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) why_no_split: Option<String>,
    /// Whether a tab had the name already, so that nothing was run.
    pub(crate) reused: bool,
    /// The status of a reused tab whose program has exited.
    pub(crate) exit_code: Option<i32>,
    /// The tab that had the name, and was closed since its program had ended.
    pub(crate) replaced: Option<Replaced>,
    /// The file that keeps its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) is_shown: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Replaced {
    surface: Surface,
    /// Null if its program was cut off with the tab.
    pub(crate) exit_code: Option<i32>,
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
    pub(super) fn of(health: &Result<Health>) -> Self {
        health.as_ref().map_or(Self { state: "unknown", exit_code: None }, |health| Self::from(*health))
    }
}

impl From<Health> for TabState {
    fn from(health: Health) -> Self {
        Self { state: health.as_str(), exit_code: if let Health::Exited { code } = health { code } else { None } }
    }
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

pub(crate) async fn open(app: &App, open: Open) -> Result<Opened> {
    const REMEDY: &str = "leave out --shell, and the program starts directly";
    let through_shell = open.shell && !open.argv.is_empty();
    let mut spec = if open.argv.is_empty() { TabSpec::shell() } else { TabSpec::command(open.argv) };
    spec = open.env.iter().fold(spec, |spec, (name, value)| spec.env(name, value));
    spec = open.title.into_iter().fold(spec, TabSpec::title);
    if open.keep_exited && open.name.is_none() {
        return Err(Error::invalid("`keep_exited` needs a `name`", "name the tab, so that it can be found again"));
    }
    spec = open.name.into_iter().fold(spec, TabSpec::name).keep_exited(open.keep_exited);
    spec = open.cwd.into_iter().fold(spec, TabSpec::cwd);
    spec = open.log.into_iter().fold(spec, TabSpec::log);

    let side = open.placing.to_options().side(&Config::from_vars(app.context.vars())?, &app.context);
    spec = side.into_iter().fold(spec, TabSpec::split);

    let place = &open.placing.place;
    let (preference, context) = app.choose(&place.host, place.in_workspace.as_deref())?;
    let host = app.registry()?.select_for(&context, &preference).await?;
    let (backend, is_shown) = (host.info().name.clone(), host.info().capabilities.shows_tabs);
    if !is_shown && !open.may_only_record {
        return Err(Error::new(ErrorKind::Unavailable, format!("the backend {backend} shows no tabs"))
            .with_hint("`handover-display detect` says why no terminal host was chosen"));
    }
    if through_shell && !TabSpec::supports_shell_of(&context) {
        return Err(Error::invalid("--shell needs bash, zsh, fish, dash or ksh in SHELL", REMEDY));
    }
    app.tell(Notice::Waiting("waiting for the tab to start".into()));
    let tab = host.open(spec.through_shell(through_shell)).await?;
    if let Some(fault) = tab.start_up_fault().filter(|_| tab.is_new()) {
        let error = Error::new(ErrorKind::Refused, fault).with_hint(REMEDY).with_screen(tab.last_screen().await);
        tab.close().await?;
        return Err(error);
    }
    let (surface, record) = (tab.surface().clone(), tab.record());
    Ok(Opened {
        backend: surface.backend().to_owned(),
        surface,
        attach: record.and_then(|record| record.attach.clone()),
        why_unseen: record.and_then(|record| record.why_unseen.clone()),
        placement: record.map(|record| record.placement).unwrap_or_default(),
        why_no_split: record.and_then(|record| record.why_no_split.clone()),
        log: record.and_then(|record| record.log()).map(PathBuf::from),
        is_shown,
        reused: !tab.is_new(),
        exit_code: tab.exit_code().filter(|_| open.keep_exited && !tab.is_new()),
        replaced: tab.replaced().map(|it| Replaced { surface: it.surface.clone(), exit_code: it.exit_code }),
    })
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
