//! Opening a tab, and acting on one.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use handover_display_core::{Error, MAX_TEXT_BYTES, Result, Survivor};
use handover_sys::text::{self, printable_line};

use crate::ops::tabs::{self, Close, Expected, Typed, Which};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit, printable};
use crate::verbs::values::BackendFlag;

#[derive(Args)]
pub(crate) struct TabArgument {
    /// A handle, the name given to `open`, or a title that `list` shows
    surface: String,
}

#[derive(Args)]
pub(crate) struct Open {
    #[command(flatten)]
    backend: BackendFlag,
    /// The tab's title
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    title: Option<String>,
    /// The directory to start in
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
    /// Set a variable; K alone passes on its present value, which keeps a secret out of the arguments
    #[arg(long, value_name = "K=V")]
    env: Vec<String>,
    /// Name the tab; if a live tab has this name, directory and command, print its handle and open nothing
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// The workspace or session to open in
    #[arg(long, value_name = "W")]
    in_workspace: Option<String>,
    /// Start the program through your interactive shell, so that aliases and functions apply
    #[arg(long)]
    shell: bool,
    /// The program and its arguments; without them, your shell
    #[arg(last = true, value_name = "ARGV")]
    argv: Vec<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("input").required(true)), override_usage = "handover-display send <SURFACE> [--no-submit] [--force] (--key <K> | --file <F> | [--] <TEXT>)")]
pub(crate) struct Send {
    #[command(flatten)]
    tab: TabArgument,
    /// Paste the text, and do not press Enter
    #[arg(long, conflicts_with = "key")]
    no_submit: bool,
    /// Send text at once, even if a shell start-up file would read it or the terminal would cut a long line
    #[arg(long)]
    force: bool,
    /// Press enter, escape, tab, shift+tab, backspace, up, down, left, right or ctrl+LETTER
    #[arg(long, value_name = "K", group = "input")]
    key: Option<String>,
    /// Paste this file; - is stdin
    #[arg(long, value_name = "F", group = "input")]
    file: Option<PathBuf>,
    /// The text to paste
    #[arg(group = "input")]
    text: Option<String>,
}

impl From<TabArgument> for Which {
    fn from(TabArgument { surface }: TabArgument) -> Self {
        Self { surface, may_be_any: true }
    }
}

impl Send {
    pub(super) fn read(self) -> Result<Typed> {
        let text = self.file.as_deref().map(read_text).transpose()?.or(self.text);
        Ok(Typed { tab: self.tab.into(), text, no_submit: self.no_submit, key: self.key, force: self.force })
    }
}

fn read_text(path: &Path) -> Result<String> {
    // Enough for the largest text with a CRLF at every byte.
    let limit = 2 * MAX_TEXT_BYTES + 8;
    let text = match path.to_str() {
        Some("-") => text::read(io::stdin(), limit),
        _ => File::open(path).and_then(|file| text::read(file, limit)),
    };
    text.map(|text| text.replace("\r\n", "\n")).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => {
            Error::invalid("the text is over the limit of 1 MiB", "send the file's path in place of its content")
        }
        io::ErrorKind::InvalidData => {
            Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8")
        }
        _ => Error::io(format_args!("read {}", path.display()), &error),
    })
}

pub(super) async fn open(console: &Console, flags: Open) -> Result<Exit> {
    let Open { backend: BackendFlag { backend }, title, cwd, env, name, in_workspace, shell, argv } = flags;
    let setting = |setting: &String| {
        let inherited = || Some((setting.as_str(), console.app.context.var(setting)?));
        setting.split_once('=').or_else(inherited).map(|(name, value)| (name.to_owned(), value.to_owned()))
    };
    let env = env.iter().map(setting).collect::<Option<_>>().ok_or_else(|| {
        Error::invalid("an --env has no `=`, and names no variable that is set", "write --env NAME=VALUE")
    })?;
    let open = tabs::Open { argv, name, title, cwd, env, shell, backend, in_workspace, may_only_record: true };
    let opened = tabs::open(&console.app, open).await?;
    console.progress.finish();
    if !opened.is_shown {
        output::warn("no tab was opened and nothing was run: the command was only recorded");
    } else if !opened.is_new {
        output::note("a tab of that name is open already; it keeps its host, title and variables");
    }
    if let Some(attach) = opened.attach.as_ref().filter(|_| !console.json) {
        output::note(&format!("to see it: {}", printable_line(attach)));
    }
    console.print(&opened, || opened.surface.to_string())
}

pub(super) async fn expect(console: &Console, tab: TabArgument, pattern: &str, timeout: Duration) -> Result<Exit> {
    let expected = tabs::expect(&console.app, &tab.into(), pattern, timeout).await?;
    if let (Err(error), true) = (&expected, console.json) {
        output::json(&Expected { matched: false, text: error.screen().unwrap_or_default().to_owned() })?;
    }
    expected.and_then(|expected| console.print(&expected, || printable(&expected.text)))
}

pub(super) async fn close(console: &Console, tab: TabArgument, forget: bool) -> Result<Exit> {
    let acted = tabs::close(&console.app, Close { tab: tab.into(), forget }).await;
    let acted = acted.map_err(|error| if forget { error } else { with_forget_hint(error) })?;
    let line = |process: &Survivor| format!("\nstill running: {} (pid {})", printable_line(&process.name), process.pid);
    console.print(&acted, || acted.outcome.to_owned() + &acted.still_running.iter().map(line).collect::<String>())
}

fn with_forget_hint(error: Error) -> Error {
    if error.backend().is_none() {
        return error;
    }
    let remedy = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
    error.with_hint(format!("{remedy}if the host is gone for good, `close --forget` drops the tab's record"))
}
