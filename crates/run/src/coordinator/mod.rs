//! Driving a run: launch every target side by side, wait on file events, and close the source last.

mod board;
mod here;
mod host;
mod target;
mod watch;

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Mutex;

use futures_util::future::join_all;
use handover_agents::launch::Target;
use handover_display_core::{Error, Host, Result, Tab, shell};
use tokio::sync::Notify;

use crate::directory::Run;
use crate::handover::parse_target;
use crate::receiver::Receiver;
use crate::record::{Record, RunState};
use crate::source::Closing;
use crate::{Handover, LaunchOptions, Outcome, Report, TargetReport, TargetState};

pub(crate) struct Coordinator<'a> {
    handover: &'a Handover,
    options: &'a LaunchOptions,
    run: Run,
    record: Record,
    /// The targets that this call may launch.
    targets: Vec<Target>,
    board: Mutex<BTreeMap<String, TargetReport>>,
    board_changed: Notify,
    _lock: File,
}

impl<'a> Coordinator<'a> {
    /// Takes hold of the run. `fresh` is its record if the caller has just made or read it.
    pub(crate) async fn new(
        handover: &'a Handover,
        run: Run,
        fresh: Option<Record>,
        options: &'a LaunchOptions,
    ) -> Result<Self> {
        run.refuse_if_aborted()?;
        let lock = run.hold(None).await?;
        let mut record = fresh.map_or_else(|| handover.record_or_unknown(&run), Ok)?;
        record.close_source |= options.close_source;
        let run = drop_targets(handover, run, &options.drop).await?;

        let pasted = options.into.iter().map(|(target, _)| target);
        let mut targets = Vec::new();
        for written in options.targets.iter().chain(pasted) {
            targets.push(record.admit(&run, written)?);
        }
        if options.targets.is_empty() {
            targets = record.launchable(&run)?;
        }
        targets.sort_by(|a, b| a.name().cmp(b.name()));
        targets.dedup();
        for target in &options.resend {
            run.target_named(target)?;
        }
        if targets.is_empty() && !run.target_names().all(|target| run.has_answered(target)) {
            let flags = run.target_names().map(|name| format!("--target {name}")).collect::<Vec<_>>().join(" ");
            return Err(Error::new(
                handover_display_core::ErrorKind::Refused,
                "this run was not made by this user's `init` or `start`, so nothing in it is launched unasked",
            )
            .with_hint(format!("read its handoff.md, then name whom to launch: {flags}")));
        }
        Ok(Self {
            handover,
            options,
            run,
            record,
            targets,
            board: Mutex::default(),
            board_changed: Notify::new(),
            _lock: lock,
        })
    }

    /// `host` is the one that the caller has selected already, if it has.
    pub(crate) async fn drive(self, host: Option<Host>) -> Result<Report> {
        let (handover, run) = (self.handover, &self.run);
        let pasted = self.tabs_to_paste_into().await?;
        let host = match host {
            Some(host) => Some(host),
            None => self.host_if_needed(&pasted).await?,
        };
        let backend = host.as_ref().map(|host| host.info().name.clone());
        if host.as_ref().is_some_and(|host| !host.info().capabilities.shows_tabs) && pasted.is_empty() {
            return self.artifact_report(backend).await;
        }
        let state = RunState::of(&handover.context, run)?;
        state.save(&self.record)?;

        let launches =
            self.targets.iter().map(|target| self.launch(target, &state, host.as_ref(), pasted.get(target.name())));
        let receivers = join_all(launches).await;
        let must_wait = !self.options.no_wait || receivers.iter().flatten().any(|launched| launched.must_paste);
        let waited = if must_wait { self.wait(&state, receivers).await } else { Ok(()) };

        let mut report =
            handover.report(&run.reloaded().unwrap_or_else(|_| run.clone()), &self.record, self.snapshot()).await;
        report.backend = report.backend.or(backend);
        report.next = report.next.map(|next| self.with_own_flags(next));
        report.risks.extend(waited.err().map(|error| format!("waiting stopped early: {error}")));
        let is_launched = |target: &TargetReport| !target.state.has_failed() && target.state != TargetState::Blocked;
        if self.options.no_wait && report.outcome == Outcome::Incomplete && self.snapshot().values().all(is_launched) {
            report.outcome = Outcome::Launched;
        }
        if report.validation.complete {
            let _ = run.log_completion().await;
        }
        if report.validation.complete && self.record.close_source && !self.options.no_wait {
            let (record, delay) = (self.record.clone(), self.options.delay);
            Closing { handover, run, record, delay, needs_receiver_beside: true, named: None }.close(&mut report).await;
        } else if let Err(error) = run.save_report(&report) {
            report.risks.push(error.to_string());
        }
        Ok(report)
    }

    /// Adds the flags that decide where and how a retried receiver starts.
    fn with_own_flags(&self, mut line: String) -> String {
        let LaunchOptions { backend, workspace, no_shell, .. } = self.options;
        for (flag, value) in [("--backend", backend), ("--in-workspace", workspace)] {
            line.extend(value.as_ref().map(|value| format!(" {flag} {}", shell::quote(value))));
        }
        line + if *no_shell { " --no-shell" } else { "" }
    }

    async fn tabs_to_paste_into(&self) -> Result<BTreeMap<String, Tab>> {
        let mut tabs = BTreeMap::<String, Tab>::new();
        if self.options.into.is_empty() {
            return Ok(tabs);
        }
        let findings = self.handover.probe().await;
        for (target, id) in &self.options.into {
            let tab = self.handover.find_tab(&findings, id).await?;
            let own = findings.iter().filter_map(|finding| finding.own_tab());
            let mut taken = own.chain(self.record.source.surface()).chain(tabs.values().map(Tab::surface));
            if taken.any(|surface| surface == tab.surface()) {
                return Err(Error::invalid(
                    format!("the tab for {target} is the source, or another target's"),
                    "name the tab of the agent that is to take over",
                ));
            }
            tabs.insert(parse_target(target)?.name().to_owned(), tab);
        }
        Ok(tabs)
    }

    /// Selects a host, unless every target has a receiver or has answered.
    async fn host_if_needed(&self, pasted: &BTreeMap<String, Tab>) -> Result<Option<Host>> {
        let handover = self.handover;
        let state = RunState::of(&handover.context, &self.run);
        let mut missing = self.record.clone();
        missing.targets.clear();
        for target in self
            .targets
            .iter()
            .filter(|target| !self.run.has_answered(target.name()) && !pasted.contains_key(target.name()))
        {
            if !matches!(&state, Ok(state) if handover.has_live_receiver(state, [target.name()]).await) {
                missing.targets.push(target.to_string());
            }
        }
        if missing.targets.is_empty() {
            return Ok(None);
        }
        let findings = handover.probe().await;
        Ok(Some(handover.choose_host(&findings, self.options, &missing, &self.run).await?.0))
    }

    async fn artifact_report(&self, backend: Option<String>) -> Result<Report> {
        let mut report = self.handover.report(&self.run, &self.record, BTreeMap::new()).await;
        (report.outcome, report.backend) = (Outcome::ArtifactOnly, backend);
        let mut lines = Vec::new();
        for target in &self.targets {
            let awaiting = report
                .validation
                .targets
                .get_mut(target.name())
                .filter(|report| report.state == TargetState::NotLaunched || report.state.has_failed());
            if let Some(awaiting) = awaiting {
                let line =
                    self.handover.command_line("launch", &self.run, &["--here", "--target", &target.to_string()]);
                awaiting.command = Some(line.clone());
                lines.push(line);
            }
        }
        // With one fast target, its own line is all that is left to do.
        report.next = match lines.as_slice() {
            [only] if !report.validation.source_confirmation_required => Some(only.clone()),
            _ => Some(self.handover.command_line("wait", &self.run, &[])),
        };
        self.run.save_report(&report)?;
        Ok(report)
    }
}

/// Takes targets out of the run, and closes the tabs that we opened for them.
async fn drop_targets(handover: &Handover, run: Run, written: &[String]) -> Result<Run> {
    let mut names = Vec::new();
    for target in written {
        let target = parse_target(target)?;
        if !run.offer.dropped_targets.iter().any(|dropped| dropped == target.name()) {
            names.push(run.target_named(target.name())?);
        }
    }
    let run = if names.is_empty() { run.clone() } else { run.drop_targets(&names).await? };
    for target in written {
        if let Some(receiver) =
            Receiver::find(handover, &RunState::of(&handover.context, &run)?, parse_target(target)?.name()).await?
        {
            receiver.close().await?;
        }
    }
    Ok(run)
}
