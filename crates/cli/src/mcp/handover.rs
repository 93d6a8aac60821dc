//! The tools that start, continue, inspect and answer a handover.

use std::path::PathBuf;

use handover_agents::running::hides_variables_from_servers;
use handover_display_core::Result;
use handover_run::{Answer, Environment, LaunchOptions, Outcome, Report};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::reach;
use super::tool::{reply, tools};
use crate::ops::handover::{self, Attempt, Offer, Started};
use crate::ops::values::duration;
use crate::ops::{App, steps};

tools! {
    /// Hand work to other coding agents: write a brief, start each target in a visible terminal tab, and wait until it
    /// has the work. Give `task`, `brief` or `from_session`, or `back` to return work to the session that it came from.
    /// Receivers know only what the brief says. Repeating an unfinished call continues its run. With `rounds` it returns
    /// at READY, and `wait_for_done` gives the verdict. Tell the user the report's `outcome` and `risks`.
    start_handover: Acts => start;
    /// Drive a run to its end from wherever it stopped: after a cancelled call, a timeout, a failed receiver or a
    /// dialog that the user has answered. It never starts a second agent for a target.
    continue_handover: Acts => resume;
    /// Report on one run and its receivers or, without `run_dir`, list this project's runs.
    inspect_handover: Reads => inspect;
    /// As a receiver, say that you have the work. Read the run's handoff.md first. In a verified handshake this
    /// acknowledges, waits for the source to confirm, and then reports ready.
    answer_handover: Records => answer;
}

#[derive(Deserialize, JsonSchema)]
struct Start {
    #[serde(flatten)]
    offer: Offer,
    #[serde(flatten)]
    attempt: Attempt,
    /// Targets that go on in a session that exists, each as TARGET=SESSION: its id, its running agent or its tab. An open
    /// one gets a message, and a closed one is resumed. It needs a server that was started with --allow-tabs
    #[serde(default)]
    into: Vec<String>,
    #[serde(flatten)]
    launch: Launch,
}

#[derive(Deserialize, JsonSchema)]
struct Launch {
    /// Close your own tab, which ends you, once every target is ready. Only if the user asked for it
    #[serde(default)]
    close_current: bool,
    #[serde(flatten)]
    shared: handover::Launch,
}

impl Launch {
    fn into_options(self, app: &App) -> Result<LaunchOptions> {
        let mut options = self.shared.into_options()?;
        // A client cuts a call off long before the rounds are over.
        (options.close_source, options.detach) = (self.close_current, true);
        Ok(for_client(app, options))
    }
}

pub(super) fn for_client(app: &App, mut options: LaunchOptions) -> LaunchOptions {
    options.is_confined = app.is_confined;
    if options.environment == Environment::Callers && hides_variables_from_servers(app.context.vars()) {
        options.environment = Environment::Hidden;
    }
    options
}

async fn start(app: &App, Start { offer, attempt, into, launch }: Start) -> Result<CallToolResult> {
    if !attempt.back {
        offer.brief.check_sources()?;
    }
    let (mut options, dry_run) = (launch.into_options(app)?, attempt.dry_run);
    options.into = reach::named(app, &into, attempt.back)?;
    let read = move |app: &App| handover::request(app, offer, &attempt).and_then(|it| reach::check_back(app, it));
    let mut request = app.blocking(read).await?;
    request.close_source = options.close_source;
    match handover::start(app, request, &options, dry_run).await? {
        Started::Planned(plan) => reply(&plan, true),
        Started::Driven(report) => conclude(&report),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Continue {
    /// The run: its directory, the start or the last part of its id, or `last` for this project's newest
    run_dir: PathBuf,
    /// Launch these targets alone; needed for a run that another program or user made
    #[serde(default)]
    targets: Vec<String>,
    /// Other models than the run has, for targets that are yet to start: M for all, or T=M
    #[serde(default)]
    models: Vec<String>,
    /// Give up these targets, and close their tabs
    #[serde(default)]
    drop: Vec<String>,
    /// Give these targets their prompts again, once their agents' turns are over
    #[serde(default)]
    resend: Vec<String>,
    #[serde(flatten)]
    launch: Launch,
}

async fn resume(app: &App, input: Continue) -> Result<CallToolResult> {
    let mut options = input.launch.into_options(app)?;
    (options.targets, options.drop, options.resend) = (input.targets, input.drop, input.resend);
    options.models = input.models;
    let handover = app.handover()?;
    conclude(&handover.launch(handover.find_run(&input.run_dir, None)?, &options).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// The run: its directory, the start or the last part of its id, or `last` for this project's newest
    run_dir: Option<PathBuf>,
}

async fn inspect(app: &App, input: Inspect) -> Result<CallToolResult> {
    match input.run_dir {
        Some(run) => {
            let handover = app.handover()?;
            reply(&handover.status(handover.find_run(run, None)?).await?, true)
        }
        None => reply(&handover::runs(app, None)?, true),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Receive {
    /// The run directory, which holds handoff.md
    run_dir: PathBuf,
    /// Your name as a target, from your first prompt
    target: String,
    /// The task and where it stands, in one line
    summary: String,
    /// The first step that you will take, in one line
    next_action: String,
    /// The code on the last line of handoff.md
    receipt: Option<String>,
    /// The --offer of your first prompt; refused if the run was replaced since
    offer: Option<String>,
    /// Seconds to wait for the source's confirmation. Default: 600
    timeout: Option<f64>,
}

async fn answer(app: &App, input: Receive) -> Result<CallToolResult> {
    let Receive { run_dir, target, summary, next_action, receipt, offer, timeout } = input;
    let timeout = duration("timeout", timeout.unwrap_or(600.0))?;
    let mut answer = Answer::new(target, summary, next_action);
    (answer.receipt, answer.offer) = (receipt, offer);
    reply(&steps::answer(app, &run_dir, &answer, timeout).await?, true)
}

fn conclude(report: &Report) -> Result<CallToolResult> {
    reply(report, has_gone_well(report))
}

/// Whether the call did its job, whatever the verdict.
pub(super) fn has_gone_well(report: &Report) -> bool {
    !matches!(report.outcome, Outcome::Incomplete | Outcome::Aborted)
}
