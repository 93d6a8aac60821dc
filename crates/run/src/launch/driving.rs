//! What the parts of one launch share: the run that is held, and the board of its targets' states.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use handover_display_core::Split;
use handover_roster::State;
use handover_sys::{Error, Redactor};
use tokio::sync::Notify;

use crate::directory::Run;
use crate::observer::Observer;
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::voice::Voice;
use crate::{Event, LaunchOptions, TargetReport, TargetState};

/// A run that is held, and whose record is saved.
pub(super) struct Driving<'a> {
    pub(super) site: &'a Site,
    pub(super) options: &'a LaunchOptions,
    pub(super) run: &'a Run,
    pub(super) record: &'a Record,
    pub(super) state: &'a RunState,
    pub(super) board: Board<'a>,
}

impl Driving<'_> {
    pub(super) fn observer(&self) -> Observer<'_> {
        Observer::new(self.site, Some(self.state), Some(self.run))
    }

    /// The side of the caller's tab on which receivers open, if the user wants that.
    pub(super) fn split(&self) -> Option<Split> {
        self.options.side(&self.site.config, &self.site.context)
    }
}

/// It tells of each change.
pub(super) struct Board<'a> {
    voice: &'a Voice,
    pub(super) redactor: Redactor,
    targets: Mutex<BTreeMap<String, TargetReport>>,
    changed: Notify,
}

impl<'a> Board<'a> {
    pub(super) fn new(site: &'a Site) -> Self {
        Self { voice: &site.voice, redactor: site.redactor(), targets: Mutex::default(), changed: Notify::new() }
    }

    fn targets(&self) -> MutexGuard<'_, BTreeMap<String, TargetReport>> {
        self.targets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }

    pub(super) fn snapshot(&self) -> BTreeMap<String, TargetReport> {
        self.targets().clone()
    }

    pub(super) fn state_of(&self, target: &str) -> Option<TargetState> {
        self.targets().get(target).map(|report| report.state)
    }

    pub(super) fn fail(&self, target: &str, error: &Error) {
        let reason = error.with_remedy();
        self.update(target, |report| report.set(TargetState::Failed, Some(&reason), error.screen(), &self.redactor));
    }

    pub(super) fn update(&self, target: &str, change: impl FnOnce(&mut TargetReport)) {
        let mut board = self.targets();
        let report = board.entry(target.to_owned()).or_default();
        let (before, reason_before, activity_before) = (report.state, report.reason.clone(), report.activity);
        change(report);
        let attach = report.attach.as_ref().filter(|_| before == TargetState::NotLaunched);
        let attach = attach.map(|attach| format!("to see it: {attach}"));
        let asks = report.activity == Some(State::Waiting) && activity_before != report.activity;
        let asks =
            (asks && report.state != TargetState::Blocked).then(|| "it waits for an answer in its tab".to_owned());
        let has_changed = report.state != before || report.reason != reason_before || asks.is_some();
        let (state, detail) = (report.state, asks.or(report.reason.clone()).or(attach));
        drop(board);
        if has_changed {
            self.voice.tell(Event::Target { target: target.to_owned(), state, detail });
            self.changed.notify_one();
        }
    }
}
