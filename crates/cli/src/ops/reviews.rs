//! Asking for a review, and finishing a part.

use std::path::PathBuf;

use clap::Args;
use handover_display_core::Result;
use handover_run::{Finish, LaunchOptions, Review, ReviewRequest, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use super::brief::callers_lineage;

#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Ask {
    /// The reviewer: claude, codex, omx, opencode, demo, or NAME=PROFILE; by default this branch's last one, or an
    /// installed agent of another kind than yours
    #[arg(long, value_name = "T")]
    by: Option<String>,
    /// The reviewer's model; another one than it has starts a new reviewer
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Review what has changed since this branch, tag or commit; by default since the default branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// What the changes are for, or what to look at
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Start a new reviewer, even if this branch has one
    #[arg(long)]
    new: bool,
    /// A folder of the checkout, if it is not this one
    #[arg(long, value_name = "D")]
    cwd: Option<PathBuf>,
}

#[derive(Args, Deserialize, JsonSchema)]
pub(crate) struct Finishing {
    /// The run directory
    #[arg(long, value_name = "D")]
    run_dir: PathBuf,
    /// Your name as a target
    #[arg(long, value_name = "T")]
    target: String,
    /// The offer that your prompt came from; refused if the run was replaced since
    #[arg(long, value_name = "ID")]
    offer: Option<String>,
    /// The round that you were asked in; refused if it is past
    #[arg(long, value_name = "N")]
    round: Option<u32>,
    /// For a reviewer or a verifier: approve, request_changes or block
    #[arg(long, value_name = "V")]
    verdict: Option<String>,
    /// What you did or found, in one line. Your whole answer goes in result.md
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    summary: String,
}

/// What `done` prints.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Finished {
    done: bool,
    target: String,
    path: PathBuf,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reused: bool,
}

pub(crate) async fn review(app: &App, ask: Ask, options: &LaunchOptions) -> Result<Review> {
    let mut request = ReviewRequest::default();
    (request.by, request.base, request.always_new, request.cwd) = (ask.by, ask.base, ask.new, ask.cwd);
    request.model = ask.model;
    request.task = ask.task.filter(|task| !task.trim().is_empty());
    request.lineage = app.blocking(|app| Ok(callers_lineage(app))).await?;
    app.handover()?.review(&request, options).await
}

pub(crate) async fn done(app: &App, input: Finishing) -> Result<Finished> {
    let mut finish = Finish::new(input.target, input.summary);
    (finish.offer, finish.round) = (input.offer, input.round);
    finish.verdict = input.verdict.as_deref().map(str::parse).transpose()?;
    let marked = Run::load_to_finish(&input.run_dir, &finish, &app.context)?.done(&app.context, &finish).await?;
    Ok(Finished { done: true, target: marked.target, path: marked.path, reused: marked.reused })
}
