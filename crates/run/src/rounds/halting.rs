//! A wait that ends before the work does, in the words of a report.

use handover_sys::{Error, Redactor};

use super::member::Member;
use crate::machine::Why;
use crate::observer::Observation;
use crate::{TargetReport, TargetState};

/// What keeps the work from going on.
pub(crate) enum Halt {
    /// A target does, and this is its report.
    Target(String, Box<TargetReport>),
    /// Something else does.
    Trouble(Error),
}

impl Halt {
    pub(super) async fn of(name: &str, member: &Member, why: Why, redactor: &Redactor) -> Self {
        let Some(seen) = member.observation() else { return Self::Target(name.to_owned(), Box::default()) };
        let mut report = seen.report(true, redactor).await;
        let (state, reason) = match why {
            Why::Exited => {
                let reason = format!("{}, before its part was done", seen.why_not_at_work().unwrap_or_default());
                (if report.state.has_failed() { report.state } else { TargetState::Exited }, reason)
            }
            Why::Unreachable => {
                let reason = seen.why_not_at_work().unwrap_or_else(|| "its records cannot be found".to_owned());
                (TargetState::Unknown, format!("no message can reach it: {reason}"))
            }
            Why::OnAPerson => (TargetState::Blocked, member.remedy.clone().or(seen.why_waiting()).unwrap_or_default()),
            Why::Silent => (TargetState::Blocked, silence_of(seen)),
        };
        let screen = report.screen.take().or(seen.screen.clone());
        report.set(state, Some(&reason), screen.as_deref(), redactor);
        Self::Target(name.to_owned(), Box::new(report))
    }

    /// A message could not be given. `is_blocked` says that a person can let it through.
    pub(super) async fn undelivered(
        name: &str,
        member: &Member,
        error: &Error,
        is_blocked: bool,
        redactor: &Redactor,
    ) -> Self {
        let mut report = match member.observation() {
            Some(seen) => seen.report(false, redactor).await,
            None => TargetReport::default(),
        };
        let state = if is_blocked { TargetState::Blocked } else { TargetState::Failed };
        report.set(state, Some(&error.with_remedy()), error.screen(), redactor);
        Self::Target(name.to_owned(), Box::new(report))
    }

    /// Whether it passes once a person has acted in a tab.
    pub(crate) fn is_blocked(&self) -> bool {
        matches!(self, Self::Target(_, report) if report.state == TargetState::Blocked)
    }
}

/// The reason and the remedy for a target that has been reminded in vain.
pub(super) fn silence_of(seen: &Observation) -> String {
    let error = seen.recorded.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
    format!("it has ended its turn{error} without saying `done`; look at its tab, and tell it to go on")
}
