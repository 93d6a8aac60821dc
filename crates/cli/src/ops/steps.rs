//! The steps of a handshake, and waiting for them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_display_core::{Result, shell};
use handover_run::{Answer, Handshake, Marked, Run, Setback, Validation, WaitOptions};
use serde::Serialize;

use super::{App, Notice};

/// What `ack`, `confirm` and `ready` print. Each sets its own key of the first three.
#[derive(Serialize, Default, schemars::JsonSchema)]
pub(crate) struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    ack: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confirmed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ready: Option<bool>,
    #[serde(skip_serializing_if = "String::is_empty")]
    target: String,
    path: PathBuf,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reused: bool,
}

impl From<Marked> for Step {
    fn from(Marked { target, path, reused, .. }: Marked) -> Self {
        Self { target, path, reused, ..Self::default() }
    }
}

/// What `confirm` prints on stderr when it refuses.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct NotConfirmed {
    confirmed: bool,
    errors: Vec<String>,
}

/// What `wait --result` prints with `--json`.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct TargetResult {
    target: String,
    path: PathBuf,
    pub(crate) result: String,
}

pub(crate) async fn ack(app: &App, run_dir: &Path, answer: &Answer) -> Result<Step> {
    let marked = Run::load_to_answer(run_dir, answer, &app.context)?.ack(&app.context, answer).await?;
    Ok(Step { ack: Some(true), ..marked.into() })
}

pub(crate) async fn confirm(
    app: &App,
    run_dir: &Path,
    workspace: Option<&str>,
    surface: Option<&str>,
) -> Result<Result<Step, NotConfirmed>> {
    Ok(match Run::load(run_dir)?.confirm(&app.context, workspace, surface).await? {
        Ok(marked) => Ok(Step { confirmed: Some(true), ..marked.into() }),
        Err(errors) => Err(NotConfirmed { confirmed: false, errors }),
    })
}

/// With `wait`, it first waits that long for the source's confirmation.
pub(crate) async fn ready(app: &App, run_dir: &Path, answer: &Answer, wait: Option<Duration>) -> Result<Step> {
    let run = Run::load_to_answer(run_dir, answer, &app.context)?;
    let on_waiting = || {
        if let (false, Ok(helper)) = (run.is_held(), app.helper()) {
            let confirm = shell::join([&helper.to_string_lossy(), "wait", "--run-dir", &run.dir().to_string_lossy()]);
            app.tell(Notice::Note(format!("No coordinator is running. The source confirms with: {confirm}")));
        }
        app.tell(Notice::Waiting("waiting for the source to confirm".into()));
    };
    let marked = match wait {
        Some(timeout) => run.ready_when_confirmed(&app.context, answer, timeout, on_waiting).await?,
        None => run.ready(&app.context, answer).await?,
    };
    Ok(Step { ready: Some(true), ..marked.into() })
}

/// Every step that the run's handshake asks of a receiver.
pub(crate) async fn answer(app: &App, run_dir: &Path, answer: &Answer, timeout: Duration) -> Result<Step> {
    if Run::load_to_answer(run_dir, answer, &app.context)?.handshake() == Handshake::Verified {
        ack(app, run_dir, answer).await?;
    }
    ready(app, run_dir, answer, Some(timeout)).await
}

pub(crate) async fn wait(app: &App, run_dir: &Path, options: &WaitOptions) -> Result<(Validation, Option<Setback>)> {
    app.tell(Notice::Waiting("waiting for every READY".into()));
    app.handover()?.wait(run_dir, options).await
}

pub(crate) async fn wait_for_result(
    app: &App,
    run_dir: &Path,
    target: String,
    options: &WaitOptions,
) -> Result<Result<TargetResult, Setback>> {
    app.tell(Notice::Waiting(format!("waiting for the result of {target}")));
    let outcome = app.handover()?.wait_for_result(run_dir, &target, options).await?;
    Ok(outcome.map(|(path, result)| TargetResult { target, path, result }))
}
