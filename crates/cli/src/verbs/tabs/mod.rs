//! The verbs for hosts and single tabs.

mod actions;
mod hosts;
mod list;

use clap::{ArgGroup, Args, Subcommand};
use handover_display_core::{Health, MAX_TEXT_BYTES, Result};
pub(super) use list::wait;

use super::console::Console;
use super::input::read_text;
use super::output::{Exit, example};
use crate::ops::tabs::{self, Close, Expect, Notify, Open, Read, TabState, Typed};
use crate::ops::values::{Backend, Where};
use crate::ops::which::Which;
use crate::{ops, process};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Show which terminal host would be used, and why
    #[command(after_help = example(&["detect"]))]
    Detect(Backend),
    /// Open a tab, check that its program started, and print its handle
    #[command(after_help = example(&["open --name tests --env RUST_LOG=debug -- cargo test"]))]
    Open {
        /// Set a variable; K alone passes on its present value, which keeps a secret out of the arguments
        #[arg(long, value_name = "K=V")]
        env: Vec<String>,
        #[command(flatten)]
        open: Open,
    },
    /// Send one paste and one Enter, or one key
    #[command(
        override_usage = "handover-display send <SURFACE> [--no-submit] [--force] [--expect <RE> [--timeout <S>]] (--key <K> | --file <F> | [--] <TEXT>)",
        after_help = example(&["send repl 'print(6 * 7)'", "send repl 'print(6 * 7)' --expect '^[0-9]+$'", "send repl --key ctrl+c"])
    )]
    Send(Typed),
    /// Print a tab's screen
    #[command(after_help = example(&["read tests --lines 200"]))]
    Read(Read),
    /// Wait until a tab's screen or scrollback matches a pattern
    #[command(after_help = example(&["expect tests --pattern '^test result' --timeout 600"]))]
    Expect(Expect),
    /// Print a tab's state; exit 0 only when it is running
    #[command(after_help = example(&["health tests"]))]
    Health(Which),
    /// Close a tab
    #[command(
        after_help = "A program that `open` started and that outlives the hang-up gets SIGTERM after 2 s, and SIGKILL 3 s later.\n\nExample:\n  handover-display close tests"
    )]
    Close(Close),
    /// Show a tab to the user
    #[command(after_help = example(&["focus tests"]))]
    Focus(Which),
    /// Mark a tab as wanting attention, without typing or moving the focus
    #[command(after_help = example(&["notify tests 'The tests have finished'"]))]
    Notify(Notify),
    /// List the tabs that this program opened
    #[command(after_help = example(&["list --json"]))]
    List {
        /// Keep the table up to date; in a pipe, print a JSON line for each change
        #[arg(long)]
        watch: bool,
    },
    /// Print the handle of any tab
    #[command(after_help = example(&["resolve --self", "resolve --backend tmux %3"]))]
    Resolve(Resolve),
    /// Run the conformance suite on a real host
    #[command(
        after_help = "It opens and closes tabs of its own, and moves the focus.\n\nExample:\n  handover-display check --backend tmux"
    )]
    Check(Where),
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
    backend: Backend,
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    let app = &console.app;
    match verb {
        Verb::Detect(backend) => console.block_on(hosts::detect(console, &backend)),
        // It takes Ctrl-C itself, to close its tabs first.
        Verb::Check(place) => process::runtime(&app.context)?.block_on(hosts::check(console, &place)),
        Verb::Resolve(Resolve { id, backend, .. }) => console.block_on(async {
            let resolved = ops::hosts::resolve(app, &backend, id.as_deref()).await?;
            console.print(&resolved, || resolved.surface.to_string())
        }),
        Verb::List { watch: false } => console.block_on(list::list(console)),
        Verb::List { watch: true } => console.block_on(list::watch(console)),
        Verb::Open { open, env } => console.block_on(actions::open(console, open, &env)),
        Verb::Send(mut typed) => {
            // The input is read before the runtime takes over Ctrl-C, as stdin may block.
            typed.text = typed.file.as_deref().map(|file| read_text(file, MAX_TEXT_BYTES)).transpose()?.or(typed.text);
            console.block_on(actions::send(console, typed))
        }
        Verb::Read(read) => console.block_on(actions::read(console, read)),
        Verb::Expect(expect) => console.block_on(actions::expect(console, expect)),
        Verb::Health(tab) => console.block_on(async {
            let health = tabs::health(app, &tab).await?;
            console.print(&TabState::from(health), || health.to_string())?;
            Ok(Exit::done_if(health == Health::Running))
        }),
        Verb::Close(close) => console.block_on(actions::close(console, close)),
        Verb::Notify(notify) => console.block_on(async {
            let acted = tabs::notify(app, notify).await?;
            console.print(&acted, || acted.outcome.to_owned())
        }),
        Verb::Focus(tab) => console.block_on(async {
            let acted = tabs::focus(app, &tab).await?;
            console.print(&acted, || acted.outcome.to_owned())
        }),
    }
}
