//! Following a message through the agent's own records, until it has got as far as was asked or cannot.

use std::time::Instant;

use handover_agents::live::{Channel, State};
use handover_sys::{Error, ErrorKind, Held, Poll};

use super::call::Call;
use super::progress::{End, Progress};
use super::record::{Record, Stage};
use super::{Delivery, Recipient, Setback, Told};

/// A message that has gone out, or may have.
pub(super) struct Sent {
    pub(super) record: Record,
    pub(super) channel: Box<dyn Channel>,
    /// Keeps the next message back until the agent's records show this one.
    pub(super) turn: Option<Held>,
}

/// Why a call stops waiting for a message that has not met its end.
enum Stop {
    /// It has got as far as was asked.
    Content,
    Blocked(Error),
    /// The message is to be withdrawn if it still waits.
    GivenUp(Error),
}

impl<R: Recipient + Send> Call<'_, R> {
    pub(super) async fn follow(&mut self, mut sent: Sent) -> Told {
        if let Some(told) = self.recorded_outcome(&sent.record) {
            return told;
        }
        // The pauses start short again, however long the message waited to be sent.
        self.deadline = Poll::within(self.deadline.remaining());
        let (mut progress, mut may_withdraw) = (Progress::new(sent.channel.habits()), true);
        loop {
            // First, so that the fate of a message to an agent that has ended is its last.
            let looks = progress.delivery.is_some() || !sent.record.address.process.is_running();
            let state = if looks { Some(self.observe().await) } else { None };
            progress.has_exited = state == Some(State::Exited);
            let asked = Instant::now();
            if let Some(end) = progress.note(sent.channel.fate(sent.record.message()).await, asked) {
                return self.ended(end, sent, &progress);
            }
            sent.turn.take_if(|_| progress.delivery.is_some());
            let error = match self.reason_to_stop(&sent.record, &progress, state).await {
                None => continue,
                Some(Stop::Content) => return self.told(progress.delivery, true, None),
                Some(Stop::Blocked(error)) => {
                    return self.told(progress.delivery, true, Some(Setback { error, is_blocked: true }));
                }
                Some(Stop::GivenUp(error)) => error,
            };
            if !progress.is_waiting() || !std::mem::take(&mut may_withdraw) {
                return self.failed(progress.delivery, progress.may_still_run(), ending(error, progress.prospect()));
            }
            // If this fails, it may have been taken this moment, so it is looked at once more.
            if sent.channel.withdraw(sent.record.message()).await == Ok(true) {
                sent.record.advance(self.site, Stage::Withdrawn);
                return self.failed(None, false, ending(error, "the message was withdrawn, and never runs"));
            }
        }
    }

    fn recorded_outcome(&self, record: &Record) -> Option<Told> {
        match &record.stage {
            Stage::Answered { reply } => Some(self.answered(reply.clone())),
            Stage::Withdrawn => {
                let error = Error::new(ErrorKind::Refused, "the message with that id was withdrawn, and never runs");
                Some(self.failed(None, false, error.with_hint("send it again with another id")))
            }
            Stage::Sending { .. } | Stage::Sent => None,
        }
    }

    fn ended(&self, end: End, mut sent: Sent, progress: &Progress) -> Told {
        match end {
            End::Answered(reply) => {
                let reply = self.hidden(&reply);
                sent.record.advance(self.site, Stage::Answered { reply: reply.clone() });
                self.answered(reply)
            }
            End::Unanswered(_) if !self.message.wait => self.told(Some(Delivery::Taken), false, None),
            End::Unanswered(end) => self.failed(Some(Delivery::Taken), false, self.unanswered(&end)),
            End::Dropped(error) => self.failed(None, false, error),
            End::NoTrace => self.failed(None, false, sent.channel.why_no_trace()),
            End::Unreadable(error) => self.failed(progress.delivery, progress.may_still_run(), error),
        }
    }

    /// `None` after a pause, if the call goes on.
    async fn reason_to_stop(&mut self, record: &Record, progress: &Progress, state: Option<State>) -> Option<Stop> {
        if let Some(error) = self.departure(record, progress) {
            return Some(Stop::GivenUp(error));
        }
        let is_hindered = progress.hindrance.is_some();
        if !self.message.wait && progress.delivery.is_some() && !is_hindered {
            // For the caller to know that the message waits behind a dialog.
            self.observe().await;
            return Some(Stop::Content);
        }
        if progress.is_suspended {
            let error = Error::new(ErrorKind::Refused, format!("{} waits for its usage limit to end", self.name));
            return Some(Stop::GivenUp(
                error.with_hint("it goes on by itself after the reset, unless Esc ends its turn"),
            ));
        }
        let is_blocked = is_hindered || state == Some(State::Waiting);
        let has_waited = self.has_waited_on_a_person(is_blocked) || !self.message.wait && is_hindered;
        if !has_waited && self.deadline.again().await {
            return None;
        }
        let (name, again) = (&self.name, format!("the same call with the id {:?} goes on waiting", self.id));
        let blocked = |why: &str, remedy: &str| {
            let error = Error::new(ErrorKind::Refused, format!("{name} has the message, but {why}"));
            Stop::Blocked(error.with_hint(format!("{remedy}; {again}")))
        };
        Some(match &progress.hindrance {
            Some((why, remedy)) => blocked(why, remedy),
            None if is_blocked => blocked(&self.need(), "answer it in its tab"),
            None => {
                let what = if progress.delivery.is_some() { "has not answered" } else { "does not show the message" };
                let error = Error::new(ErrorKind::Timeout, format!("{name} {what} after {:?}", self.message.timeout));
                Stop::GivenUp(error.with_hint(format!("unless it was withdrawn, {again}")))
            }
        })
    }

    /// The error for an agent that has exited, or has left a waiting message behind in another session.
    fn departure(&self, record: &Record, progress: &Progress) -> Option<Error> {
        let gone = |what, hint| Some(Error::new(ErrorKind::Gone, format!("{} {what}", self.name)).with_hint(hint));
        if progress.has_exited {
            return gone("has exited", "`agents` lists those that run");
        }
        let (then, now) = (&record.address.session, self.member()?.seen.session_id.as_ref()?);
        if then.is_empty() || then == now || progress.delivery != Some(Delivery::Queued) {
            return None;
        }
        gone("has left the session that the message was sent to", "look at its tab, and send it again with another id")
    }
}

/// `error`, with what became of the message.
fn ending(error: Error, outcome: &str) -> Error {
    let whole = Error::new(error.kind(), format!("{}; {outcome}", error.message()));
    error.hint().into_iter().fold(whole, Error::with_hint)
}
