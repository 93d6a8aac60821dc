//! The verbs for hosts and single tabs.

pub(crate) mod actions;
pub(crate) mod hosts;
pub(crate) mod list;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use actions::{Acted, Expected, Opened, Sent, open_tab, read_tab, screen_pattern};
use clap::{ArgGroup, Args, Subcommand};
use handover_display_core::Result;
pub(crate) use list::Listed;

use crate::app::App;
use crate::args::seconds;
use crate::output::Exit;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Show which terminal host would be used, and why
    #[command(after_help = "Example:\n  handover-display detect")]
    Detect(BackendFlag),
    /// Open a tab, check that its program started, and print its handle
    #[command(after_help = "Example:\n  handover-display open --name tests --env RUST_LOG=debug -- cargo test")]
    Open(Open),
    /// Send one paste and one Enter, or one key
    #[command(
        after_help = "Examples:\n  handover-display send repl 'print(6 * 7)'\n  handover-display send repl --key ctrl+c"
    )]
    Send(Send),
    /// Print a tab's screen
    #[command(after_help = "Example:\n  handover-display read tests --lines 200")]
    Read {
        #[command(flatten)]
        tab: TabArgument,
        /// Print the last N lines, from scrollback too where the host has it
        #[arg(long, value_name = "N")]
        lines: Option<std::num::NonZeroUsize>,
        /// Keep colours and other styles, as SGR sequences
        #[arg(long)]
        styles: bool,
    },
    /// Wait until a tab's screen or scrollback matches a pattern
    #[command(after_help = "Example:\n  handover-display expect tests --pattern '^test result' --timeout 600")]
    Expect {
        #[command(flatten)]
        tab: TabArgument,
        /// A regular expression; ^ and $ match at each line
        #[arg(long, value_name = "RE", allow_hyphen_values = true)]
        pattern: String,
        /// Seconds to wait
        #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
        timeout: Duration,
    },
    /// Print a tab's state; exit 0 only when it is running
    #[command(after_help = "Example:\n  handover-display health tests")]
    Health(TabArgument),
    /// Close a tab
    #[command(
        after_help = "A program that `open` started and that outlives the hang-up gets SIGTERM after 2 s, and SIGKILL 3 s later.\n\nExample:\n  handover-display close tests"
    )]
    Close {
        #[command(flatten)]
        tab: TabArgument,
        /// Drop its record and free its name, even if its host does not answer
        #[arg(long)]
        forget: bool,
    },
    /// Show a tab to the user
    #[command(after_help = "Example:\n  handover-display focus tests")]
    Focus(TabArgument),
    /// List the tabs that this program opened
    #[command(after_help = "Example:\n  handover-display list --json")]
    List,
    /// Print the handle of any tab
    #[command(
        after_help = "Examples:\n  handover-display resolve --self\n  handover-display resolve --backend tmux %3"
    )]
    Resolve(Resolve),
    /// Run the conformance suite on a real host
    #[command(
        after_help = "It opens and closes tabs of its own, and moves the focus.\n\nExample:\n  handover-display check --backend tmux"
    )]
    Check {
        #[command(flatten)]
        backend: BackendFlag,
        /// The workspace or session to open the tabs in
        #[arg(long, value_name = "W")]
        in_workspace: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct BackendFlag {
    /// Use this backend: cmux, purplemux, cmux-tui, tmux, artifact, or a plugin
    #[arg(long, value_name = "B")]
    pub(crate) backend: Option<String>,
}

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

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true)))]
pub(crate) struct Resolve {
    /// The host's full id of the tab
    #[arg(group = "which")]
    id: Option<String>,
    /// The tab that this command is proven to run in
    #[arg(long = "self", group = "which")]
    own: bool,
    #[command(flatten)]
    backend: BackendFlag,
}

pub(crate) fn run(verb: Verb, app: &App) -> Result<Exit> {
    match verb {
        Verb::Detect(flag) => app.block_on(hosts::detect(app, flag.backend.as_deref())),
        // It takes Ctrl-C itself, to close its tabs first.
        Verb::Check { backend, in_workspace } => {
            app.runtime()?.block_on(hosts::check(app, backend.backend.as_deref(), in_workspace.as_deref()))
        }
        Verb::Resolve(resolve) => app.block_on(hosts::resolve(app, resolve)),
        Verb::List => app.block_on(list::list(app)),
        Verb::Open(open) => app.block_on(actions::open(app, open)),
        // The input is read before the runtime takes over Ctrl-C, as stdin may block.
        Verb::Send(send) => app.block_on(actions::send(app, &send, actions::input(&send)?)),
        Verb::Read { tab, lines, styles } => app.block_on(actions::read(app, &tab, lines, styles)),
        Verb::Expect { tab, pattern, timeout } => app.block_on(actions::expect(app, &tab, &pattern, timeout)),
        Verb::Health(tab) => app.block_on(actions::health(app, &tab)),
        Verb::Close { tab, forget } => app.block_on(actions::close(app, &tab, forget)),
        Verb::Focus(tab) => app.block_on(actions::focus(app, &tab)),
    }
}
