//! Starting, following and giving up whole runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use handover_agents::Kind;
use handover_display_core::{Error, Result, shell};
use handover_run::{Environment, Handshake, LaunchOptions, Plan, Report, Request, RunSummary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::brief::BriefArgs;
use super::values::{Placing, duration, seconds};
use super::{App, Notice};

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Offer {
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) brief: BriefArgs,
    #[arg(long = "target", id = "target", value_name = "T", help = format!("{} (repeatable)", who_takes_over()))]
    #[schemars(description = format!("{}. Default: the user's own", who_takes_over()))]
    targets: Vec<String>,
    /// The model for every target, or as T=M for the target T (repeatable)
    #[arg(long = "model", id = "model", value_name = "[T=]M")]
    models: Vec<String>,
    /// The user's own words, which may name targets, as in handover:omx,claude
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    target_from: String,
    /// Give a target a role, as NAME=ROLE[:scope]: executor, reviewer, verifier or researcher (repeatable)
    #[arg(long, value_name = "NAME=ROLE[:scope]")]
    assign: Vec<String>,
    /// Have the executors' work reviewed and mended, for at most this many rounds
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Name the commits and files changed since this branch, tag or commit; with a reviewer or a verifier, by default
    /// since the default branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Where receivers start; for a handover, by default the top of the git work tree
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
    /// Use the verified handshake: ACK, CONFIRM, READY
    #[arg(skip)]
    pub(crate) verified: bool,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[command(mut_arg("task", |task| task.required_unless_present("back")))]
pub(crate) struct Attempt {
    /// Hand the work back to the session that it came from, with a brief of what has happened since. A task is then
    /// optional, and leads the one that the work began with
    #[arg(long, conflicts_with_all = ["brief", "into", "here"])]
    pub(crate) back: bool,
    /// Make a new run even if an unfinished one has the same brief, targets and source
    #[arg(long)]
    new: bool,
    /// Show what would happen, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Args, SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
#[group(skip)]
pub(crate) struct Opening {
    #[command(flatten)]
    #[serde(flatten)]
    placing: Placing,
    /// Seconds to wait for every READY
    #[arg(long, value_name = "S", default_value = "900", value_parser = seconds)]
    #[default(900.0)]
    timeout: f64,
    /// Seconds that a receiver may wait on a person before the outcome is `blocked` (exit 5)
    #[arg(long, value_name = "S", default_value = "30", value_parser = seconds)]
    #[default(30.0)]
    blocked_timeout: f64,
    /// Give receivers the host's variables and your PATH, in place of all your variables
    #[arg(long)]
    clean_env: bool,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[group(skip)]
pub(crate) struct Launch {
    #[command(flatten)]
    #[serde(flatten)]
    opening: Opening,
    /// Return once every receiver is launched
    #[arg(long)]
    no_wait: bool,
}

impl Launch {
    pub(crate) fn into_options(self) -> Result<LaunchOptions> {
        let mut options = self.opening.into_options()?;
        options.no_wait = self.no_wait;
        Ok(options)
    }
}

impl Opening {
    pub(crate) fn into_options(self) -> Result<LaunchOptions> {
        let mut options = self.placing.to_options();
        options.timeout = duration("timeout", self.timeout)?;
        options.blocked_timeout = duration("blocked_timeout", self.blocked_timeout)?;
        options.environment = if self.clean_env { Environment::Hosts } else { Environment::Callers };
        Ok(options)
    }
}

pub(crate) enum Started {
    Planned(Plan),
    Driven(Box<Report>),
}

/// What `status` prints for no one run.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Runs {
    pub(crate) runs: Vec<RunSummary>,
}

/// The help for a list of targets.
fn who_takes_over() -> String {
    let agents: Vec<_> = Kind::all().flat_map(Kind::profiles).collect();
    format!("Who takes over: {}, demo, or NAME=PROFILE", agents.join(", "))
}

/// Reads the brief, which may wait for a file or for git.
pub(crate) fn request(app: &App, offer: Offer, attempt: &Attempt) -> Result<Request> {
    let read = if attempt.back { BriefArgs::into_request_back } else { BriefArgs::into_request };
    let mut request = read(offer.brief, app, offer.cwd.as_deref(), attempt.dry_run)?;
    request.assignments = offer.assign.iter().map(|text| text.parse()).collect::<Result<_>>()?;
    request.handshake = if offer.verified { Handshake::Verified } else { Handshake::Fast };
    if !offer.targets.is_empty() {
        request.targets = offer.targets;
    }
    (request.target_words, request.base, request.models) = (offer.target_from, offer.base, offer.models);
    (request.cwd, request.always_new, request.rounds) = (offer.cwd, attempt.new, offer.rounds);
    Ok(request)
}

pub(crate) async fn start(app: &App, mut request: Request, options: &LaunchOptions, dry_run: bool) -> Result<Started> {
    if request.targets.is_empty() {
        request.targets.extend(options.into.iter().map(|(target, _)| target.clone()));
    }
    match dry_run {
        true => app.handover()?.plan(&request, options).await.map(Started::Planned),
        false => app.handover()?.start(&request, options).await.map(Box::new).map(Started::Driven),
    }
}

/// Writes a run, and returns the command that makes this process its receiver.
pub(crate) async fn start_here(app: &App, request: &Request, options: &LaunchOptions) -> Result<Command> {
    let run = app.handover()?.init_to_start(request).await?;
    here(app, &run.run_dir, &run.targets, options).await
}

pub(crate) async fn here(app: &App, run_dir: &Path, targets: &[String], options: &LaunchOptions) -> Result<Command> {
    let [target] = targets else {
        let run = shell::quote(&run_dir.to_string_lossy());
        let hint = format!("run `launch --run-dir {run} --here --target T` in a terminal for each");
        return Err(Error::invalid("--here takes exactly one target", hint));
    };
    app.handover()?.receive_here(run_dir, target, options).await
}

pub(crate) fn runs(app: &App, out_root: Option<&Path>) -> Result<Runs> {
    Ok(Runs { runs: app.handover()?.runs(out_root)? })
}

pub(crate) async fn abort(app: &App, run_dir: &Path, force: bool) -> Result<Report> {
    let handover = app.handover()?;
    // A receiver may be the one that aborts.
    app.tell(Notice::Closing);
    if force { handover.abort_by_force(run_dir).await } else { handover.abort(run_dir).await }
}
