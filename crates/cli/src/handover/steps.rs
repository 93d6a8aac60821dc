//! The seven verbs of `handover.py`. They keep its output, which is JSON with or without `--json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Result, shell};
use handover_run::internal::{Marked, Run};
use handover_run::{Event, Handover, Request, Setback, WaitOptions};
use serde::Serialize;

use super::flags::{AnswerFlags, CmuxFlags};
use super::render::exit_of;
use crate::app::App;
use crate::output::{self, Exit};

/// What `ack`, `confirm` and `ready` print. Each sets its own key of the first three.
#[derive(Serialize, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

impl Step {
    pub(crate) fn ready(marked: Marked) -> Self {
        Self { ready: Some(true), ..marked.into() }
    }
}

impl From<Marked> for Step {
    fn from(Marked { target, path, reused }: Marked) -> Self {
        Self { target, path, reused, ..Self::default() }
    }
}

/// What `confirm` prints on stderr when it refuses.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NotConfirmed {
    confirmed: bool,
    errors: Vec<String>,
}

/// What `wait --result` prints with `--json`.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct TargetResult {
    target: String,
    path: PathBuf,
    result: String,
}

fn refuse_with(value: &impl Serialize) -> Result<Exit> {
    output::note(&output::to_json(value, true)?);
    Ok(Exit::Failed)
}

pub(super) async fn init(app: &App, request: Request, require_receipt: bool) -> Result<Exit> {
    let handover = Handover::new(app.context.clone(), app.registry()?, app.helper()?)?.on_event(|event| {
        if let Event::Warning(warning) = event {
            output::warn(&warning);
        }
    });
    output::json(&handover.init(&request, require_receipt).await?)
}

pub(super) async fn ack(app: &App, flags: &AnswerFlags) -> Result<Exit> {
    let answer = flags.answer();
    let marked = Run::load_to_answer(&flags.run.run_dir, &answer, &app.context)?.ack(&app.context, &answer).await?;
    output::json_line(&Step { ack: Some(true), ..marked.into() })
}

pub(super) async fn confirm(app: &App, run_dir: &Path, cmux: &CmuxFlags) -> Result<Exit> {
    match Run::load(run_dir)?.confirm(&app.context, cmux.workspace.as_deref(), cmux.surface.as_deref()).await? {
        Ok(marked) => output::json_line(&Step { confirmed: Some(true), ..marked.into() }),
        Err(errors) => refuse_with(&NotConfirmed { confirmed: false, errors }),
    }
}

pub(super) async fn ready(app: &App, flags: &AnswerFlags, wait: Option<Duration>) -> Result<Exit> {
    let (answer, helper) = (flags.answer(), app.helper()?);
    let run = Run::load_to_answer(&flags.run.run_dir, &answer, &app.context)?;
    let on_waiting = || {
        if !run.is_held() {
            let confirm = shell::join([&helper.to_string_lossy(), "wait", "--run-dir", &run.dir().to_string_lossy()]);
            output::note(&format!("No coordinator is running. The source confirms with: {confirm}"));
        }
        app.progress.waiting("waiting for the source to confirm");
    };
    let marked = match wait {
        Some(timeout) => run.ready_when_confirmed(&app.context, &answer, timeout, on_waiting).await?,
        None => run.ready(&app.context, &answer).await?,
    };
    app.progress.finish();
    output::json_line(&Step::ready(marked))
}

pub(super) fn validate(run_dir: &Path, no_fail: bool) -> Result<Exit> {
    let validation = Run::load(run_dir)?.validate();
    output::json(&validation)?;
    Ok(Exit::done_if(validation.complete || no_fail))
}

pub(super) async fn wait(app: &App, run_dir: &Path, options: &WaitOptions, result: Option<String>) -> Result<Exit> {
    let handover = app.handover()?;
    let exit_of = |setback: &Setback| if setback.is_blocked { Exit::Blocked } else { Exit::Failed };
    if let Some(target) = result {
        app.progress.waiting(format!("waiting for the result of {target}"));
        let outcome = handover.wait_for_result(run_dir, &target, options).await?;
        app.progress.finish();
        return match outcome {
            Ok((path, result)) => {
                let text = output::printable(&result.replace("\r\n", "\n")).trim_end().to_owned();
                app.print(&TargetResult { target, path, result }, || text)
            }
            Err(setback) => {
                output::fail(&setback.error, app.json);
                Ok(exit_of(&setback))
            }
        };
    }
    app.progress.continues_with("wait", &app.context.cwd().join(run_dir));
    app.progress.waiting("waiting for every READY");
    let (mut validation, setback) = handover.wait(run_dir, options).await?;
    app.progress.finish();
    if validation.complete {
        return output::json(&validation);
    }
    validation.errors.extend(setback.iter().map(|setback| setback.error.with_remedy()));
    refuse_with(&validation).map(|failed| setback.as_ref().map_or(failed, exit_of))
}

/// `delay` is given when the source is really to be closed.
pub(super) async fn close_current(
    app: &App,
    run_dir: &Path,
    cmux: &CmuxFlags,
    delay: Option<Duration>,
) -> Result<Exit> {
    let run = Run::load(run_dir)?;
    let validation = run.validate();
    if !validation.complete {
        return refuse_with(&validation);
    }
    let left_open = |reason: &str| {
        let error = Error::new(ErrorKind::Refused, format!("the source stays open: {reason}"));
        output::fail(&error.with_hint("the handover itself is complete, so you can close the tab by hand"), app.json);
        Ok(Exit::SourceLeftOpen)
    };
    let Some(delay) = delay else {
        return match app.handover()?.close_command(&run, cmux.workspace.as_deref(), cmux.surface.as_deref())? {
            Some(command) => output::line(&output::printable(&command)),
            None => left_open("it is not known which tab it is"),
        };
    };
    let report = app.handover()?.close_source(run_dir, delay, cmux.surface.as_deref()).await?;
    app.progress.finish();
    if !report.validation.complete {
        return refuse_with(&report);
    }
    output::json(&report)?;
    if report.source_closed { Ok(exit_of(&report)) } else { left_open(&report.source_close_reason) }
}
