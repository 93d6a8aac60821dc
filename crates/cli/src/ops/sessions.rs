//! Reading agents' sessions, and living in their settings.

use std::path::PathBuf;

use handover_agents::Kind;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::{self, Listed, Session};
use handover_display_core::Result;
use handover_integration::hooks::offer_after_clear;
use handover_integration::install::{Change, Extras, Plan};
use serde::Serialize;

use super::{App, Notice};

#[derive(clap::Args)]
pub(crate) struct Checkpointing {
    /// A transcript of Claude Code, Codex or omp, or opencode's database
    #[arg(long, value_name = "F", conflicts_with = "session")]
    transcript: Option<PathBuf>,
    /// A session's id or the start of it, an agent for its newest session, or `last`, which is the calling agent's
    /// own, or from a shell the newest [default: last]
    #[arg(long, value_name = "SESSION")]
    session: Option<String>,
    /// What the work is for, in place of the task that is read
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Keep what mentions these words first; they are not a new task
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// How much of the end of the session to keep word for word
    #[arg(long, value_name = "N", default_value_t = CheckpointOptions::default().keep_recent_tokens)]
    keep_recent_tokens: usize,
}

/// What `checkpoint --json` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Checkpointed {
    /// The brief.
    pub(crate) path: PathBuf,
    /// The end of the session, word for word.
    pub(crate) recent: PathBuf,
    pub(crate) agent: Kind,
    pub(crate) session_id: String,
    pub(crate) transcript: PathBuf,
    /// Nothing named the session, so its time chose it: the newest, or an agent's only recent one.
    pub(crate) took_newest: bool,
    /// The session, for people.
    #[serde(skip)]
    pub(crate) origin: String,
}

/// What `sessions --json` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Sessions {
    /// Newest first.
    pub(crate) sessions: Vec<Listed>,
}

/// What `install --json` and `uninstall --json` print.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Installed {
    pub(crate) dry_run: bool,
    pub(crate) changes: Vec<Change>,
    /// What was left alone, and what the user still has to do.
    pub(crate) notes: Vec<String>,
}

pub(crate) fn checkpoint(app: &App, asked: Checkpointing) -> Result<Checkpointed> {
    let mut options = CheckpointOptions::default();
    (options.focus, options.keep_recent_tokens) = (asked.focus.unwrap_or_default(), asked.keep_recent_tokens);
    options.task = asked.task;
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    let (session, took_newest) = match &asked.transcript {
        Some(path) => (Session::from_transcript(path, cwd, vars)?, false),
        None => Session::find(vars, cwd, asked.session.as_deref().unwrap_or("last"))?,
    };
    let saved = Checkpoint::read(&session, vars, &options)?.save(cwd, vars)?;
    if let Err(error) = offer_after_clear(vars, &saved) {
        app.tell(Notice::Warning(format!("the checkpoint will not be offered after /clear: {error}")));
    }
    Ok(Checkpointed {
        path: saved.path,
        recent: saved.recent,
        agent: session.agent,
        session_id: session.id.clone(),
        transcript: session.transcript.clone(),
        took_newest,
        origin: session.to_string(),
    })
}

/// Those of this project, or of all.
pub(crate) fn list(app: &App, all: bool) -> Sessions {
    Sessions { sessions: sessions::list(app.context.vars(), (!all).then(|| app.context.cwd())) }
}

/// The agents whose settings we can add to.
pub(crate) fn installable() -> impl Iterator<Item = Kind> {
    Kind::all().filter(|agent| agent.settings().is_some())
}

pub(crate) fn install(app: &App, agent: Kind, hooks: bool, mcp: bool, dry_run: bool) -> Result<Installed> {
    let extras = Extras { hooks, mcp, host_variables: app.registry()?.variables().map(str::to_owned).collect() };
    carry_out(&Plan::install(agent, app.context.vars(), &app.helper()?, &extras)?, dry_run)
}

/// From that agent, or from all.
pub(crate) fn uninstall(app: &App, agent: Option<Kind>, dry_run: bool) -> Result<Installed> {
    let agents: Vec<_> = installable().filter(|known| agent.is_none_or(|agent| agent == *known)).collect();
    carry_out(&Plan::uninstall(&agents, app.context.vars(), &app.helper()?)?, dry_run)
}

fn carry_out(plan: &Plan, dry_run: bool) -> Result<Installed> {
    if !dry_run {
        plan.apply()?;
    }
    Ok(Installed { dry_run, changes: plan.changes(), notes: plan.notes().to_vec() })
}
