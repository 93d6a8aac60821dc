//! `checkpoint`.

use std::path::{Path, PathBuf};

use clap::Args;
use handover_agents::hooks::offer_after_clear;
use handover_agents::sessions::{Caller, Checkpoint, CheckpointOptions, Harness, Session};
use handover_display_core::{Result, shell};
use serde::Serialize;

use crate::app::App;
use crate::output::{self, Exit, printable};

#[derive(Args)]
pub(crate) struct Flags {
    /// A transcript of Claude Code, Codex or omp, or opencode's database
    #[arg(long, value_name = "F", conflicts_with = "session")]
    transcript: Option<PathBuf>,
    /// A session's id, or `last` [default: the calling agent's session, else `last`]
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
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Report<'a> {
    /// The brief.
    path: &'a Path,
    /// The end of the session, word for word.
    recent: &'a Path,
    agent: Harness,
    session_id: &'a str,
    transcript: &'a Path,
    /// Nothing named the session, so the project's newest was taken.
    took_newest: bool,
}

pub(super) fn run(flags: Flags, app: &App) -> Result<Exit> {
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    let (session, took_newest) = choose(&flags, app)?;
    let mut options = CheckpointOptions::default();
    options.focus = flags.focus.unwrap_or_default();
    options.keep_recent_tokens = flags.keep_recent_tokens;
    let saved = Checkpoint::read(&session, vars, &options).and_then(|read| read.save(cwd))?;
    if let Err(error) = offer_after_clear(vars, &saved) {
        output::warn(&format!("the checkpoint will not be offered after /clear: {error}"));
    }

    let report = Report {
        path: &saved.path,
        recent: &saved.recent,
        agent: session.harness,
        session_id: &session.id,
        transcript: &session.transcript,
        took_newest,
    };
    app.print(&report, || {
        let path = saved.path.to_string_lossy();
        printable(&format!(
            "Saved {path}\nFrom the {session}{}\nTo hand it over: handover-display start --target AGENT --brief {}",
            if took_newest { " (this project's newest session)" } else { "" },
            shell::quote(&path),
        ))
    })
}

/// The session, and whether it was taken for being the newest.
fn choose(flags: &Flags, app: &App) -> Result<(Session, bool)> {
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    let named = |name: &str| Ok((Session::find(vars, cwd, name)?, name == "last"));
    let in_file = |path: &Path| Ok((Session::from_transcript(path, cwd)?, false));
    match (&flags.transcript, &flags.session) {
        (Some(path), _) => in_file(path),
        (_, Some(name)) => named(name),
        _ => match Caller::detect(vars, cwd) {
            Caller { session: Some(session), took_newest, .. } => Ok((session, took_newest)),
            Caller { transcript: Some(path), .. } => in_file(&path),
            // A caller that has an id of its own never gets another session.
            Caller { resume: Some(_), id: Some(id), .. } => named(&id),
            _ => named("last"),
        },
    }
}
