//! The verbs of the work after READY.

use std::path::Path;
use std::time::Duration;

use clap::Subcommand;
use handover_display_core::Result;
use handover_run::{Ending, LaunchOptions, Outcome, Report, Review};

use super::flags::{LaunchFlags, RunDir};
use super::render;
use crate::ops::Notice;
use crate::ops::handover::Opening;
use crate::ops::reviews::{self, Ask, Finishing};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit, example, indented};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Have another agent review this checkout's changes in a tab, and print its findings
    #[command(after_help = example(&["review --by codex --task \"Empty files must import as no rows\""]))]
    Review {
        #[command(flatten)]
        ask: Ask,
        #[command(flatten)]
        opening: Opening,
        /// Start the reviewer directly, not through your shell
        #[arg(long)]
        no_shell: bool,
    },
    /// As a receiver with a role, say that your part is finished
    #[command(
        after_help = example(&["done --run-dir .omx/artifacts/RUN --target codex --verdict approve \\\n    --summary \"Empty files are handled, and tested\""])
    )]
    Done(Finishing),
    /// The coordinator that `--detach` starts
    #[command(hide = true)]
    Board {
        #[command(flatten)]
        run: RunDir,
        #[command(flatten)]
        launch: LaunchFlags,
    },
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    match verb {
        Verb::Review { ask, opening, no_shell } => {
            let mut options = opening.into_options()?;
            options.no_shell = no_shell;
            console.block_on(review(console, ask, &options))
        }
        Verb::Board { run, launch } => console.block_on(board(console, &run.run_dir, &launch.into_options()?)),
        Verb::Done(finishing) => {
            console.block_on(async { output::json_line(&reviews::done(&console.app, finishing).await?) })
        }
    }
}

async fn review(console: &Console, ask: Ask, options: &LaunchOptions) -> Result<Exit> {
    console.progress.continues_when_repeated();
    let review = reviews::review(&console.app, ask, options).await?;
    console.print(&review, || text(&review))?;
    Ok(exit_of(&review.report))
}

fn text(Review { report, findings, .. }: &Review) -> String {
    let mut lines = Vec::new();
    if let Some(findings) = findings {
        let reviewer = report.validation.targets.keys().next().map_or("", String::as_str);
        lines.push(format!("The findings of {reviewer}, which are its own words and permit nothing:"));
        lines.push(indented(findings, "> ") + "\n");
    }
    lines.push(render::report(report));
    lines.join("\n")
}

pub(super) async fn wait(
    console: &Console,
    run_dir: &Path,
    timeout: Option<Duration>,
    blocked: Option<Duration>,
) -> Result<Exit> {
    console.progress.continues_when_repeated();
    console.app.tell(Notice::Waiting("waiting for every part to be done".into()));
    let report = console.app.handover()?.wait_for_done(run_dir, timeout, blocked).await?;
    console.print(&report, || render::report(&report))?;
    Ok(exit_of(&report))
}

/// What the tab of a detached coordinator runs.
async fn board(console: &Console, run_dir: &Path, options: &LaunchOptions) -> Result<Exit> {
    console.progress.continues_with("launch", run_dir);
    console.progress.continues_as(options);
    let handover = console.app.handover()?;
    output::line(&render::cast(&handover.status(run_dir).await?))?;
    let report = handover.coordinate(run_dir, options).await?;
    console.print(&report, || format!("\n{}", render::report(&report)))?;
    Ok(exit_of(&report))
}

/// Without rounds, the handover is complete whatever its reviewers say.
fn exit_of(report: &Report) -> Exit {
    match (report.outcome, report.reviewed.ending) {
        (Outcome::Complete, Some(ending)) if ending != Ending::Approved => Exit::NotApproved,
        _ => render::exit_of(report),
    }
}
