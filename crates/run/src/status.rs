//! Looking at a run and its receivers, to report on them.

use std::collections::BTreeMap;
use std::path::Path;

use futures_util::future::join_all;
use handover_agents::launch::ScreenState;
use handover_display_core::{Health, Result};

use crate::directory::Run;
use crate::receiver::Receiver;
use crate::record::{Record, RunState};
use crate::{Handover, Outcome, Report, TargetMarkers, TargetReport, TargetState, files, report};

impl Handover {
    /// Where a run stands now. It changes nothing.
    pub async fn status(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        self.inspect(&self.load(run_dir.as_ref())?).await
    }

    pub(crate) async fn inspect(&self, run: &Run) -> Result<Report> {
        Ok(self.report(&run.reloaded()?, &self.record_or_unknown(run)?, BTreeMap::new()).await)
    }

    /// The report on a run. Targets that are not in `watched` are looked at now.
    pub(crate) async fn report(&self, run: &Run, record: &Record, watched: BTreeMap<String, TargetReport>) -> Report {
        let validation = run.validate();
        let looks = validation.targets.iter().map(|(name, markers)| async {
            let (mut target, risk) = match watched.get(name.as_str()) {
                Some(watched) if !self.has_ended(run, watched, name).await => (watched.clone(), None),
                _ => self.look_at(run, record, name, markers).await,
            };
            target.markers = markers.clone();
            match target.state {
                _ if markers.ready => (target.state, target.reason, target.screen) = (TargetState::Ready, None, None),
                TargetState::Running | TargetState::NotLaunched | TargetState::Ready if markers.ack => {
                    target.state = TargetState::Acknowledged
                }
                TargetState::Ready => target.state = TargetState::Running,
                _ => {}
            }
            ((name.clone(), target), risk)
        });
        let (targets, receiver_risks): (BTreeMap<_, _>, Vec<_>) = join_all(looks).await.into_iter().unzip();

        let source_closed = record.source_close_sent && self.is_gone(record).await;
        let any = |is: fn(TargetState) -> bool| targets.values().any(|target| is(target.state));
        let outcome = match () {
            () if validation.aborted => Outcome::Aborted,
            () if validation.complete => Outcome::Complete,
            () if any(|state| state == TargetState::Blocked) && !any(TargetState::has_failed) => Outcome::Blocked,
            () => Outcome::Incomplete,
        };
        let source_close_reason = match () {
            () if source_closed => "every target was ready",
            () if !record.close_source => "closing it was not asked for",
            () if !validation.complete => "the run is not complete",
            () => "nobody has closed it yet",
        };
        let is_known =
            RunState::of(&self.context, run).is_ok_and(|state| state.record().is_ok_and(|record| record.is_some()));
        let unnamed =
            record.targets.iter().filter(|_| !is_known).flat_map(|target| ["--target", target]).collect::<Vec<_>>();
        let is_unfinished = !validation.aborted && (!validation.complete || (record.close_source && !source_closed));
        Report {
            outcome,
            backend: targets.values().find_map(|target| Some(target.surface.as_ref()?.backend().to_owned())),
            source_closed,
            source_close_reason: source_close_reason.to_owned(),
            risks: report::offer_risks(run).into_iter().chain(receiver_risks.into_iter().flatten()).collect(),
            next: is_unfinished.then(|| self.command_line("launch", run, &unnamed)),
            validation: validation.with_targets(targets),
        }
    }

    pub(crate) async fn has_live_receiver(&self, state: &RunState, targets: impl IntoIterator<Item = &str>) -> bool {
        for target in targets {
            let is_live = async {
                match Receiver::find(self, state, target).await? {
                    Some(receiver) => receiver.is_live().await,
                    None => Ok(false),
                }
            };
            // In doubt it counts as live, so that nothing is started twice or tidied away.
            if is_live.await.unwrap_or(true) {
                return true;
            }
        }
        false
    }

    /// Whether a receiver that was last seen at work has ended since, as far as its own record shows.
    async fn has_ended(&self, run: &Run, watched: &TargetReport, name: &str) -> bool {
        let Ok(state) = RunState::of(&self.context, run) else { return false };
        let found = Receiver::find(self, &state, name).await.ok().flatten();
        !watched.state.has_failed() && found.and_then(|receiver| receiver.tab).is_some_and(|tab| tab.seems_ended())
    }

    /// A target's report, and the risk if its receiver has ended since it answered.
    async fn look_at(
        &self,
        run: &Run,
        record: &Record,
        name: &str,
        markers: &TargetMarkers,
    ) -> (TargetReport, Option<String>) {
        let mut target = TargetReport::default();
        let look = async {
            let Ok(state) = RunState::of(&self.context, run) else { return Ok(()) };
            let Some(receiver) = Receiver::find(self, &state, name).await? else { return Ok(()) };
            target = TargetReport::running(&receiver);
            let health = receiver.health().await?;
            if health.has_ended() {
                target.end(&receiver, health).await;
            } else if let Some(tab) = receiver.tab.filter(|_| !markers.ready) {
                let screen = tab.last_screen().await;
                let profile = record.launchable(run)?.into_iter().find(|target| target.name() == name);
                if profile.is_some_and(|profile| self.config.screen_state(&profile, &screen) == ScreenState::Dialog) {
                    target.set(
                        TargetState::Blocked,
                        "it shows a dialog, which is left for a person to answer",
                        Some(screen),
                    );
                }
            }
            Ok(())
        };
        if let Err(error) = look.await {
            target.fail(&error);
        }
        let risk =
            target.reason.as_ref().filter(|_| markers.ready).map(|reason| format!("{name} answered, but {reason}"));
        (target, risk)
    }

    async fn is_gone(&self, record: &Record) -> bool {
        let Some(surface) = record.source.surface() else { return false };
        let health = async { self.registry.tab(&self.context, surface).await?.health().await };
        health.await == Ok(Health::Gone)
    }
}

impl TargetReport {
    pub(crate) async fn end(&mut self, receiver: &Receiver, health: Health) {
        let Health::Exited { code } = health else { return self.set(TargetState::Gone, "its tab is gone", None) };
        let screen = match &receiver.tab {
            Some(tab) => Some(tab.last_screen().await),
            None => None,
        };
        self.exit_code = code;
        self.set(TargetState::Exited, format!("its program {health}"), screen);
    }
}

impl Run {
    pub(crate) fn save_report(&self, report: &Report) -> Result<()> {
        files::write_json(&self.dir.join("report.json"), report)
    }
}
