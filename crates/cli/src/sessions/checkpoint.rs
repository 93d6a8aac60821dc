//! `checkpoint`.

use std::path::{Path, PathBuf};

use clap::Args;
use handover_agents::hooks::offer_after_clear;
use handover_agents::sessions::{Checkpoint, CheckpointOptions, Harness, Session};
use handover_display_core::{Result, shell};
use handover_sys::text::printable_line;
use serde::Serialize;

use crate::app::App;
use crate::output::{self, Exit};

#[derive(Args)]
pub(crate) struct Flags {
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
    /// Nothing named the session, so its time chose it: the newest, or an agent's only recent one.
    took_newest: bool,
}

pub(super) fn run(flags: Flags, app: &App) -> Result<Exit> {
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    let (session, took_newest) = choose(&flags, app)?;
    let mut options = CheckpointOptions::default();
    options.focus = flags.focus.unwrap_or_default();
    options.keep_recent_tokens = flags.keep_recent_tokens;
    let saved = Checkpoint::read(&session, vars, &options).and_then(|read| read.save(cwd, vars))?;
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
        format!(
            "Saved {}\nFrom the {session}{}\nTo hand it over: handover-display start --target AGENT --brief {}",
            printable_line(&path),
            if took_newest { " (nothing named it, so it was taken as the newest session)" } else { "" },
            printable_line(&shell::quote(&path)),
        )
    })
}

/// The session, and whether it was taken for being the newest.
fn choose(flags: &Flags, app: &App) -> Result<(Session, bool)> {
    let (vars, cwd) = (app.context.vars(), app.context.cwd());
    match (&flags.transcript, flags.session.as_deref()) {
        (Some(path), _) => Ok((Session::from_transcript(path, cwd, vars)?, false)),
        (_, None | Some("last")) => Session::last(vars, cwd),
        (_, Some(id)) => Ok((Session::find(vars, cwd, id)?, false)),
    }
}
