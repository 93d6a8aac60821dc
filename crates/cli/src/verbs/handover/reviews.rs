//! The verbs of the work after READY.

use std::path::Path;
use std::time::Duration;

use handover_display_core::Result;
use handover_run::{Ending, LaunchOptions, Outcome, Report, Review};

use super::render;
use crate::ops::Notice;
use crate::ops::reviews::{self, Ask};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit, indented};

pub(super) async fn review(console: &Console, ask: Ask, options: &LaunchOptions) -> Result<Exit> {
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
        lines.push(indented(&findings.replace("\r\n", "\n"), "> ") + "\n");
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
pub(super) async fn board(console: &Console, run_dir: &Path, options: &LaunchOptions) -> Result<Exit> {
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
