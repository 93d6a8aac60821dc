//! The verbs for hosts and single tabs.

mod actions;
mod hosts;

use std::time::Duration;

use actions::{Open, Send, TabArgument};
use clap::{ArgGroup, Args, Subcommand};
use handover_display_core::{Health, Result};

use super::console::Console;
use super::output::{Exit, printable};
use super::values::{BackendFlag, seconds};
use crate::ops::tabs::{self, Read, TabState};
use crate::{ops, process};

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

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    let app = &console.app;
    match verb {
        Verb::Detect(flag) => console.block_on(hosts::detect(console, flag.backend.as_deref())),
        // It takes Ctrl-C itself, to close its tabs first.
        Verb::Check { backend, in_workspace } => process::runtime(&app.context)?.block_on(hosts::check(
            console,
            backend.backend.as_deref(),
            in_workspace.as_deref(),
        )),
        Verb::Resolve(Resolve { id, backend, .. }) => console.block_on(async {
            let resolved = ops::hosts::resolve(app, backend.backend.as_deref(), id.as_deref()).await?;
            console.print(&resolved, || resolved.surface.to_string())
        }),
        Verb::List => console.block_on(hosts::list(console)),
        Verb::Open(open) => console.block_on(actions::open(console, open)),
        Verb::Send(send) => {
            // The input is read before the runtime takes over Ctrl-C, as stdin may block.
            let typed = send.read()?;
            console.block_on(async {
                let sent = tabs::send(app, typed).await?;
                console.print(&sent, || format!("{:?}", sent.delivery).to_lowercase())
            })
        }
        Verb::Read { tab, lines, styles } => console.block_on(async {
            let screen = tabs::read(app, Read { tab: tab.into(), lines, styles }).await?;
            console
                .print(&screen, || screen.styled.clone().filter(|_| styles).unwrap_or_else(|| printable(&screen.text)))
        }),
        Verb::Expect { tab, pattern, timeout } => console.block_on(actions::expect(console, tab, &pattern, timeout)),
        Verb::Health(tab) => console.block_on(async {
            let health = tabs::health(app, &tab.into()).await?;
            console.print(&TabState::from(health), || health.to_string())?;
            Ok(Exit::done_if(health == Health::Running))
        }),
        Verb::Close { tab, forget } => console.block_on(actions::close(console, tab, forget)),
        Verb::Focus(tab) => console.block_on(async {
            let acted = tabs::focus(app, &tab.into()).await?;
            console.print(&acted, || acted.outcome.to_owned())
        }),
    }
}
