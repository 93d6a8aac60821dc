//! The tools that start, continue, inspect and answer a handover.

use std::path::PathBuf;
use std::time::Duration;

use handover_agents::running::hides_variables_from_servers;
use handover_display_core::Result;
use handover_run::{Answer, Environment, LaunchOptions, Outcome, Report};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply, seconds};
use crate::backends::host_names;
use crate::ops::handover::{self, Offer, Started};
use crate::ops::steps;

const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "start_handover",
            Effect::Acts,
            "Hand work to other coding agents: write a brief, start each target in a visible terminal tab, and wait \
             until it has the work. Give `task`, `brief` or `from_session`. Receivers know only what the brief says. \
             Repeating an unfinished call continues its run. Tell the user the report's `outcome` and `risks`.",
            start,
        ),
        Tool::new(
            "continue_handover",
            Effect::Acts,
            "Drive a run to its end from wherever it stopped: after a cancelled call, a timeout, a failed receiver \
             or a dialog that the user has answered. It never starts a second agent for a target.",
            resume,
        ),
        Tool::new(
            "inspect_handover",
            Effect::Reads,
            "Report on one run and its receivers or, without `run_dir`, list this project's runs.",
            inspect,
        ),
        Tool::new(
            "answer_handover",
            Effect::Records,
            "As a receiver, say that you have the work. Read the run's handoff.md first. In a verified handshake \
             this acknowledges, waits for the source to confirm, and then reports ready.",
            answer,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Start {
    #[serde(flatten)]
    offer: Offer,
    #[serde(flatten)]
    launch: Launch,
}

#[derive(Deserialize, JsonSchema)]
struct Launch {
    /// Close your own tab, which ends you, once every target is ready. Only if the user asked for it
    #[serde(default)]
    close_current: bool,
    #[schemars(description = format!("{}, artifact, or a plugin. Default: the host that you run in", host_names()))]
    backend: Option<String>,
    /// The workspace or session to open tabs in
    in_workspace: Option<String>,
    /// Seconds to wait for every READY. Default: 900
    timeout: Option<f64>,
    /// Seconds that a receiver may wait on a person before the outcome is `blocked`. Default: 30
    blocked_timeout: Option<f64>,
    /// Return once every receiver is launched
    #[serde(default)]
    no_wait: bool,
    /// Give receivers the host's variables, in place of yours
    #[serde(default)]
    clean_env: bool,
}

impl Launch {
    fn into_options(self, call: &Call) -> Result<LaunchOptions> {
        let mut options = LaunchOptions::default();
        options.timeout = seconds("timeout", self.timeout, options.timeout)?;
        options.blocked_timeout = seconds("blocked_timeout", self.blocked_timeout, options.blocked_timeout)?;
        (options.backend, options.workspace) = (self.backend, self.in_workspace);
        (options.no_wait, options.close_source) = (self.no_wait, self.close_current);
        options.environment = match self.clean_env {
            true => Environment::Hosts,
            false if hides_variables_from_servers(call.app.context.vars()) => Environment::Hidden,
            false => Environment::Callers,
        };
        Ok(options)
    }
}

async fn start(call: Call, Start { offer, launch }: Start) -> Result<CallToolResult> {
    offer.brief.check_sources()?;
    let (options, dry_run) = (launch.into_options(&call)?, offer.dry_run);
    let mut request = call.blocking(move |app| handover::request(app, offer)).await?;
    request.close_source = options.close_source;
    match handover::start(&call.app, request, &options, dry_run).await? {
        Started::Planned(plan) => reply(&plan, true),
        Started::Driven(report) => conclude(&report),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Continue {
    /// The run directory
    run_dir: PathBuf,
    /// Launch these targets alone; needed for a run that another program or user made
    #[serde(default)]
    targets: Vec<String>,
    /// Give up these targets, and close their tabs
    #[serde(default)]
    drop: Vec<String>,
    /// Paste these targets' prompts again, once their agents are idle
    #[serde(default)]
    resend: Vec<String>,
    #[serde(flatten)]
    launch: Launch,
}

async fn resume(call: Call, input: Continue) -> Result<CallToolResult> {
    let mut options = input.launch.into_options(&call)?;
    (options.targets, options.drop, options.resend) = (input.targets, input.drop, input.resend);
    conclude(&handover::launch(&call.app, &input.run_dir, &options).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// The run directory
    run_dir: Option<PathBuf>,
}

async fn inspect(call: Call, input: Inspect) -> Result<CallToolResult> {
    match input.run_dir {
        Some(run_dir) => reply(&handover::status(&call.app, &run_dir).await?, true),
        None => reply(&handover::runs(&call.app, None)?, true),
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

async fn answer(call: Call, input: Receive) -> Result<CallToolResult> {
    let Receive { run_dir, target, summary, next_action, receipt, offer, timeout } = input;
    let timeout = seconds("timeout", timeout, CONFIRMATION_TIMEOUT)?;
    let mut answer = Answer::new(target, summary, next_action);
    (answer.receipt, answer.offer) = (receipt, offer);
    reply(&steps::answer(&call.app, &run_dir, &answer, timeout).await?, true)
}

fn conclude(report: &Report) -> Result<CallToolResult> {
    reply(report, !matches!(report.outcome, Outcome::Incomplete | Outcome::Aborted))
}
