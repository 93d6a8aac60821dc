//! The seven verbs of `handover.py`. They keep its output, which is JSON with or without `--json`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use handover_display_core::{Error, ErrorKind, Result};
use handover_run::{Event, Request, Run, Setback, WaitOptions};
use serde::Serialize;

use super::flags::{AnswerFlags, CmuxFlags};
use crate::ops::{App, Notice, steps};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

fn refuse_with(value: &impl Serialize) -> Result<Exit> {
    output::note(&output::to_json(value, true)?);
    Ok(Exit::Failed)
}

pub(super) async fn init(app: &App, request: Request, require_receipt: bool) -> Result<Exit> {
    let only_warnings = |notice| {
        if let Notice::Handover(Event::Warning(warning)) = notice {
            output::warn(&warning);
        }
    };
    let app = App { on_notice: Arc::new(only_warnings), ..app.clone() };
    output::json(&app.handover()?.init(&request, require_receipt).await?)
}

pub(super) async fn ack(app: &App, flags: &AnswerFlags) -> Result<Exit> {
    output::json_line(&steps::ack(app, &flags.run.run_dir, &flags.answer()).await?)
}

pub(super) async fn confirm(app: &App, run_dir: &Path, cmux: &CmuxFlags) -> Result<Exit> {
    let outcome = steps::confirm(app, run_dir, cmux.workspace.as_deref(), cmux.surface.as_deref()).await?;
    outcome.map_or_else(|refusal| refuse_with(&refusal), |step| output::json_line(&step))
}

pub(super) async fn ready(console: &Console, flags: &AnswerFlags, wait: Option<Duration>) -> Result<Exit> {
    let step = steps::ready(&console.app, &flags.run.run_dir, &flags.answer(), wait).await?;
    console.progress.finish();
    output::json_line(&step)
}

pub(super) fn validate(run_dir: &Path, no_fail: bool) -> Result<Exit> {
    let validation = Run::load(run_dir)?.validate();
    output::json(&validation)?;
    Ok(Exit::done_if(validation.complete || no_fail))
}

/// Runs `validate` in the form that scripts call in loops, without the parser, which takes as long as the check does.
pub(crate) fn validate_shortcut(words: &[OsString]) -> Option<Exit> {
    let [_, verb, flag, run_dir] = words else { return None };
    let is_value = run_dir.as_encoded_bytes().first().is_some_and(|first| *first != b'-');
    (verb == "validate" && flag == "--run-dir" && is_value)
        .then(|| validate(run_dir.as_ref(), false).unwrap_or_else(|error| output::fail(&error, false)))
}

fn exit_after(setback: &Setback) -> Exit {
    if setback.is_blocked { Exit::Blocked } else { Exit::Failed }
}

pub(super) async fn wait(console: &Console, run_dir: &Path, options: &WaitOptions) -> Result<Exit> {
    console.progress.continues_with("wait", &console.app.context.cwd().join(run_dir));
    let (mut validation, setback) = steps::wait(&console.app, run_dir, options).await?;
    console.progress.finish();
    if validation.complete {
        return output::json(&validation);
    }
    validation.errors.extend(setback.iter().map(|setback| setback.error.with_remedy()));
    refuse_with(&validation).map(|failed| setback.as_ref().map_or(failed, exit_after))
}

pub(super) async fn result(console: &Console, run_dir: &Path, target: String, options: &WaitOptions) -> Result<Exit> {
    match steps::wait_for_result(&console.app, run_dir, target, options).await? {
        Ok(found) => {
            console.print(&found, || output::printable(&found.result.replace("\r\n", "\n")).trim_end().to_owned())
        }
        Err(setback) => {
            console.progress.finish();
            output::fail(&setback.error, console.json);
            Ok(exit_after(&setback))
        }
    }
}

/// `delay` is given when the source is really to be closed.
pub(super) async fn close(
    console: &Console,
    run_dir: &Path,
    cmux: &CmuxFlags,
    delay: Option<Duration>,
) -> Result<Exit> {
    let (app, validation) = (&console.app, Run::load(run_dir)?.validate());
    if !validation.complete {
        return refuse_with(&validation);
    }
    let left_open = |reason: &str| {
        let error = Error::new(ErrorKind::Refused, format!("the source stays open: {reason}"));
        let hint = "the handover itself is complete, so you can close the tab by hand";
        output::fail(&error.with_hint(hint), console.json);
        Ok(Exit::SourceLeftOpen)
    };
    let Some(delay) = delay else {
        return match app.handover()?.close_command(run_dir, cmux.workspace.as_deref(), cmux.surface.as_deref())? {
            Some(command) => output::line(&output::printable(&command)),
            None => left_open("it is not known which tab it is"),
        };
    };
    let report = app.handover()?.close_source(run_dir, delay, cmux.surface.as_deref()).await?;
    console.progress.finish();
    if !report.validation.complete {
        return refuse_with(&report);
    }
    output::json(&report)?;
    if report.source_closed { Ok(Exit::Done) } else { left_open(&report.source_close_reason) }
}
