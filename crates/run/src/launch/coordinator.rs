//! Driving a run: launch every target side by side, wait on file events, and close the source last.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use handover_agents::launch::Target;
use handover_sys::{Error, ErrorKind, Held, Result};

use super::command::environment_risk;
use super::destination::{Destinations, destinations};
use super::driving::{Board, Driving};
use super::handshake::wait;
use super::host::{Chosen, Placement, choose_host};
use super::members::{check_members, make_room_for_successors};
use super::models::{check_changes, yet_to_answer};
use super::progress::Progress;
use super::rounds::{Attendance, Work};
use super::target::launch;
use crate::directory::Run;
use crate::observer::{Observer, Receiver};
use crate::rounds::check_cast;
use crate::site::Site;
use crate::source::{Closing, hold_if_limited, settle_limited};
use crate::state::{Record, RunState};
use crate::{LaunchOptions, Outcome, Report, TargetReport, TargetState, next, status};

pub(crate) struct Coordinator<'a> {
    site: &'a Site,
    options: &'a LaunchOptions,
    run: Run,
    record: Record,
    /// The targets that this call may launch.
    targets: Vec<Target>,
    /// Those that it gives another model.
    remodelled: Vec<String>,
    /// It is the one that a `--detach` has left the rounds to.
    is_board: bool,
    _lock: Held,
}

impl<'a> Coordinator<'a> {
    /// Takes hold of the run. `own` is its record if the caller has just made or read it.
    pub(crate) async fn new(site: &'a Site, run: Run, own: Option<Record>, options: &'a LaunchOptions) -> Result<Self> {
        run.refuse_if_aborted()?;
        let lock = run.hold(None).await?;
        Self::holding(site, run, own, options, lock).await
    }

    /// Waits for the coordinator that holds the run to end, for as long as that takes.
    pub(crate) async fn next_in_line(
        site: &'a Site,
        run: Run,
        options: &'a LaunchOptions,
        is_board: bool,
    ) -> Result<Self> {
        let lock = run.hold(Some(Duration::MAX)).await?;
        let run = run.reloaded()?;
        run.refuse_if_aborted()?;
        Ok(Self { is_board, ..Self::holding(site, run, None, options, lock).await? })
    }

    async fn holding(
        site: &'a Site,
        run: Run,
        own: Option<Record>,
        options: &'a LaunchOptions,
        lock: Held,
    ) -> Result<Self> {
        let mut record = own.unwrap_or_else(|| Record::of(&site.context, &run));
        options.note_in(&mut record);
        record.close_source |= options.close_source;
        let run = drop_targets(site, run, &options.drop).await?;

        let into = options.into.iter().map(|(target, _)| target);
        let named = options.targets.iter().chain(into).map(|written| record.admit(&run, written));
        let mut targets = named.collect::<Result<Vec<_>>>()?;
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
            let message = "the state directory has no record of this run, so nothing in it is launched unasked";
            let hint = format!("read its handoff.md, then name whom to launch: {flags}");
            return Err(Error::new(ErrorKind::Refused, message).with_hint(hint));
        }
        let remodelled = record.choose_models(&run, &options.models, &yet_to_answer(&run, &targets))?;
        Ok(Self { site, options, run, record, targets, remodelled, is_board: false, _lock: lock })
    }

    /// `placement` is what the caller has chosen and checked already, if it has.
    pub(crate) async fn drive(mut self, mut placement: Option<Placement>) -> Result<Report> {
        loop {
            let spared = match self.is_board {
                true => Vec::new(),
                false => make_room_for_successors(self.site, &self.run, &self.targets).await?,
            };
            let report = self.drive_to_a_halt(placement.take()).await?;
            // One that had ended before this launch is started anew when its next part falls due.
            let has_halted_it = |target: &TargetReport| target.markers.ready && target.state.has_failed();
            if !spared.iter().filter_map(|name| report.validation.targets.get(name)).any(has_halted_it) {
                return Ok(report);
            }
            self.remodelled.clear();
        }
    }

    async fn drive_to_a_halt(&mut self, placement: Option<Placement>) -> Result<Report> {
        let (chosen, running) = match placement {
            Some(Placement { chosen, running, .. }) => (Some(chosen), running),
            None => {
                let running = destinations(self.site, &self.options.into, &mut self.record, &self.run).await?;
                // A session may have given its target a profile.
                self.targets.iter_mut().for_each(|target| *target = self.record.target(target.name()));
                check_members(self.site, &self.run, &self.record, self.options).await?;
                check_changes(self.site, &self.run, &self.record, &self.remodelled, &running).await?;
                (self.host_if_needed(&running).await?, running)
            }
        };
        let Self { site, options, ref run, ref record, .. } = *self;
        let host = chosen.as_ref().map(|chosen| &chosen.host);
        if let Some(chosen) = chosen.as_ref().filter(|chosen| !chosen.shows_tabs() && running.is_empty()) {
            return self.artifact_report(chosen).await;
        }
        let state = RunState::of(&site.context, run)?;
        let _kept = state.keep().await?;
        // A new run's is stored already, and some disks write a file out before they let it replace another.
        if state.record().ok().flatten().as_ref() != Some(record) {
            state.save(record)?;
        }
        // Whoever opened a board has seen to it, and knew how far it may reach.
        let unheld = if self.is_board { None } else { hold_if_limited(site, run, options).await };

        let driving = Driving { site, options, run, record, state: &state, board: Board::new(site) };
        let launches = self.targets.iter().map(|target| async {
            let launched = launch(&driving, target, host, running.get(target.name())).await;
            launched.map_err(|error| driving.board.fail(target.name(), &error)).ok()?
        });
        let progress = Progress::new(&driving);
        let handshake = async {
            let receivers = join_all(launches).await;
            progress.offer(receivers.iter().flatten().filter_map(|launched| launched.receiver.as_ref()?.shown_in()));
            let must_wait =
                !self.options.no_wait || receivers.iter().flatten().any(|launched| launched.is_owed_a_prompt);
            if must_wait { wait(&driving, &self.targets, receivers, &progress).await } else { Ok(()) }
        };
        let waited = progress.during(host, handshake).await;

        record_hidden_agents(&driving, &self.targets).await;

        let (now, watched) = (run.reloaded().unwrap_or_else(|_| run.clone()), driving.board.snapshot());
        let launched: Vec<_> = watched.keys().cloned().collect();
        let mut report = status::report(site, &now, record, watched).await;
        let opens_tabs = host.is_some() && running.len() < self.targets.len();
        report.backend = report.backend.or(host.filter(|_| opens_tabs).map(|host| host.info().name.clone()));
        report.risks.extend(environment_risk(&site.context, options).filter(|_| opens_tabs));
        report.risks.extend(waited.err().map(|error| format!("waiting stopped early: {error}")));
        let is_launched = |target: &TargetReport| !target.state.has_failed() && target.state != TargetState::Blocked;
        let are_all_launched = launched.iter().filter_map(|name| report.validation.targets.get(name)).all(is_launched);
        if options.no_wait && report.outcome == Outcome::Incomplete && are_all_launched {
            report.outcome = Outcome::Launched;
        }
        if !self.closes_source() {
            settle_limited(site, run, &mut report).await;
        }
        if run.offer.review.is_some() && (report.validation.complete || report.outcome == Outcome::Launched) {
            report = Work { site, run, record, options, attendance: self.attendance() }.go_on(report, host).await;
        }
        report.risks.extend(unheld);
        if report.validation.complete {
            let _ = run.log_completion().await;
        }
        let has_a_coordinator = !run.is_in_review() || report.board.is_some();
        if report.validation.complete && self.closes_source() && has_a_coordinator {
            let (record, delay, board) = (self.record.clone(), self.options.delay, report.board.clone());
            let closing = Closing { site, run, record, delay, needs_receiver_beside: true, named: None };
            closing.close(&mut report).await;
            report.board = board;
        } else if let Err(error) = report.save() {
            report.risks.push(error.to_string());
        }
        if self.closes_source() {
            settle_limited(site, run, &mut report).await;
        }
        Ok(report)
    }

    fn closes_source(&self) -> bool {
        self.record.close_source && !self.options.no_wait && !self.is_board
    }

    fn attendance(&self) -> Attendance {
        let will_be_closed = self.closes_source() && !self.record.source_close_sent;
        match () {
            () if self.is_board => Attendance::Board,
            () if self.options.detach || self.options.no_wait || will_be_closed => Attendance::Leaves,
            () => Attendance::Caller,
        }
    }

    /// Selects a host, unless every target has a receiver or has answered.
    async fn host_if_needed(&self, running: &Destinations) -> Result<Option<Chosen>> {
        let site = self.site;
        let state = RunState::of(&site.context, &self.run).ok();
        let mut missing = self.record.clone();
        missing.targets.clear();
        let needs_a_tab = |name: &str| !self.run.has_answered(name) && !running.contains_key(name);
        for target in self.targets.iter().filter(|target| needs_a_tab(target.name())) {
            if Observer::new(site, state.as_ref(), Some(&self.run)).look_to_launch(target).await.is_open_to_launch() {
                missing.targets.push(target.to_string());
            }
        }
        if missing.targets.is_empty() {
            return Ok(None);
        }
        let findings = site.probe().await;
        choose_host(site, &findings, self.options, &missing, &self.run).await.map(Some)
    }

    async fn artifact_report(&self, chosen: &Chosen) -> Result<Report> {
        let mut report = status::report(self.site, &self.run, &self.record, BTreeMap::new()).await;
        (report.outcome, report.backend) = (Outcome::ArtifactOnly, Some(chosen.host.info().name.clone()));
        report.risks.extend(chosen.why_no_tab.clone());
        let mut lines = Vec::new();
        for target in &self.targets {
            let awaiting = report.validation.targets.get_mut(target.name()).filter(|report| {
                matches!(report.state, TargetState::NotLaunched | TargetState::Exited | TargetState::Gone)
            });
            if let Some(awaiting) = awaiting {
                let (written, model) = (target.to_string(), self.record.model_flags(target.name()));
                let flags: Vec<_> =
                    ["--here", "--target", &written].into_iter().chain(model.iter().map(String::as_str)).collect();
                let line = self.site.voice.command_line("launch", &self.run, &flags);
                awaiting.command = Some(line.clone());
                awaiting.reason = awaiting.reason.take().or(chosen.why_no_tab.clone());
                lines.push(line);
            }
        }
        // With one fast target, its own line is all that is left to do.
        report.next = match lines.as_slice() {
            _ if self.run.offer.review.is_some() => Some(next::go_on(self.site, &self.run, &self.record)),
            [only] if !report.validation.source_confirmation_required => Some(only.clone()),
            _ => Some(self.site.voice.command_line("wait", &self.run, &[])),
        };
        report.save()?;
        Ok(report)
    }
}

/// Once an agent has answered, its process is the one to go by, and not a wrapper that may outlive it.
async fn record_hidden_agents(driving: &Driving<'_>, targets: &[Target]) {
    for target in targets {
        if let Ok(Some(mut receiver)) = Receiver::find(driving.site, driving.state, target.name()).await
            && let Some(agent) = driving.observer().find_hidden_agent(target, &receiver).await
        {
            receiver.saved.agent = Some(agent);
            // Without it, the command that we started still stands for the agent.
            let _ = driving.state.save_receiver(target.name(), &receiver.saved);
        }
    }
}

/// Takes targets out of the run, and closes the tabs that we opened for them.
async fn drop_targets(site: &Site, run: Run, written: &[String]) -> Result<Run> {
    let targets = written.iter().map(|target| Target::parse(target)).collect::<Result<Vec<_>>>()?;
    let offered = targets.iter().filter(|target| run.offer.dropped_targets.iter().all(|gone| gone != target.name()));
    let names = offered.map(|target| run.target_named(target.name())).collect::<Result<Vec<_>>>()?;
    if let Some(plan) = run.offer.review.filter(|_| !names.is_empty()) {
        let others = run.offer.targets.iter().filter(|target| !names.contains(&target.name.as_str()));
        let hint = "`launch` starts a member anew once its tab is closed, and `abort` gives the run up";
        check_cast(&others.cloned().collect::<Vec<_>>(), plan).map_err(|error| error.with_hint(hint))?;
    }
    let run = if names.is_empty() { run.clone() } else { run.drop_targets(&names).await? };
    for target in targets {
        let state = RunState::of(&site.context, &run)?;
        if let Ok(Some(receiver)) = Receiver::find(site, &state, target.name()).await {
            receiver.give_name_back(site, &run);
            receiver.dismiss(site, target.name()).await?;
        }
    }
    Ok(run)
}
