//! Reading agents' sessions, and living in their settings.

use std::path::PathBuf;

use handover_agents::Kind;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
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
    /// A session's id, or `last`: the calling agent's own session, or from a shell the newest [default: last]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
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
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    let (session, took_newest) = match (&asked.transcript, asked.session.as_deref()) {
        (Some(path), _) => (Session::from_transcript(path, cwd, vars)?, false),
        (_, None | Some("last")) => Session::last(vars, cwd)?,
        (_, Some(id)) => (Session::find(vars, cwd, id)?, false),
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
