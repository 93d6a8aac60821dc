//! The board of every target's state, which tells of each change.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use handover_sys::{Error, Redactor};
use tokio::sync::Notify;

use crate::voice::Voice;
use crate::{Event, TargetReport, TargetState};

pub(super) struct Board<'a> {
    voice: &'a Voice,
    pub(super) redactor: Redactor,
    targets: Mutex<BTreeMap<String, TargetReport>>,
    changed: Notify,
}

impl<'a> Board<'a> {
    pub(super) fn new(voice: &'a Voice, redactor: Redactor) -> Self {
        Self { voice, redactor, targets: Mutex::default(), changed: Notify::new() }
    }

    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }

    pub(super) fn snapshot(&self) -> BTreeMap<String, TargetReport> {
        self.targets.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn state_of(&self, target: &str) -> Option<TargetState> {
        self.targets.lock().unwrap_or_else(PoisonError::into_inner).get(target).map(|report| report.state)
    }

    pub(super) fn fail(&self, target: &str, error: &Error) {
        self.update(target, |report| {
            report.set(TargetState::Failed, Some(&error.with_remedy()), error.screen(), &self.redactor)
        });
    }

    pub(super) fn update(&self, target: &str, change: impl FnOnce(&mut TargetReport)) {
        let mut board = self.targets.lock().unwrap_or_else(PoisonError::into_inner);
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
            self.voice.tell(Event::Target { target: target.to_owned(), state, detail });
            self.changed.notify_one();
        }
    }
}
