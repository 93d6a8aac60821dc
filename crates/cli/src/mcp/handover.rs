//! The tools that start, continue, inspect and answer a handover.

use std::path::PathBuf;
use std::time::Duration;

use handover_display_core::Result;
use handover_run::internal::{Answer, Run};
use handover_run::{Environment, Event, Handover, Handshake, LaunchOptions, Report, Request};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::tool::{Effect, Tool, reply, seconds};
use crate::handover::brief_args::BriefArgs;
use crate::handover::{Runs, Step, exit_of};
use crate::output::Exit;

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
    brief: BriefArgs,
    /// Who takes over: claude, codex, omx, opencode, gemini, omp, demo, or NAME=PROFILE. Default: the user's own
    #[serde(default)]
    targets: Vec<String>,
    /// The user's own words, which may name targets, as in handover:omx,claude
    #[serde(default)]
    target_from: String,
    /// Roles, each as NAME=ROLE[:scope]; a role is executor, reviewer, verifier or researcher
    #[serde(default)]
    assign: Vec<String>,
    /// Use the verified handshake: ACK, CONFIRM, READY
    #[serde(default)]
    verified: bool,
    /// Where receivers start. Default: the top of the git work tree
    cwd: Option<PathBuf>,
    /// Make a new run even if an unfinished one has the same brief, targets and source
    #[serde(default)]
    new: bool,
    /// Show what would happen, and change nothing
    #[serde(default)]
    dry_run: bool,
    #[serde(flatten)]
    launch: Launch,
}

#[derive(Deserialize, JsonSchema)]
struct Launch {
    /// Close your own tab, which ends you, once every target is ready. Only if the user asked for it
    #[serde(default)]
    close_current: bool,
    /// cmux, purplemux, cmux-tui, tmux, artifact, or a plugin. Default: the host that you run in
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
            // Codex starts its MCP servers with only a few of its variables.
            false if call.app.context.var("CODEX_THREAD_ID").is_some() => Environment::Hidden,
            false => Environment::Callers,
        };
        Ok(options)
    }
}

async fn start(call: Call, input: Start) -> Result<CallToolResult> {
    input.brief.check_sources()?;
    let (options, cwd) = (input.launch.into_options(&call)?, input.cwd.clone());
    let briefed = call.blocking(move |app| input.brief.into_brief(app, cwd.as_deref(), input.dry_run)).await?;
    let mut request = Request::new(briefed.brief);
    request.briefed_session = briefed.session;
    (request.targets, request.target_words) = (input.targets, input.target_from);
    request.assignments = input.assign.iter().map(|text| text.parse()).collect::<Result<_>>()?;
    request.handshake = if input.verified { Handshake::Verified } else { Handshake::Fast };
    (request.cwd, request.always_new, request.close_source) = (input.cwd, input.new, options.close_source);
    if input.dry_run {
        return reply(&handover(&call)?.plan(&request, &options).await?, true);
    }
    conclude(&handover(&call)?.start(&request, &options).await?)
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
    conclude(&handover(&call)?.launch(&input.run_dir, &options).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// The run directory
    run_dir: Option<PathBuf>,
}

async fn inspect(call: Call, input: Inspect) -> Result<CallToolResult> {
    let handover = handover(&call)?;
    match input.run_dir {
        Some(run_dir) => reply(&handover.status(&run_dir).await?, true),
        None => reply(&Runs { runs: handover.runs(None)? }, true),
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
    let answer = Answer { target, summary, next_action, receipt, offer, workspace: None, surface: None };
    let context = &call.app.context;
    let run = Run::load_to_answer(&run_dir, &answer, context)?;
    if run.validate().handshake == Handshake::Verified {
        run.ack(context, &answer).await?;
    }
    let on_waiting = || call.report("waiting for the source to confirm");
    reply(&Step::ready(run.ready_when_confirmed(context, &answer, timeout, on_waiting).await?), true)
}

fn conclude(report: &Report) -> Result<CallToolResult> {
    reply(report, exit_of(report) != Exit::Failed)
}

/// A handover whose events are the call's progress.
fn handover(call: &Call) -> Result<Handover> {
    let call = call.clone();
    Ok(call.app.handover()?.on_event(move |event| {
        call.report(match event {
            Event::Run { dir, .. } => format!("run: {}", dir.display()),
            Event::Launching { target, command, bypasses_approvals, .. } => {
                format!("starting {target}{}: {command}", if bypasses_approvals { ", without approvals" } else { "" })
            }
            Event::Target { target, state, detail, .. } => {
                format!("{target} is {}{}", state.as_str(), detail.map(|text| format!("; {text}")).unwrap_or_default())
            }
            Event::Warning(warning) => format!("warning: {warning}"),
            Event::SourceCloseScheduled(delay) => format!("closing the source in {delay:?}; cancelling keeps it"),
            Event::ClosingSource => {
                call.see_through();
                "closing the source".to_owned()
            }
            _ => return,
        });
    }))
}
