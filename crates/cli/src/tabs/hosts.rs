//! Asking hosts: which one wins, what it holds, and whether it keeps the contract.

use std::io::stdout;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_conformance::Suite;
use handover_display_core::{Candidate, Error, ErrorKind, Preference, Probe, Result, Surface, Tier, select};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::Resolve;
use crate::app::App;
use crate::output::{self, Colour, Exit, paint, printable};

/// What `detect` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Detected {
    backend: String,
    tier: Tier,
    candidates: Vec<Candidate>,
}

/// What `resolve` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Resolved {
    surface: Surface,
}

pub(super) async fn detect(app: &App, backend: Option<&str>) -> Result<Exit> {
    let context = app.context_for(backend, None)?;
    let preference = Preference::backend(context.var("HANDOVER_BACKEND"));
    let selection = select(&app.registry()?.probe_for(&context, &preference).await, &preference);
    let diagnosis = diagnosis(&selection.candidates, selection.winner.as_ref().ok().map(|(name, _)| name.as_str()));
    let (backend, tier) = match selection.winner {
        Ok(winner) => winner,
        Err(error) if app.json => return Err(error),
        Err(error) => return output::line(&diagnosis).and(Err(error)),
    };
    let headline = format!("backend: {backend} ({})", format!("{tier:?}").to_lowercase());
    app.print(&Detected { backend, tier, candidates: selection.candidates }, || format!("{headline}\n\n{diagnosis}"))
}

fn diagnosis(candidates: &[Candidate], winner: Option<&str>) -> String {
    let width = candidates.iter().map(|candidate| candidate.backend.len()).max().unwrap_or_default();
    let describe = |candidate: &Candidate| {
        let mark =
            if winner == Some(&candidate.backend) { paint(&stdout(), Colour::Green, "*") } else { " ".to_owned() };
        let fix = candidate
            .hint
            .as_ref()
            .map(|hint| format!("\n  {:width$}  fix: {}", "", printable(hint)))
            .unwrap_or_default();
        format!("{mark} {:width$}  {}{fix}", candidate.backend, printable(&candidate.reason))
    };
    candidates.iter().map(describe).collect::<Vec<_>>().join("\n")
}

pub(super) async fn check(app: &App, backend: Option<&str>, workspace: Option<&str>) -> Result<Exit> {
    let (context, registry) = (app.context_for(backend, workspace)?, app.registry()?);
    let name = registry.select(&context).await?.info().name.clone();
    let mut interrupt = signal(SignalKind::interrupt()).map_err(|error| Error::io("watch for Ctrl-C", &error))?;
    app.progress.waiting(format!("checking {name}"));
    let stop = Arc::new(AtomicBool::new(false));
    let suite = Suite::new().stop_when(stop.clone());
    let mut run = pin!(suite.run(registry.factory(&name)?, &context));
    let report = tokio::select! {
        report = &mut run => report,
        _ = interrupt.recv() => {
            stop.store(true, Ordering::Relaxed);
            app.progress.waiting("closing the check's tabs; Ctrl-C again leaves them");
            tokio::select! {
                _ = run => {}
                _ = interrupt.recv() => {}
            }
            return Ok(app.progress.interrupted(None));
        }
    };
    app.print(&report, || printable(&report.to_string()))?;
    Ok(Exit::done_if(report.passed()))
}

pub(super) async fn resolve(app: &App, args: Resolve) -> Result<Exit> {
    let (context, registry) = (app.context_for(args.backend.backend.as_deref(), None)?, app.registry()?);
    let surface = match args.id {
        Some(id) => registry.select(&context).await?.resolve(&id).await?.surface().clone(),
        None => {
            let mut findings =
                registry.probe_for(&context, &Preference::backend(context.var("HANDOVER_BACKEND"))).await;
            findings.retain(|finding| args.backend.backend.as_ref().is_none_or(|name| *name == finding.backend));
            let why_not = findings.iter().find_map(|finding| match (&finding.probe, &finding.proof) {
                (Probe::Denied { error }, _) => Some(error.clone()),
                (Probe::Attached { .. }, Err(why)) => Some(unproven(&format!("{}: {why}", finding.backend))),
                _ => None,
            });
            let own = findings.iter().find_map(|finding| finding.own_tab()).cloned();
            own.ok_or_else(|| why_not.unwrap_or_else(|| unproven("its variables name no live tab")))?
        }
    };
    app.print(&Resolved { surface: surface.clone() }, || surface.to_string())
}

fn unproven(why: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("no tab is proven to be this command's own ({why})"))
        .with_hint("run it in the tab itself, or pass the tab's full id; Codex needs --no-daemon")
}
