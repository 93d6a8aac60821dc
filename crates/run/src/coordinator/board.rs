//! The board of every target's state, and the wait until it is settled.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::time::Duration;

use futures_util::future::join_all;
use handover_display_core::{Error, Poll, Result};

use crate::directory::Watcher;
use crate::state::RunState;
use crate::{Event, TargetReport, TargetState, Validation};

use super::{Coordinator, target};

/// The safety net behind file events.
const INTERVAL: Duration = Duration::from_secs(1);
/// After one target needs attention, the others get this long to answer, so the report is whole.
const GRACE: Duration = Duration::from_secs(5);

impl Coordinator<'_> {
    /// Returns when the run is complete or aborted, a target needs attention, or time is up.
    pub(super) async fn wait(&self, state: &RunState, receivers: Vec<Option<target::Launched>>) -> Result<()> {
        let watches = self
            .targets
            .iter()
            .zip(receivers)
            .filter_map(|(target, launched)| Some(self.watch(target, state, launched?)));
        let handshake = async {
            let (deadline, mut grace, mut watcher) = (Poll::within(self.options.timeout), None, None);
            loop {
                let validation = self.run.reloaded()?.advance(&self.handover.context).await?;
                let (needs_attention, is_anyone_working) = self.take_stock(&validation);
                grace = needs_attention.then(|| grace.unwrap_or_else(|| Poll::within(GRACE)));
                let remaining = grace.map_or(deadline.remaining(), |grace| grace.remaining().min(deadline.remaining()));
                if validation.complete || validation.aborted || remaining.is_zero() || !is_anyone_working {
                    return Ok(());
                }
                match &watcher {
                    // Only made when there is something to wait for, and followed by another look.
                    None => watcher = Some(Watcher::new(&self.run.dir)),
                    Some(watcher) => tokio::select! {
                        () = watcher.changed(INTERVAL.min(remaining)) => {}
                        () = self.board_changed.notified() => {}
                    },
                }
            }
        };
        tokio::pin!(handshake);
        tokio::select! {
            result = &mut handshake => result,
            _ = join_all(watches) => if self.options.no_wait { Ok(()) } else { handshake.await },
        }
    }

    /// Puts new markers on the board. Tells whether a target needs attention, and whether one that
    /// we launched may still move the run on by itself.
    fn take_stock(&self, validation: &Validation) -> (bool, bool) {
        let awaits_others = |name: &str| {
            validation.targets.get(name).is_some_and(|markers| markers.ack) && !validation.source_confirmed
        };
        let (mut needs_attention, mut is_anyone_working) = (false, false);
        for (name, markers) in &validation.targets {
            let Some(state) = self.snapshot_of(name) else { continue };
            match state {
                TargetState::Ready if markers.ready => {}
                _ if markers.ready => self.update(name, |report| {
                    (report.state, report.reason, report.screen) = (TargetState::Ready, None, None)
                }),
                TargetState::Running | TargetState::Ready if markers.ack => {
                    self.update(name, |report| report.state = TargetState::Acknowledged)
                }
                TargetState::Ready => self.update(name, |report| report.state = TargetState::Running),
                _ => {}
            }
            match self.snapshot_of(name) {
                Some(TargetState::Running) => is_anyone_working = true,
                Some(TargetState::Acknowledged) => is_anyone_working |= !awaits_others(name),
                Some(TargetState::Ready) | None => {}
                Some(_) => needs_attention = true,
            }
        }
        let awaits_a_stranger = !needs_attention
            && self.targets.len() < validation.targets.len()
            && validation.source_confirmation_required;
        (needs_attention, is_anyone_working || (awaits_a_stranger && !validation.source_confirmed))
    }

    pub(super) fn snapshot(&self) -> BTreeMap<String, TargetReport> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn snapshot_of(&self, target: &str) -> Option<TargetState> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner).get(target).map(|report| report.state)
    }

    pub(super) fn fail(&self, target: &str, error: &Error) {
        let redactor = self.handover.redactor();
        self.update(target, |report| {
            report.set(TargetState::Failed, Some(&error.with_remedy()), error.screen(), &redactor)
        });
    }

    pub(super) fn update(&self, target: &str, change: impl FnOnce(&mut TargetReport)) {
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        let report = board.entry(target.to_owned()).or_default();
        let (before, reason_before) = (report.state, report.reason.clone());
        change(report);
        let attach = report
            .attach
            .as_ref()
            .filter(|_| before == TargetState::NotLaunched)
            .map(|attach| format!("to see it: {attach}"));
        let (state, detail) = (report.state, report.reason.clone().or(attach));
        let has_changed = state != before || report.reason != reason_before;
        drop(board);
        if has_changed {
            self.handover.tell(Event::Target { target: target.to_owned(), state, detail });
            self.board_changed.notify_one();
        }
    }
}
