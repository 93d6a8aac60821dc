//! Driving a run: launch every target side by side, wait on file events, and close the source last.

mod board;
mod here;
mod host;
mod paste;
mod target;
mod watch;

use std::collections::BTreeMap;
use std::sync::Mutex;

use futures_util::future::join_all;
use handover_agents::launch::Target;
use handover_display_core::{Error, Result};
use handover_sys::Held;
use host::Chosen;
use paste::Destination;
use tokio::sync::Notify;

use crate::directory::Run;
use crate::handover::parse_target;
use crate::receiver::Receiver;
use crate::source::Closing;
use crate::state::{Record, RunState};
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
    _lock: Held,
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
        let mut record = fresh.unwrap_or_else(|| handover.record_or_unknown(&run));
        record.launch_flags = options.flags();
        record.blocked_timeout_ms = options.blocked_timeout.as_millis().try_into().ok();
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
                "the state directory has no record of this run, so nothing in it is launched unasked",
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

    /// `prepared` is what the caller has chosen and checked already, if it has.
    pub(crate) async fn drive(self, prepared: Option<(Chosen, BTreeMap<String, Destination>)>) -> Result<Report> {
        let (handover, run) = (self.handover, &self.run);
        let (chosen, pasted) = match prepared {
            Some((chosen, pasted)) => (Some(chosen), pasted),
            None => {
                let pasted = handover.destinations(self.options, &self.record, run).await?;
                (self.host_if_needed(&pasted).await?, pasted)
            }
        };
        let host = chosen.as_ref().map(|chosen| &chosen.host);
        if let Some(chosen) =
            chosen.as_ref().filter(|chosen| !chosen.host.info().capabilities.shows_tabs && pasted.is_empty())
        {
            return self.artifact_report(chosen).await;
        }
        let state = RunState::of(&handover.context, run)?;
        let _kept = state.keep().await?;
        state.save(&self.record)?;

        let launches = self.targets.iter().map(|target| self.launch(target, &state, host, pasted.get(target.name())));
        let receivers = join_all(launches).await;
        let must_wait = !self.options.no_wait || receivers.iter().flatten().any(|launched| launched.must_paste);
        let waited = if must_wait { self.wait(&state, receivers).await } else { Ok(()) };

        self.record_hidden_agents(&state).await;

        let mut report =
            handover.report(&run.reloaded().unwrap_or_else(|_| run.clone()), &self.record, self.snapshot()).await;
        report.backend = report.backend.or(host.map(|host| host.info().name.clone()));
        report.risks.extend(
            handover.environment_risk(self.options).filter(|_| host.is_some() && pasted.len() < self.targets.len()),
        );
        report.risks.extend(waited.err().map(|error| format!("waiting stopped early: {error}")));
        let is_launched = |target: &TargetReport| !target.state.has_failed() && target.state != TargetState::Blocked;
        if self.options.no_wait
            && report.outcome == Outcome::Incomplete
            && self.snapshot().keys().filter_map(|name| report.validation.targets.get(name)).all(is_launched)
        {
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

    /// Once an agent has answered, its process is the one to go by, and not a wrapper that may outlive it.
    async fn record_hidden_agents(&self, state: &RunState) {
        let Handover { context, registry, .. } = self.handover;
        for target in &self.targets {
            if let Ok(Some(mut receiver)) = Receiver::find(context, registry, state, target.name()).await
                && let Some(agent) =
                    self.handover.observer(Some(state), Some(&self.run)).find_hidden_agent(target, &receiver).await
            {
                receiver.saved.agent = Some(agent);
                // Without it, the command that we started still stands for the agent.
                let _ = state.save_receiver(target.name(), &receiver.saved);
            }
        }
    }

    /// Selects a host, unless every target has a receiver or has answered.
    async fn host_if_needed(&self, pasted: &BTreeMap<String, Destination>) -> Result<Option<Chosen>> {
        let handover = self.handover;
        let state = RunState::of(&handover.context, &self.run).ok();
        let mut missing = self.record.clone();
        missing.targets.clear();
        for target in self
            .targets
            .iter()
            .filter(|target| !self.run.has_answered(target.name()) && !pasted.contains_key(target.name()))
        {
            if handover.observer(state.as_ref(), Some(&self.run)).look_to_launch(target).await.is_open_to_launch() {
                missing.targets.push(target.to_string());
            }
        }
        if missing.targets.is_empty() {
            return Ok(None);
        }
        let findings = handover.probe().await;
        handover.choose_host(&findings, self.options, &missing, &self.run).await.map(Some)
    }

    async fn artifact_report(&self, chosen: &Chosen) -> Result<Report> {
        let mut report = self.handover.report(&self.run, &self.record, BTreeMap::new()).await;
        (report.outcome, report.backend) = (Outcome::ArtifactOnly, Some(chosen.host.info().name.clone()));
        report.risks.extend(chosen.why_no_tab.clone());
        let mut lines = Vec::new();
        for target in &self.targets {
            let awaiting = report.validation.targets.get_mut(target.name()).filter(|report| {
                matches!(report.state, TargetState::NotLaunched | TargetState::Exited | TargetState::Gone)
            });
            if let Some(awaiting) = awaiting {
                let line =
                    self.handover.command_line("launch", &self.run, &["--here", "--target", &target.to_string()]);
                awaiting.command = Some(line.clone());
                awaiting.reason = awaiting.reason.take().or(chosen.why_no_tab.clone());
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
        let (state, target) = (RunState::of(&handover.context, &run)?, parse_target(target)?);
        if let Ok(Some(receiver)) = Receiver::find(&handover.context, &handover.registry, &state, target.name()).await {
            receiver.close().await?;
        }
    }
    Ok(run)
}
