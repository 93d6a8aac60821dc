//! An observation, in the words of a report.

use futures_util::future::OptionFuture;
use handover_display_core::{Health, Tab};
use handover_roster::State;
use handover_sys::Redactor;
use handover_sys::process::Life;

use super::judge::{Origin, Post, TabFact};
use super::suspension::Suspension;
use super::{Observation, Presence, Receiver, Waiting};
use crate::{TargetReport, TargetState};

fn reason(waiting: Waiting) -> &'static str {
    match waiting {
        Waiting::StartUpFile => {
            "its shell has not reached the program; a start-up file may be asking a question, and --no-shell skips those"
        }
        Waiting::Dialog => "it shows a dialog, which is left for a person to answer",
        Waiting::Limit => "it has met its usage limit",
        Waiting::Message => "its prompt waits on a person",
        Waiting::Error => "its turn ended in an error",
        Waiting::Idle => "it is idle and has not answered; once it can work, pass --resend to give it the prompt again",
        Waiting::Draft => {
            "text stands in its input box, so nothing is pasted; if it is our prompt, press Enter there, and \
                 otherwise send or clear it"
        }
        Waiting::NeverIdle => "its screen does not show the profile's idle text, so nothing was pasted",
        Waiting::Unsubmitted => {
            "it has stood still since the paste; if the prompt is still in its input box, press Enter there"
        }
    }
}

impl Observation {
    /// The target's report, apart from its markers. It is blocked if it waits on a person and `has_waited` enough.
    pub(crate) async fn report(&self, has_waited: bool, redactor: &Redactor) -> TargetReport {
        let mut report = self.receiver.as_ref().map(Receiver::report).unwrap_or_default();
        let (tab, is_unrecorded) = (self.receiver.as_ref().and_then(Receiver::shown_in), self.receiver.is_none());
        let (state, screen) = match (self.standing.presence, self.facts.tab) {
            (Presence::NotLaunched | Presence::Unseen, _) if is_unrecorded => (TargetState::NotLaunched, None),
            (Presence::Ended | Presence::Running, TabFact::Is(Health::Gone)) => (TargetState::Gone, None),
            (Presence::Ended, _) => (TargetState::Exited, OptionFuture::from(tab.map(Tab::last_screen)).await),
            (Presence::Unknown, TabFact::Unreachable) => (TargetState::Failed, None),
            (Presence::Unknown, TabFact::NotAsked | TabFact::Is(Health::Suspended)) => (TargetState::Unknown, None),
            _ if has_waited && self.standing.waiting.is_some() => (TargetState::Blocked, self.screen.clone()),
            _ => (TargetState::Running, None),
        };
        let queued = || (self.facts.post == Post::Queued).then(|| "its prompt waits in the agent's queue".to_owned());
        let reason = match state {
            TargetState::Blocked => self.why_waiting(),
            _ => self.why_not_at_work().or_else(queued),
        };
        report.activity = self.standing.activity;
        if let TabFact::Is(Health::Exited { code }) = self.facts.tab {
            report.exit_code = code.filter(|_| state == TargetState::Exited);
        }
        report.set(state, reason.as_deref(), screen.as_deref(), redactor);
        report
    }

    /// Why it waits on a person, if it does.
    pub(crate) fn why_waiting(&self) -> Option<String> {
        let fault = self.own_tab().and_then(Tab::start_up_fault);
        let has_no_terminal = self.receiver.as_ref().and_then(Receiver::shown_in).is_some_and(|tab| !tab.has_started());
        Some(match (self.standing.waiting?, fault) {
            (Waiting::StartUpFile, _) if has_no_terminal => "its terminal has not started; show its tab".to_owned(),
            (Waiting::StartUpFile, Some(fault)) => format!("{fault}; close its tab, and launch it with --no-shell"),
            (Waiting::Message, _) => {
                self.recorded.remedy.clone().unwrap_or_else(|| reason(Waiting::Message).to_owned())
            }
            (Waiting::Idle, _) if self.facts.post == Post::Untold => {
                "it is idle, and its records do not say whether the prompt that it was sent still runs; look at its tab"
                    .to_owned()
            }
            (waiting @ (Waiting::Limit | Waiting::Error), _) => self.why_stopped(waiting),
            (Waiting::Dialog, _) if self.recorded.state == Some(State::Waiting) => {
                self.with_detail(reason(Waiting::Dialog))
            }
            (waiting, _) => reason(waiting).to_owned(),
        })
    }

    /// Whether waiting longer is of no use.
    pub(crate) fn is_at_its_limit(&self) -> bool {
        self.standing.waiting == Some(Waiting::Limit)
    }

    fn why_stopped(&self, waiting: Waiting) -> String {
        let reset = self.recorded.resets_at.and_then(|time| jiff::Timestamp::try_from(time).ok());
        let reset = reset.map(|time| format!(", until {time:.0}")).unwrap_or_default();
        let remedy = match (waiting, self.facts.has_answered) {
            (Waiting::Limit, true) => "hand the work to another agent, or tell it to go on after the reset",
            (Waiting::Limit, false) => "hand the work to another agent, or pass --resend after the reset",
            _ => "once it can work, pass --resend to give it the prompt again",
        };
        format!("{}{reset}; {remedy}", self.with_detail(reason(waiting)))
    }

    fn with_detail(&self, reason: &str) -> String {
        self.recorded.detail.as_ref().map_or_else(|| reason.to_owned(), |detail| format!("{reason} ({detail})"))
    }

    /// Why it cannot be counted on, unless it is seen to run in a tab that can be shown.
    pub(crate) fn why_not_at_work(&self) -> Option<String> {
        let trouble = self.trouble.as_ref().map(|error| error.with_remedy());
        let out_of_reach = || trouble.clone().unwrap_or_else(|| "the host says that it has ended".to_owned());
        Some(match (self.standing.presence, self.facts.tab) {
            (Presence::NotLaunched, _) => return None,
            (Presence::Running, _) if self.standing.is_shown => return None,
            (Presence::Running, TabFact::Is(Health::Gone)) => {
                "its tab is gone, and its process runs on unseen; `close` on its handle ends it".to_owned()
            }
            (Presence::Running, _) => format!("its process runs, but its tab cannot be shown: {}", out_of_reach()),
            (Presence::Unseen, _) => {
                "it was started by hand and its process cannot be seen, so it counts by its READY alone".to_owned()
            }
            (Presence::Ended, TabFact::Is(Health::Gone)) => "its tab is gone".to_owned(),
            (Presence::Ended, TabFact::Is(health @ Health::Exited { .. })) => format!("its program {health}"),
            (Presence::Ended, _) if self.facts.agent == Some(Life::Ended) => "its agent has ended".to_owned(),
            (Presence::Ended, _) => "its program has ended".to_owned(),
            (Presence::Unknown, _) if self.facts.origin == Origin::Lost => format!(
                "it was launched, and {}, so it is not known whether it still runs; `abort --force` gives the run up",
                trouble.unwrap_or_else(|| "the state directory has no record of it".to_owned())
            ),
            (Presence::Unknown, TabFact::Unreachable) => out_of_reach(),
            (Presence::Unknown, _) => {
                let hidden = "its process cannot be seen from here, so it is not known whether it still runs";
                self.suspension.and_then(Suspension::doubt).unwrap_or(hidden).to_owned()
            }
        })
    }
}
