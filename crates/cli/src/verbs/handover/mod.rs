//! The verbs of a handover.

mod demo;
mod drive;
mod flags;
mod render;
mod reviews;
mod steps;

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use flags::{AckFlags, AnswerFlags, CmuxFlags, LaunchFlags, OfferFlags, RunDir};
use handover_display_core::Result;
use handover_roster::State;
use handover_run::WaitOptions;

use super::console::Console;
use super::output::{self, Exit, example};
use crate::ops;
use crate::ops::agents::{WaitFor, state_parser};
use crate::ops::handover::Attempt;
use crate::ops::tab_wait::WaitForTabs;
use crate::ops::values::time_span;

/// `--interval 0` would spin.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Hand work over: write the brief, start each target in a tab, and wait for its READY
    #[command(
        after_help = example(&["start --target claude --task \"Fix the importer\" \\\n    --remaining \"Add a test for empty files\" --close-current"])
    )]
    Start {
        #[command(flatten)]
        offer: OfferFlags,
        #[command(flatten)]
        launch: LaunchFlags,
        #[command(flatten)]
        attempt: Attempt,
        /// Leave the rounds to a tab of their own, and return at READY
        #[arg(long, requires = "rounds")]
        detach: bool,
    },
    #[command(flatten)]
    Reviews(reviews::Verb),
    /// Drive a run to its end, from wherever it stopped
    #[command(
        after_help = example(&["launch --run-dir .omx/artifacts/RUN", "launch --run-dir .omx/artifacts/RUN --here --target claude"])
    )]
    Launch {
        #[command(flatten)]
        run: RunDir,
        /// Launch this target alone; needed for a run that another program or user made (repeatable)
        #[arg(long, value_name = "T", required_if_eq("here", "true"))]
        target: Vec<String>,
        #[command(flatten)]
        launch: LaunchFlags,
        /// Give up this target, and close its tab (repeatable)
        #[arg(long, value_name = "T", conflicts_with = "here")]
        drop: Vec<String>,
        /// Give this target its prompt again, once its agent's turn is over (repeatable)
        #[arg(long, value_name = "T", conflicts_with = "here")]
        resend: Vec<String>,
        /// Close the source once every target is ready
        #[arg(long, conflicts_with = "here")]
        close_current: bool,
        /// Leave the run's rounds to a tab of their own, and return at READY
        #[arg(long, conflicts_with = "here")]
        detach: bool,
    },
    /// Show this project's runs, or one run and its receivers
    #[command(after_help = example(&["status --run-dir .omx/artifacts/RUN --watch"]))]
    Status {
        /// The run to show
        #[arg(long, value_name = "D")]
        run_dir: Option<PathBuf>,
        /// Follow the run, by default the newest, until it is complete, aborted or has failed
        #[arg(long)]
        watch: bool,
        /// The folder that holds runs [default: .omx/artifacts]
        #[arg(long, value_name = "D")]
        out_root: Option<PathBuf>,
    },
    /// Give a run up, and close the tabs that were opened for it
    #[command(after_help = example(&["abort --run-dir .omx/artifacts/RUN"]))]
    Abort {
        #[command(flatten)]
        run: RunDir,
        /// Do so even if a receiver has taken the work and is still at it
        #[arg(long)]
        force: bool,
    },
    /// Remove this project's finished runs, old checkpoints and replaced notes, and finished tabs
    #[command(after_help = example(&["prune --older-than 30 --dry-run"]))]
    Prune {
        /// Keep what changed in the last DAYS days
        #[arg(long, value_name = "DAYS", default_value = "7")]
        older_than: u32,
        /// Show what would be removed
        #[arg(long)]
        dry_run: bool,
        /// The folder that holds runs [default: .omx/artifacts]
        #[arg(long, value_name = "D")]
        out_root: Option<PathBuf>,
    },
    /// Write a run's package, and launch nothing
    #[command(
        infer_long_args = true,
        after_help = example(&["init --target codex --task \"Fix the importer\" --require-receipt"])
    )]
    Init {
        #[command(flatten)]
        offer: OfferFlags,
        /// Refuse an answer that lacks the brief's receipt code
        #[arg(long)]
        require_receipt: bool,
    },
    /// As a receiver, acknowledge the brief (verified handshake)
    #[command(
        infer_long_args = true,
        after_help = example(&["ack --run-dir .omx/artifacts/RUN --target codex --receipt CODE \\\n    --summary \"The importer drops empty files\" --next-action \"Add a failing test\""])
    )]
    Ack(AckFlags),
    /// As the source, confirm every ACK (verified handshake)
    #[command(infer_long_args = true, after_help = example(&["confirm --run-dir .omx/artifacts/RUN"]))]
    Confirm {
        #[command(flatten)]
        run: RunDir,
        #[command(flatten)]
        cmux: CmuxFlags,
    },
    /// As a receiver, say that you have the work
    #[command(
        infer_long_args = true,
        after_help = example(&["ready --run-dir .omx/artifacts/RUN --target codex --receipt CODE \\\n    --summary \"The importer drops empty files\" --next-action \"Add a failing test\""])
    )]
    Ready {
        #[command(flatten)]
        answer: AnswerFlags,
        /// First wait for the source's confirmation
        #[arg(long)]
        wait: bool,
        /// Seconds to wait for it
        #[arg(long, value_name = "S", default_value = "600", value_parser = time_span)]
        timeout: Duration,
    },
    /// Check a run's markers; exit 0 only when it is complete
    #[command(infer_long_args = true, after_help = example(&["validate --run-dir .omx/artifacts/RUN"]))]
    Validate {
        #[command(flatten)]
        run: RunDir,
        /// Exit 0 even when it is incomplete
        #[arg(long)]
        no_fail: bool,
    },
    /// Wait until a run is complete, confirming ACKs on the way, or for its work, a running agent, or the programs of tabs
    #[command(
        infer_long_args = true,
        after_help = example(&["wait --run-dir .omx/artifacts/RUN --result codex", "wait --agent codex --until idle,waiting", "wait --tab tests --tab lint --any"])
    )]
    Wait {
        /// The run directory that `init` or `start` printed
        #[arg(long, value_name = "D", required_unless_present_any = ["agent", "tab"])]
        run_dir: Option<PathBuf>,
        /// Wait for this running agent, by default until the end of its turn
        #[arg(long, value_name = "AGENT", conflicts_with_all = ["run_dir", "result", "interval"])]
        agent: Option<String>,
        /// Wait for this tab's program to end; exit 0 only if its status is 0 (repeatable)
        #[arg(long, value_name = "SURFACE")]
        #[arg(conflicts_with_all = ["run_dir", "agent", "until", "done", "result", "interval", "blocked_timeout"])]
        tab: Vec<String>,
        /// Return when the program of one of the tabs has ended
        #[arg(long, requires = "tab", conflicts_with_all = ["run_dir", "agent"])]
        any: bool,
        /// Wait until the agent is in one of these states
        #[arg(long, value_name = "STATE", value_delimiter = ',', ignore_case = true, value_parser = state_parser())]
        #[arg(requires = "agent", conflicts_with = "run_dir")]
        until: Vec<State>,
        /// Wait until every target with a role is done, or the rounds are over, and print the report
        #[arg(long, conflicts_with_all = ["agent", "result", "interval"])]
        done: bool,
        /// Seconds to wait; with --done there is no limit unless this is given
        #[arg(long, value_name = "S", default_value = "600", default_value_if("done", "true", None), value_parser = time_span)]
        timeout: Option<Duration>,
        /// Seconds between looks when no file event comes
        #[arg(long, value_name = "S", default_value = "5", value_parser = time_span)]
        interval: Duration,
        /// Wait for this target's result.md, and print it
        #[arg(long, value_name = "NAME")]
        result: Option<String>,
        /// Seconds that an agent may wait on a person before exit 5; by default as the run was launched, or for --agent 30
        /// and with --until no limit
        #[arg(long, value_name = "S", value_parser = time_span)]
        blocked_timeout: Option<Duration>,
    },
    /// Close the source of a complete run
    #[command(infer_long_args = true, after_help = example(&["close-current --run-dir .omx/artifacts/RUN --execute"]))]
    CloseCurrent {
        #[command(flatten)]
        run: RunDir,
        #[command(flatten)]
        cmux: CmuxFlags,
        /// Seconds to pause before the source is checked again and closed
        #[arg(long, value_name = "S", default_value = "2", value_parser = time_span)]
        delay: Duration,
        /// Close it; without this, only print the command that would
        #[arg(long)]
        execute: bool,
    },
    /// The receiver of the `demo` profile
    #[command(hide = true)]
    DemoReceiver {
        /// Its first prompt
        prompt: String,
    },
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    let app = &console.app;
    match verb {
        Verb::Start { offer, launch, attempt, detach } => {
            console.block_on(drive::start(console, offer.into_request(app, &attempt)?, launch, attempt.dry_run, detach))
        }
        Verb::Reviews(verb) => reviews::run(verb, console),
        Verb::Launch { run, target, launch, .. } if launch.here => {
            console.block_on(drive::here(console, &run.run_dir, &target, launch))
        }
        Verb::Launch { run, target, launch, drop, resend, close_current, detach } => {
            let mut options = launch.into_options()?;
            options.detach = detach;
            (options.targets, options.drop, options.resend, options.close_source) =
                (target, drop, resend, close_current);
            console.block_on(drive::launch(console, &run.run_dir, &options))
        }
        Verb::Status { run_dir, watch, out_root } => {
            output::warn_unused("with --run-dir", &[("--out-root", run_dir.is_some() && out_root.is_some())]);
            console.block_on(drive::status(console, run_dir, watch, out_root.as_deref()))
        }
        Verb::Abort { run, force } => console.block_on(async {
            let report = ops::handover::abort(app, &run.run_dir, force).await?;
            console.print(&report, || render::report(&report))
        }),
        Verb::Prune { older_than, dry_run, out_root } => console.block_on(async {
            let report = ops::prune::prune(app, out_root.as_deref(), older_than, dry_run).await?;
            console.print(&report, || render::pruned(&report, dry_run))
        }),
        Verb::Init { offer, require_receipt } => {
            console.block_on(steps::init(app, offer.into_request(app, &Attempt::default())?, require_receipt))
        }
        Verb::Ack(AckFlags { answer }) => console.block_on(steps::ack(app, &answer)),
        Verb::Confirm { run, cmux } => console.block_on(steps::confirm(app, &run.run_dir, &cmux)),
        Verb::Ready { answer, wait, timeout } => {
            output::warn_unused("without --wait", &[("--timeout", !wait && timeout != WaitOptions::default().timeout)]);
            console.block_on(steps::ready(console, &answer, wait.then_some(timeout)))
        }
        Verb::Validate { run, no_fail } => steps::validate(&run.run_dir, no_fail),
        Verb::Wait { tab: tabs, any, timeout, .. } if !tabs.is_empty() => {
            let timeout = timeout.map(|timeout| timeout.as_secs_f64());
            console.block_on(super::tabs::wait(console, WaitForTabs { tabs, any, timeout, may_be_any: true }))
        }
        Verb::Wait { agent: Some(agent), until, timeout, blocked_timeout, .. } => {
            let [timeout, blocked_timeout] = [timeout, blocked_timeout].map(|time| time.map(|it| it.as_secs_f64()));
            console.block_on(super::agents::wait(console, WaitFor { agent, until, timeout, blocked_timeout }))
        }
        Verb::Wait { run_dir, done: true, timeout, blocked_timeout, .. } => {
            console.block_on(reviews::wait(console, &run_dir.unwrap_or_default(), timeout, blocked_timeout))
        }
        Verb::Wait { run_dir, timeout, interval, result, blocked_timeout, .. } => {
            let run_dir = run_dir.unwrap_or_default();
            let mut options = WaitOptions::default();
            options.timeout = timeout.unwrap_or(options.timeout);
            options.blocked_timeout = blocked_timeout;
            options.interval = interval.max(SHORTEST_INTERVAL);
            match result {
                Some(target) => console.block_on(steps::result(console, &run_dir, target, &options)),
                None => console.block_on(steps::wait(console, &run_dir, &options)),
            }
        }
        Verb::CloseCurrent { run, cmux, delay, execute } => {
            output::warn_unused("with --execute", &[("--workspace", execute && cmux.workspace.is_some())]);
            console.block_on(steps::close(console, &run.run_dir, &cmux, execute.then_some(delay)))
        }
        Verb::DemoReceiver { prompt } => demo::receive(&prompt, app),
    }
}
