//! The verbs that drive and follow whole runs.

use std::io::{IsTerminal, stdin};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use handover_display_core::{Error, Result};
use handover_run::{LaunchOptions, Report, Request};

use super::flags::LaunchFlags;
use super::render;
use crate::ops::handover::{self, Started};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

fn finish(console: &Console, report: &Report) -> Result<Exit> {
    console.print(report, || render::report(report))?;
    Ok(render::exit_of(report))
}

pub(super) async fn start(
    console: &Console,
    request: Request,
    flags: LaunchFlags,
    dry_run: bool,
    detach: bool,
) -> Result<Exit> {
    if flags.here && request.rounds.is_some() {
        return Err(Error::invalid("--here takes one target, and rounds take several", "leave --here out"));
    }
    if flags.here && !dry_run {
        output::warn_unused("with --here", &[("--close-current", request.close_source)]);
        return become_receiver(console, handover::start_here(&console.app, &request, &for_here(flags)?).await?);
    }
    output::warn_unused("with --dry-run", &[("--here", flags.here)]);
    let mut options = flags.into_options()?;
    options.detach = detach;
    console.progress.continues_as(&options);
    match handover::start(&console.app, request, &options, dry_run).await {
        Ok(Started::Planned(plan)) => console.print(&plan, || render::plan(&plan)),
        Ok(Started::Driven(report)) => finish(console, &report),
        Err(error) => fail_with_report(console, error).await,
    }
}

pub(super) async fn launch(console: &Console, run_dir: &Path, options: &LaunchOptions) -> Result<Exit> {
    console.progress.continues_with("launch", run_dir);
    console.progress.continues_as(options);
    match console.app.handover()?.launch(run_dir, options).await {
        Ok(report) => finish(console, &report),
        Err(error) => fail_with_report(console, error).await,
    }
}

/// Once a run exists, its report is on stdout whatever the exit code.
async fn fail_with_report(console: &Console, error: Error) -> Result<Exit> {
    if let Some(run_dir) = console.progress.run_dir()
        && let Ok(report) = console.app.handover()?.status(&run_dir).await
    {
        finish(console, &report)?;
    }
    Err(error)
}

pub(super) async fn here(
    console: &Console,
    run_dir: &Path,
    targets: &[String],
    models: Vec<String>,
    flags: LaunchFlags,
) -> Result<Exit> {
    let mut options = for_here(flags)?;
    options.models = models;
    become_receiver(console, handover::here(&console.app, run_dir, targets, &options).await?)
}

fn for_here(flags: LaunchFlags) -> Result<LaunchOptions> {
    let (mut options, default) = (flags.into_options()?, LaunchOptions::default());
    let unused = [
        ("--backend", options.backend.is_some()),
        ("--in-workspace", options.workspace.is_some()),
        ("--split", options.split.is_some()),
        ("--timeout", options.timeout != default.timeout),
        ("--blocked-timeout", options.blocked_timeout != default.blocked_timeout),
        ("--delay", options.delay != default.delay),
    ];
    output::warn_unused("with --here", &unused);
    // An interactive shell needs a terminal.
    options.no_shell |= !stdin().is_terminal();
    Ok(options)
}

fn become_receiver(console: &Console, mut command: Command) -> Result<Exit> {
    console.progress.finish();
    Err(Error::io("start the receiver", &command.exec()))
}

pub(super) async fn status(console: &Console, run: Option<PathBuf>, watch: bool, root: Option<&Path>) -> Result<Exit> {
    let run_dir = match run {
        Some(run_dir) => run_dir,
        None => {
            let listed = handover::runs(&console.app, root)?;
            match listed.runs.last().filter(|_| watch) {
                Some(newest) => newest.run_dir.clone(),
                None => return console.print(&listed, || render::runs(&listed.runs)),
            }
        }
    };
    if !watch {
        let report = console.app.handover()?.status(&run_dir).await?;
        return console.print(&report, || render::report(&report));
    }
    let mut shown = String::new();
    let show = |report: &Report| {
        if std::mem::replace(&mut shown, render::states(report)) != shown {
            output::note(&shown);
        }
    };
    finish(console, &console.app.handover()?.watch(&run_dir, show).await?)
}
