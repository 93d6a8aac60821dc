//! The verbs of a handover.

mod demo;
mod drive;
mod flags;
mod render;
mod reviews;
mod steps;
mod wait;

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use flags::{AckFlags, AnswerFlags, CmuxFlags, LaunchFlags, OfferFlags, OneRun, RunDir, WhichRun};
use handover_display_core::Result;
use handover_run::WaitOptions;
pub(super) use steps::validate_shortcut;

use super::console::Console;
use super::output::{self, Exit, example};
use crate::ops;
use crate::ops::handover::Attempt;
use crate::ops::values::time_span;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Hand work over: write the brief, start each target in a tab, and wait for its READY
    #[command(
        after_help = example(&["start --target codex --task \"Fix the importer\"", "start --target claude --model opus --task \"Fix it\" \\\n    --remaining \"Add a test for empty files\" --close-current"])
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
        after_help = example(&["launch last", "launch 3f9a1c --here --target claude"])
    )]
    Launch {
        #[command(flatten)]
        run: OneRun,
        /// Launch this target alone; needed for a run that another program or user made (repeatable)
        #[arg(long, value_name = "T", required_if_eq("here", "true"))]
        target: Vec<String>,
        /// Another model than the run has, for the targets that are yet to start or for T alone (repeatable)
        #[arg(long, value_name = "[T=]M")]
        model: Vec<String>,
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
    #[command(after_help = example(&["status", "status last --watch"]))]
    Status {
        #[command(flatten)]
        which: WhichRun,
        /// Follow the run, by default the newest, until it is complete, aborted or has failed
        #[arg(long)]
        watch: bool,
    },
    /// Give a run up, and close the tabs that were opened for it
    #[command(after_help = example(&["abort last"]))]
    Abort {
        #[command(flatten)]
        run: OneRun,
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
        after_help = example(&["wait last --result codex", "wait --agent codex --until idle,waiting", "wait --tab tests --tab lint --any"])
    )]
    Wait(wait::Flags),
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
        Verb::Launch { run, target, model, launch, .. } if launch.here => {
            console.block_on(drive::here(console, &run.which.required(app)?, &target, model, launch))
        }
        Verb::Launch { run, target, model, launch, drop, resend, close_current, detach } => {
            let mut options = launch.into_options()?;
            (options.detach, options.models) = (detach, model);
            (options.targets, options.drop, options.resend, options.close_source) =
                (target, drop, resend, close_current);
            console.block_on(drive::launch(console, &run.which.required(app)?, &options))
        }
        Verb::Status { which, watch } => {
            console.block_on(drive::status(console, which.find(app)?, watch, which.out_root.as_deref()))
        }
        Verb::Abort { run, force } => console.block_on(async {
            let report = ops::handover::abort(app, &run.which.required(app)?, force).await?;
            console.print(&report, || render::report(&report))
        }),
        Verb::Prune { older_than, dry_run, out_root } => console.block_on(async {
            let report = ops::prune::prune(app, out_root.as_deref(), older_than, dry_run).await?;
            console.print(&report, || render::pruned(&report, dry_run, app.context.state_dir().ok().as_deref()))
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
        Verb::Wait(flags) => wait::run(flags, console),
        Verb::CloseCurrent { run, cmux, delay, execute } => {
            output::warn_unused("with --execute", &[("--workspace", execute && cmux.workspace.is_some())]);
            console.block_on(steps::close(console, &run.run_dir, &cmux, execute.then_some(delay)))
        }
        Verb::DemoReceiver { prompt } => demo::receive(&prompt, app),
    }
}
