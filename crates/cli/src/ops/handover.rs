//! Starting, following and giving up whole runs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use handover_agents::Kind;
use handover_display_core::{Error, Result};
use handover_run::{Handshake, Initialised, LaunchOptions, Plan, Report, Request, RunSummary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief::BriefArgs;
use super::{App, Notice};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Offer {
    #[serde(flatten)]
    pub(crate) brief: BriefArgs,
    #[schemars(description = format!("{}. Default: the user's own", who_takes_over()))]
    pub(crate) targets: Vec<String>,
    /// The user's own words, which may name targets, as in handover:omx,claude
    pub(crate) target_from: String,
    /// Roles, each as NAME=ROLE[:scope]; a role is executor, reviewer, verifier or researcher
    pub(crate) assign: Vec<String>,
    /// Use the verified handshake: ACK, CONFIRM, READY
    pub(crate) verified: bool,
    /// Where receivers start. Default: the top of the git work tree
    pub(crate) cwd: Option<PathBuf>,
    /// Make a new run even if an unfinished one has the same brief, targets and source
    pub(crate) new: bool,
    /// Show what would happen, and change nothing
    pub(crate) dry_run: bool,
}

pub(crate) enum Started {
    Planned(Plan),
    Driven(Report),
}

/// What `status` prints without `--run-dir`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Runs {
    pub(crate) runs: Vec<RunSummary>,
}

/// The help for a list of targets.
pub(crate) fn who_takes_over() -> String {
    format!(
        "Who takes over: {}, demo, or NAME=PROFILE",
        Kind::all().flat_map(Kind::profiles).collect::<Vec<_>>().join(", ")
    )
}

/// Reads the brief, which may wait for a file or for git.
pub(crate) fn request(app: &App, offer: Offer) -> Result<Request> {
    let (brief, session) = offer.brief.into_brief(app, offer.cwd.as_deref(), offer.dry_run)?;
    let mut request = Request::new(brief);
    request.assignments = offer.assign.iter().map(|text| text.parse()).collect::<Result<_>>()?;
    request.handshake = if offer.verified { Handshake::Verified } else { Handshake::Fast };
    (request.targets, request.target_words, request.briefed_session) = (offer.targets, offer.target_from, session);
    (request.cwd, request.always_new) = (offer.cwd, offer.new);
    Ok(request)
}

pub(crate) async fn start(app: &App, mut request: Request, options: &LaunchOptions, dry_run: bool) -> Result<Started> {
    if request.targets.is_empty() {
        request.targets.extend(options.into.iter().map(|(target, _)| target.clone()));
    }
    match dry_run {
        true => app.handover()?.plan(&request, options).await.map(Started::Planned),
        false => app.handover()?.start(&request, options).await.map(Started::Driven),
    }
}

pub(crate) async fn init(app: &App, request: &Request, require_receipt: bool) -> Result<Initialised> {
    app.handover()?.init(request, require_receipt).await
}

pub(crate) async fn launch(app: &App, run_dir: &Path, options: &LaunchOptions) -> Result<Report> {
    app.handover()?.launch(run_dir, options).await
}

/// Writes a run, and returns the command that makes this process its receiver.
pub(crate) async fn start_here(app: &App, request: &Request, options: &LaunchOptions) -> Result<Command> {
    let run = app.handover()?.init_to_start(request).await?;
    launch_here(app, &run.run_dir, &run.targets, options).await
}

pub(crate) async fn launch_here(
    app: &App,
    run_dir: &Path,
    targets: &[String],
    options: &LaunchOptions,
) -> Result<Command> {
    let [target] = targets else {
        let hint = format!("run `launch --run-dir {} --here --target T` in a terminal for each", run_dir.display());
        return Err(Error::invalid("--here takes exactly one target", hint));
    };
    app.handover()?.receive_here(run_dir, target, options).await
}

pub(crate) fn runs(app: &App, out_root: Option<&Path>) -> Result<Runs> {
    Ok(Runs { runs: app.handover()?.runs(out_root)? })
}

pub(crate) async fn status(app: &App, run_dir: &Path) -> Result<Report> {
    app.handover()?.status(run_dir).await
}

pub(crate) async fn watch(app: &App, run_dir: &Path, on_report: impl FnMut(&Report)) -> Result<Report> {
    app.handover()?.watch(run_dir, on_report).await
}

pub(crate) async fn abort(app: &App, run_dir: &Path, force: bool) -> Result<Report> {
    let handover = app.handover()?;
    // A receiver may be the one that aborts.
    app.tell(Notice::Closing);
    if force { handover.abort_by_force(run_dir).await } else { handover.abort(run_dir).await }
}

pub(crate) async fn close_source(app: &App, run_dir: &Path, delay: Duration, named: Option<&str>) -> Result<Report> {
    app.handover()?.close_source(run_dir, delay, named).await
}

pub(crate) fn close_command(
    app: &App,
    run_dir: &Path,
    workspace: Option<&str>,
    surface: Option<&str>,
) -> Result<Option<String>> {
    app.handover()?.close_command(run_dir, workspace, surface)
}
