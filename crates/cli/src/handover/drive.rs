//! The verbs that drive, follow and tidy whole runs.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_display_core::{Error, Result};
use handover_run::internal::{Run, RunSummary, Watcher};
use handover_run::{Handover, LaunchOptions, Outcome, Report, Request};
use serde::Serialize;

use super::flags::LaunchFlags;
use super::render;
use crate::app::App;
use crate::output::{self, Exit};

/// A receiver that exits changes no file of the run, so `status --watch` also looks this often.
const WATCH_INTERVAL: Duration = Duration::from_secs(1);

/// What `status` prints without `--run-dir`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Runs {
    pub(crate) runs: Vec<RunSummary>,
}

fn finish(app: &App, report: &Report) -> Result<Exit> {
    app.print(report, || render::report(report))?;
    Ok(render::exit_of(report))
}

pub(super) async fn start(app: &App, mut request: Request, flags: LaunchFlags, dry_run: bool) -> Result<Exit> {
    let handover = app.handover()?;
    if flags.here && !dry_run {
        output::warn_unused("with --here", &[("--close-current", request.close_source)]);
        let run = handover.init_to_start(&request).await?;
        return here(app, &run.run_dir, &run.targets, flags).await;
    }
    output::warn_unused("with --dry-run", &[("--here", flags.here)]);
    let options = flags.into_options();
    app.progress.continues_as(&options);
    if request.targets.is_empty() {
        request.targets.extend(options.into.iter().map(|(target, _)| target.clone()));
    }
    if dry_run {
        let plan = handover.plan(&request, &options).await?;
        return app.print(&plan, || render::plan(&plan));
    }
    conclude(app, &handover, handover.start(&request, &options).await).await
}

pub(super) async fn launch(app: &App, run_dir: &Path, options: &LaunchOptions) -> Result<Exit> {
    let handover = app.handover()?;
    app.progress.continues_with("launch", run_dir);
    app.progress.continues_as(options);
    conclude(app, &handover, handover.launch(run_dir, options).await).await
}

/// Once a run exists, its report is on stdout whatever the exit code.
async fn conclude(app: &App, handover: &Handover, result: Result<Report>) -> Result<Exit> {
    if let (Err(_), Some(run_dir)) = (&result, app.progress.run_dir())
        && let Ok(report) = handover.status(run_dir).await
    {
        finish(app, &report)?;
    }
    finish(app, &result?)
}

pub(super) async fn here(app: &App, run_dir: &Path, targets: &[String], flags: LaunchFlags) -> Result<Exit> {
    let [target] = targets else {
        let hint = format!("run `launch --run-dir {} --here --target T` in a terminal for each", run_dir.display());
        return Err(Error::invalid("--here takes exactly one target", hint));
    };
    let (mut options, default) = (flags.into_options(), LaunchOptions::default());
    let unused = [
        ("--backend", options.backend.is_some()),
        ("--in-workspace", options.workspace.is_some()),
        ("--timeout", options.timeout != default.timeout),
        ("--blocked-timeout", options.blocked_timeout != default.blocked_timeout),
        ("--delay", options.delay != default.delay),
    ];
    output::warn_unused("with --here", &unused);
    // An interactive shell needs a terminal.
    options.no_shell |= !std::io::IsTerminal::is_terminal(&std::io::stdin());
    let mut command = app.handover()?.receive_here(run_dir, target, &options).await?;
    app.progress.finish();
    Err(Error::io("start the receiver", &command.exec()))
}

pub(super) async fn status(app: &App, run_dir: Option<PathBuf>, watch: bool, out_root: Option<&Path>) -> Result<Exit> {
    let handover = app.handover()?;
    let run_dir = match run_dir {
        Some(run_dir) => run_dir,
        None => {
            let listed = Runs { runs: handover.runs(out_root)? };
            match listed.runs.last().filter(|_| watch) {
                Some(newest) => newest.run_dir.clone(),
                None => return app.print(&listed, || render::runs(&listed.runs)),
            }
        }
    };
    let watcher = watch.then(|| Watcher::new(&run_dir));
    let mut shown = String::new();
    loop {
        let report = handover.status(&run_dir).await?;
        let Some(watcher) = &watcher else { return app.print(&report, || render::report(&report)) };
        let is_stuck = report.validation.targets.values().any(|target| target.state.has_failed());
        let is_settled = is_stuck || matches!(report.outcome, Outcome::Complete | Outcome::Aborted);
        // A coordinator may still retry a target, or close the source.
        if is_settled && !Run::load(&run_dir)?.is_held() {
            return finish(app, &handover.status(&run_dir).await?);
        }
        let states = render::states(&report);
        if states != shown {
            output::note(&states);
            shown = states;
        }
        watcher.changed(WATCH_INTERVAL).await;
    }
}

pub(super) async fn abort(app: &App, run_dir: &Path, force: bool) -> Result<Exit> {
    let handover = app.handover()?;
    // A receiver may be the one that aborts.
    crate::app::outlive_the_tab();
    let report = if force { handover.abort_by_force(run_dir).await } else { handover.abort(run_dir).await }?;
    app.print(&report, || render::report(&report))
}
