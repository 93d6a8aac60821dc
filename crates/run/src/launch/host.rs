//! The host on which a run's receivers start.

use std::collections::BTreeMap;

use handover_display_core::{Context, Error, Finding, Host, Preference, Probe, Result, Selection, Tier, select};

use super::command::plan_launch;
use super::destination::{Destinations, destinations};
use crate::LaunchOptions;
use crate::directory::Run;
use crate::site::Site;
use crate::state::Record;

/// Where the receivers of a new run go, all checked before anything is written.
pub(crate) struct Placement {
    pub(crate) chosen: Chosen,
    /// The record, with only the targets that need a new tab.
    pub(crate) to_open: Record,
    pub(super) running: Destinations,
}

impl Placement {
    /// The sessions that `options` name go into `record`.
    pub(crate) async fn new(
        site: &Site,
        findings: &[Finding],
        options: &LaunchOptions,
        record: &mut Record,
        run: &Run,
    ) -> Result<Self> {
        let running = destinations(site, &options.into, record, run).await?;
        let to_open = record.without(&running);
        Ok(Self { chosen: choose_host(site, findings, options, &to_open, run).await?, to_open, running })
    }

    /// What becomes of each target that needs no new tab.
    pub(crate) fn without_a_tab(&self) -> BTreeMap<String, String> {
        self.running.iter().map(|(name, destination)| (name.clone(), destination.describe())).collect()
    }

    /// Whether any target will get a receiver.
    pub(crate) fn is_live(&self) -> bool {
        self.chosen.shows_tabs() || !self.running.is_empty()
    }
}

/// A selected host.
pub(crate) struct Chosen {
    pub(crate) host: Host,
    pub(crate) tier: Tier,
    /// Why it is one that shows no tab, although nobody asked for that.
    pub(crate) why_no_tab: Option<String>,
}

impl Chosen {
    pub(super) fn shows_tabs(&self) -> bool {
        self.host.info().capabilities.shows_tabs
    }
}

/// The backend that the user named: by a flag, by a tag, or for all that they do.
pub(super) fn named_backend(site: &Site, options: &LaunchOptions, record: &Record) -> Option<String> {
    options.backend.clone().or(record.backend.clone()).or(site.usual_backend())
}

/// Selects and connects. For a host that shows tabs, it also checks that every target can start.
pub(super) async fn choose_host(
    site: &Site,
    findings: &[Finding],
    options: &LaunchOptions,
    record: &Record,
    run: &Run,
) -> Result<Chosen> {
    let launches: Vec<_> =
        record.launchable(run)?.iter().map(|target| plan_launch(site, run, target, record)).collect();
    let mut preference = Preference::backend(named_backend(site, options, record));
    preference.avoid_new_server = launches.iter().flatten().any(|launch| launch.bypasses_approvals);

    let context = site.context.clone().with_cwd(&record.cwd);
    let workspace = options.workspace.as_deref().or(site.context.workspace()).or(site.config.workspace());
    // A chosen workspace can make a host count as attached, and a plugin is probed only once it is named.
    let is_probed = workspace == context.workspace()
        && preference.backend.as_ref().is_none_or(|name| findings.iter().any(|found| found.backend == *name));
    let context = workspace.into_iter().fold(context, Context::with_workspace);
    let findings = if is_probed { findings } else { &site.registry.probe_for(&context, &preference).await };
    let selection = select(findings, &preference);
    let (backend, tier) = selection.winner.clone()?;
    let host = site.registry.connect(&context, &backend, None).await?;
    for launch in launches.into_iter().filter(|_| host.info().capabilities.shows_tabs) {
        // Through the shell it may be an alias or a function, so only that shell can tell.
        if let Some(program) =
            launch?.command.program().filter(|it| options.no_shell && site.context.which(it).is_none())
        {
            let hint = site.config.installed_sentence(site.context.vars());
            return Err(Error::invalid(format!("the program {program:?} was not found"), hint));
        }
    }
    Ok(Chosen { host, tier, why_no_tab: (tier == Tier::Fallback).then(|| why_no_tab(findings, &selection)) })
}

fn why_no_tab(findings: &[Finding], selection: &Selection) -> String {
    if let Some(passed_over) = findings.iter().find(|finding| matches!(finding.probe, Probe::Startable { .. })) {
        let (host, why) =
            (&passed_over.backend, "an agent that bypasses approvals is not started where nobody is looking");
        return format!("no {host} server is running, and {why}; start {host} first, or pass --backend {host}");
    }
    let unusable = selection.candidates.iter().filter(|candidate| candidate.hint.is_some());
    let names: Vec<_> = unusable.map(|candidate| candidate.backend.as_str()).collect();
    format!("no host that shows tabs can be used ({}); `detect` says why, and what would help", names.join(", "))
}
