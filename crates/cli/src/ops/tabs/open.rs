//! Opening a tab.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use handover_display_core::{Error, ErrorKind, Placement, Result, Surface, Tab, TabSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ops::values::Placing;
use crate::ops::{App, Notice};

const WITHOUT_SHELL: &str = "leave out --shell, and the program starts directly";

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

impl Open {
    fn is_through_shell(&self) -> bool {
        self.shell && !self.argv.is_empty()
    }

    fn spec(&self) -> Result<TabSpec> {
        if self.keep_exited && self.name.is_none() {
            return Err(Error::invalid("`keep_exited` needs a `name`", "name the tab, so that it can be found again"));
        }
        let mut spec = if self.argv.is_empty() { TabSpec::shell() } else { TabSpec::command(&self.argv) };
        spec = self.env.iter().fold(spec, |spec, (name, value)| spec.env(name, value));
        spec = self.title.iter().fold(spec, TabSpec::title);
        spec = self.name.iter().fold(spec, TabSpec::name);
        spec = self.cwd.iter().fold(spec, TabSpec::cwd);
        spec = self.log.iter().fold(spec, TabSpec::log);
        Ok(spec.keep_exited(self.keep_exited).through_shell(self.is_through_shell()))
    }
}

impl Opened {
    fn of(tab: &Tab, keep_exited: bool, is_shown: bool) -> Self {
        let (surface, record) = (tab.surface().clone(), tab.record());
        Self {
            backend: surface.backend().to_owned(),
            surface,
            attach: record.and_then(|record| record.attach.clone()),
            why_unseen: record.and_then(|record| record.why_unseen.clone()),
            placement: record.map(|record| record.placement).unwrap_or_default(),
            why_no_split: record.and_then(|record| record.why_no_split.clone()),
            log: record.and_then(|record| record.log()).map(PathBuf::from),
            is_shown,
            reused: !tab.is_new(),
            exit_code: tab.exit_code().filter(|_| keep_exited && !tab.is_new()),
            replaced: tab.replaced().map(|it| Replaced { surface: it.surface.clone(), exit_code: it.exit_code }),
        }
    }
}

pub(crate) async fn open(app: &App, open: Open) -> Result<Opened> {
    let spec = open.spec()?;
    let side = open.placing.to_options().side(app.config()?, &app.context);
    let place = &open.placing.place;
    let (preference, context) = app.choose(&place.host, place.in_workspace.as_deref())?;
    let host = app.registry()?.select_for(&context, &preference).await?;
    let (backend, is_shown) = (&host.info().name, host.info().capabilities.shows_tabs);
    if !is_shown && !open.may_only_record {
        return Err(Error::new(ErrorKind::Unavailable, format!("the backend {backend} shows no tabs"))
            .with_hint("`handover-display detect` says why no terminal host was chosen"));
    }
    if open.is_through_shell() && !TabSpec::supports_shell_of(&context) {
        return Err(Error::invalid("--shell needs bash, zsh, fish, dash or ksh in SHELL", WITHOUT_SHELL));
    }
    app.tell(Notice::Waiting("waiting for the tab to start".into()));
    let tab = host.open(side.into_iter().fold(spec, TabSpec::split)).await?;
    if let Some(fault) = tab.start_up_fault().filter(|_| tab.is_new()) {
        let error = Error::new(ErrorKind::Refused, fault).with_hint(WITHOUT_SHELL).with_screen(tab.last_screen().await);
        tab.close().await?;
        return Err(error);
    }
    Ok(Opened::of(&tab, open.keep_exited, is_shown))
}
