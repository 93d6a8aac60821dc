//! Asking hosts: which one wins, what it holds, and whether it keeps the contract.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use handover_display_conformance::{Report, Suite};
use handover_display_core::{Candidate, Error, ErrorKind, Finding, Probe, Result, Selection, Surface, Tier, select};
use serde::Serialize;

use super::values::{Backend, Where};
use super::{App, Notice};

/// What `detect` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Detected {
    pub(crate) backend: String,
    pub(crate) tier: Tier,
    pub(crate) candidates: Vec<Candidate>,
}

/// What `resolve` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Resolved {
    pub(crate) surface: Surface,
}

pub(crate) async fn detect(app: &App, backend: &Backend) -> Result<Selection> {
    let (preference, context) = app.choose(backend, None)?;
    Ok(select(&app.registry()?.probe_for(&context, &preference).await, &preference))
}

/// Once `stop` is set, it closes its tabs and ends early.
pub(crate) async fn check(app: &App, place: &Where, stop: Arc<AtomicBool>) -> Result<Report> {
    let ((preference, context), registry) = (app.choose(&place.host, place.in_workspace.as_deref())?, app.registry()?);
    let name = registry.select_for(&context, &preference).await?.info().name.clone();
    app.tell(Notice::Waiting(format!("checking {name}")));
    Ok(Suite::new().stop_when(stop).run(registry.factory(&name)?, &context).await)
}

/// The tab with the host's `id`, or without one the caller's own.
pub(crate) async fn resolve(app: &App, backend: &Backend, id: Option<&str>) -> Result<Resolved> {
    let ((preference, context), registry) = (app.choose(backend, None)?, app.registry()?);
    if let Some(id) = id {
        let tab = registry.select_for(&context, &preference).await?.resolve(id).await?;
        return Ok(Resolved { surface: tab.surface().clone() });
    }
    let mut findings = registry.probe_for(&context, &preference).await;
    findings.retain(|finding| backend.backend.as_ref().is_none_or(|name| *name == finding.backend));
    let why_not = findings.iter().find_map(|finding| match (&finding.probe, &finding.proof) {
        (Probe::Denied { error }, _) => Some(error.clone()),
        (Probe::Attached { .. }, Err(why)) => Some(unproven(&format!("{}: {why}", finding.backend))),
        _ => None,
    });
    let own = findings.iter().find_map(Finding::own_tab).map(|surface| Resolved { surface: surface.clone() });
    own.ok_or_else(|| why_not.unwrap_or_else(|| unproven("its variables name no live tab")))
}

fn unproven(why: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("no tab is proven to be this command's own ({why})"))
        .with_hint("run it in the tab itself, or pass the tab's full id; Codex needs --no-daemon")
}
