//! Following a message through the agent's own records, until it has got as far as was asked or cannot.

use std::time::{Duration, Instant};

use handover_agents::live::{Activity, Channel, Fate, State};
use handover_sys::{Error, ErrorKind, Held, Poll};

use super::record::{Record, Stage};
use super::{Delivery, Message, Recipient, Setback, Told};
use crate::member::redactor;
use crate::site::Site;

/// How long records that cannot be read may take to mend, as when they are caught in the middle of a write.
const READ_PATIENCE: Duration = Duration::from_secs(10);

/// Whether asking a channel again may help.
pub(super) fn may_pass(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Unavailable)
}

/// One call of `tell`.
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

/// Why a call stops waiting.
enum Stop {
    Blocked(Error),
    /// The message is to be withdrawn if it still waits.
    GivenUp(Error),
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

    fn has_waited_on_a_person(&mut self, is_blocked: bool) -> bool {
        self.blocked_since = is_blocked.then(|| self.blocked_since.unwrap_or_else(Instant::now));
        self.blocked_since.is_some_and(|since| since.elapsed() >= self.message.blocked_timeout)
    }

    fn need(&self) -> String {
        let detail = self.recipient.as_ref().and_then(|recipient| recipient.member().seen.detail.as_ref());
        detail.map_or_else(|| "it waits on a person".to_owned(), |detail| format!("it waits on a person ({detail})"))
    }

    /// `turn` is given up once the records show the message.
    pub(super) async fn follow(
        &mut self,
        mut record: Record,
        mut channel: Box<dyn Channel>,
        mut turn: Option<Held>,
    ) -> Told {
        match record.stage.clone() {
            Stage::Answered { reply } => return self.answered(reply),
            Stage::Withdrawn => {
                let error = Error::new(ErrorKind::Refused, "the message with that id was withdrawn, and never runs");
                return self.failed(None, false, error.with_hint("send it again with another id"));
            }
            Stage::Sending { .. } | Stage::Sent => {}
        }
        // The pauses start short again, however long the message waited to be sent.
        self.deadline = Poll::within(self.deadline.remaining());
        let (mut delivery, mut absent_since, mut unreadable_since) = (None, None, None);
        let mut has_tried_to_withdraw = false;
        loop {
            // First, so that the fate of a message to an agent that has ended is its last.
            let state = if delivery.is_some() || !record.address.process.is_running() {
                Some(self.observe().await)
            } else {
                None
            };
            let (has_exited, asked) = (state == Some(State::Exited), Instant::now());
            let fate = channel.fate(record.message()).await;
            absent_since = (fate == Ok(Fate::NoTrace)).then(|| absent_since.unwrap_or(asked));
            unreadable_since = fate.is_err().then(|| unreadable_since.unwrap_or(asked));
            let mut on_a_person = None;
            match fate {
                Ok(Fate::Answered(reply)) => {
                    let reply = self.hidden(&reply);
                    record.stage = Stage::Answered { reply: reply.clone() };
                    // Without it, a later call reads the agent's records again.
                    let _ = record.save(self.site);
                    return self.answered(reply);
                }
                Ok(Fate::Unanswered(_)) if !self.message.wait => return self.told(Some(Delivery::Taken), false, None),
                Ok(Fate::Unanswered(end)) => return self.failed(Some(Delivery::Taken), false, self.unanswered(&end)),
                Ok(Fate::Dropped(error)) => return self.failed(None, false, error),
                Ok(Fate::NoTrace) if absent_since.is_some_and(|since| asked - since >= channel.habits().trace_time) => {
                    return self.failed(None, false, channel.why_no_trace());
                }
                Ok(Fate::NoTrace) => {}
                Ok(Fate::Queued) => delivery = Some(Delivery::Queued),
                Ok(Fate::Taken) => delivery = Some(Delivery::Taken),
                Ok(Fate::Parked(remedy)) => {
                    (delivery, on_a_person) = (Some(Delivery::Queued), Some(("its queue is parked", remedy)))
                }
                Ok(Fate::Held(remedy)) => {
                    (delivery, on_a_person) = (Some(Delivery::Held), Some(("it asks its user first", remedy)))
                }
                Err(error)
                    if may_pass(&error)
                        && !has_exited
                        && unreadable_since.is_some_and(|it| it.elapsed() < READ_PATIENCE) => {}
                Err(error) => return self.failed(delivery, !has_exited || channel.habits().keeps_queue, error),
            }
            turn.take_if(|_| delivery.is_some());
            let is_waiting = matches!(delivery, None | Some(Delivery::Queued | Delivery::Held));
            let stop = match self.reason_to_stop(&record, delivery, state, on_a_person).await {
                Ok(None) => continue,
                Ok(Some(stop)) => stop,
                Err(told) => return told,
            };
            let error = match stop {
                Stop::Blocked(error) => return self.told(delivery, true, Some(Setback { error, is_blocked: true })),
                Stop::GivenUp(error) => error,
            };
            if is_waiting && !std::mem::replace(&mut has_tried_to_withdraw, true) {
                if channel.withdraw(record.message()).await == Ok(true) {
                    record.stage = Stage::Withdrawn;
                    // Without it, a later call finds no trace of the message, and sends nothing either.
                    let _ = record.save(self.site);
                    return self.failed(None, false, ending(error, "the message was withdrawn, and never runs"));
                }
                // It may have been taken this moment.
                continue;
            }
            let may_run = !has_exited || is_waiting && channel.habits().keeps_queue;
            return self.failed(
                delivery,
                may_run,
                match (may_run, is_waiting) {
                    (true, true) if has_exited => {
                        ending(error, "the message may still run, when its session is resumed")
                    }
                    (true, true) => ending(error, "the message may still run"),
                    (true, false) => ending(error, "it is still at work on the message"),
                    (false, true) => ending(error, "the message never runs"),
                    (false, false) => ending(error, "it had taken the message, and did not answer"),
                },
            );
        }
    }

    /// `None` after a pause, if the call goes on. The error is the outcome of a call that has got what it asked for.
    async fn reason_to_stop(
        &mut self,
        record: &Record,
        delivery: Option<Delivery>,
        state: Option<State>,
        on_a_person: Option<(&str, String)>,
    ) -> Result<Option<Stop>, Told> {
        let (name, again) = (self.name.clone(), format!("the same call with the id {:?} goes on waiting", self.id));
        if state == Some(State::Exited) {
            let error = Error::new(ErrorKind::Gone, format!("{name} has exited"));
            return Ok(Some(Stop::GivenUp(error.with_hint("`agents` lists those that run"))));
        }
        let session = self.recipient.as_ref().and_then(|recipient| recipient.member().seen.session_id.as_ref());
        let has_moved = !record.address.session.is_empty() && session.is_some_and(|now| *now != record.address.session);
        if has_moved && delivery == Some(Delivery::Queued) {
            let error =
                Error::new(ErrorKind::Gone, format!("{name} has left the session that the message was sent to"));
            return Ok(Some(Stop::GivenUp(
                error.with_hint("look at its tab, and send the message again with another id"),
            )));
        }
        if !self.message.wait && delivery.is_some() && on_a_person.is_none() {
            // For the caller to know that the message waits behind a dialog.
            self.observe().await;
            return Err(self.told(delivery, true, None));
        }
        let is_blocked = on_a_person.is_some() || state == Some(State::Waiting);
        let has_waited = self.has_waited_on_a_person(is_blocked) || !self.message.wait && on_a_person.is_some();
        if !has_waited && self.deadline.again().await {
            return Ok(None);
        }
        let blocked = |why: &str, remedy: &str| {
            let error = Error::new(ErrorKind::Refused, format!("{name} has the message, but {why}"));
            Stop::Blocked(error.with_hint(format!("{remedy}; {again}")))
        };
        Ok(Some(match on_a_person {
            Some((why, remedy)) => blocked(why, &remedy),
            None if is_blocked => blocked(&self.need(), "answer it in its tab"),
            None => {
                let what = if delivery.is_some() { "has not answered" } else { "does not show the message" };
                let error = Error::new(ErrorKind::Timeout, format!("{name} {what} after {:?}", self.message.timeout));
                Stop::GivenUp(error.with_hint(format!("unless it was withdrawn, {again}")))
            }
        }))
    }

    fn unanswered(&self, end: &Activity) -> Error {
        let member = self.recipient.as_ref().map(|recipient| recipient.member());
        let detail = end
            .detail
            .as_ref()
            .map(|it| member.map_or_else(|| self.hidden(it), |member| member.one_line(self.site, it)));
        let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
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

    fn hidden(&self, text: &str) -> String {
        redactor(self.site, self.recipient.as_ref().map(|recipient| &recipient.member().process)).text(text)
    }

    fn answered(&self, reply: String) -> Told {
        Told { reply: Some(reply), state: None, ..self.told(Some(Delivery::Answered), false, None) }
    }

    fn failed(&self, delivery: Option<Delivery>, may_still_run: bool, error: Error) -> Told {
        let error = error.map_text(|text| self.hidden(text));
        self.told(delivery, may_still_run, Some(Setback { error, is_blocked: false }))
    }

    fn told(&self, delivery: Option<Delivery>, may_still_run: bool, setback: Option<Setback>) -> Told {
        let (id, agent) = (self.id.clone(), self.name.clone());
        Told { id, agent, delivery, reply: None, state: self.state, may_still_run, setback }
    }
}

/// `error`, with what became of the message.
fn ending(error: Error, outcome: &str) -> Error {
    let whole = Error::new(error.kind(), format!("{}; {outcome}", error.message()));
    error.hint().into_iter().fold(whole, Error::with_hint)
}
