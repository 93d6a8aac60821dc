//! One call of `tell`: its deadlines, its looks at the agent, and the words of its outcome.

use std::time::Instant;

use handover_agents::live::{Activity, State};
use handover_sys::{Error, ErrorKind, Poll};

use super::{Delivery, Message, Recipient, Setback, Told};
use crate::member::{Member, redactor};
use crate::site::Site;

pub(super) struct Call<'a, R> {
    pub(super) site: &'a Site,
    /// Absent for an agent that has ended.
    pub(super) recipient: Option<&'a mut R>,
    pub(super) message: &'a Message,
    pub(super) id: String,
    pub(super) name: String,
    pub(super) deadline: Poll,
    state: Option<State>,
    blocked_since: Option<Instant>,
}

impl<'a, R: Recipient + Send> Call<'a, R> {
    pub(super) fn new(site: &'a Site, recipient: Option<&'a mut R>, message: &'a Message, id: String) -> Self {
        let name = recipient.as_ref().map(|recipient| recipient.member().seen.name.clone()).unwrap_or_default();
        Self {
            site,
            recipient,
            message,
            id,
            name,
            deadline: Poll::within(message.timeout),
            state: None,
            blocked_since: None,
        }
    }

    /// The agent as of the last look.
    pub(super) fn member(&self) -> Option<&Member> {
        self.recipient.as_ref().map(|recipient| recipient.member())
    }

    pub(super) async fn observe(&mut self) -> State {
        let state = match &mut self.recipient {
            Some(recipient) => recipient.observe().await.seen.state,
            None => State::Exited,
        };
        *self.state.insert(state)
    }

    /// Pauses before the next try to send. Once it is too late for that, it gives the outcome.
    pub(super) async fn pause_unsent(&mut self, is_blocked: bool, why: &str) -> Option<Told> {
        if !self.has_waited_on_a_person(is_blocked) && self.deadline.again().await {
            return None;
        }
        let error = match is_blocked {
            true => {
                Error::new(ErrorKind::Refused, format!("nothing was sent to {}: {why}, and {}", self.name, self.need()))
                    .with_hint("answer it in its tab, then repeat this call")
            }
            false => Error::new(ErrorKind::Timeout, format!("nothing was sent to {} in time: {why}", self.name))
                .with_hint("repeat this call, with a longer timeout"),
        };
        Some(self.told(None, false, Some(Setback { error: error.retryable(), is_blocked })))
    }

    pub(super) fn has_waited_on_a_person(&mut self, is_blocked: bool) -> bool {
        self.blocked_since = is_blocked.then(|| self.blocked_since.unwrap_or_else(Instant::now));
        self.blocked_since.is_some_and(|since| since.elapsed() >= self.message.blocked_timeout)
    }

    pub(super) fn need(&self) -> String {
        let detail = self.member().and_then(|member| member.seen.detail.as_ref());
        detail.map_or_else(|| "it waits on a person".to_owned(), |detail| format!("it waits on a person ({detail})"))
    }

    pub(super) fn unanswered(&self, end: &Activity) -> Error {
        let shown = |text| self.member().map_or_else(|| self.hidden(text), |member| member.one_line(self.site, text));
        let detail = end.detail.as_deref().map(|detail| format!(" ({})", shown(detail))).unwrap_or_default();
        let (cause, remedy) = match end.state {
            State::Limited => {
                ("met its usage limit", "hand the work to another agent, or tell it to go on after the reset")
            }
            State::Failed => ("met an error", "tell it to go on, with another id"),
            _ => ("was interrupted", "look at its tab: a person may have taken over"),
        };
        let message = format!("{} took the message and {cause}{detail}; the message stays in its history", self.name);
        Error::new(ErrorKind::Refused, message).with_hint(remedy)
    }

    pub(super) fn hidden(&self, text: &str) -> String {
        redactor(self.site, self.member().map(|member| &member.process)).text(text)
    }

    pub(super) fn answered(&self, reply: String) -> Told {
        Told { reply: Some(reply), state: None, ..self.told(Some(Delivery::Answered), false, None) }
    }

    pub(super) fn failed(&self, delivery: Option<Delivery>, may_still_run: bool, error: Error) -> Told {
        let error = error.map_text(|text| self.hidden(text));
        self.told(delivery, may_still_run, Some(Setback { error, is_blocked: false }))
    }

    pub(super) fn told(&self, delivery: Option<Delivery>, may_still_run: bool, setback: Option<Setback>) -> Told {
        let (id, agent) = (self.id.clone(), self.name.clone());
        Told { id, agent, delivery, reply: None, state: self.state, may_still_run, setback }
    }
}
