//! Giving a running agent its prompt: through its channel, or else by a paste. Each is recorded before it is done, so
//! that no kill can lead to a second one.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Error, Input, Result};
use handover_roster::{Follower, Message};
use tokio::time::Instant;

use super::driving::Driving;
use super::enrolling::enrol;
use super::reader::reader_of;
use crate::Event;
use crate::directory::{Logged, prompt};
use crate::observer::{Observation, Post, Receiver, Trail};
use crate::state::Posted;

/// Codex draws its input box for a moment before its trust dialog, and an agent is idle for a moment before it takes
/// the prompt among its arguments. So one such look is not enough.
const STEADY: Duration = Duration::from_secs(1);
/// How long an agent may take to show that it has a message.
const SEND_TIMEOUT: Duration = Duration::from_secs(60);
/// An agent's records may be of the turn before for this long after a paste.
const PASTE_TO_RECORD: Duration = Duration::from_secs(2);

/// Since when every look has shown something.
#[derive(Default)]
struct Streak(Option<Instant>);

impl Streak {
    fn note(&mut self, holds: bool) {
        self.0 = holds.then(|| self.0.unwrap_or_else(Instant::now));
    }

    fn is_steady(&self) -> bool {
        self.0.is_some_and(|since| since.elapsed() >= STEADY)
    }
}

/// The prompt that one launch owes one receiver, if it does.
pub(super) struct Delivery<'a> {
    driving: &'a Driving<'a>,
    target: &'a Target,
    is_owed: bool,
    /// A message of ours is held or parked.
    is_stuck: bool,
    /// The channel has provably not taken the prompt.
    must_paste: bool,
    at_rest: Streak,
    empty_box: Streak,
    pasted_at: Option<Instant>,
}

impl<'a> Delivery<'a> {
    pub(super) fn new(driving: &'a Driving<'a>, target: &'a Target, is_owed: bool) -> Self {
        let (at_rest, empty_box) = Default::default();
        Self { driving, target, is_owed, is_stuck: false, must_paste: false, at_rest, empty_box, pasted_at: None }
    }

    /// Whether the prompt is not yet on its way.
    pub(super) fn is_open(&self) -> bool {
        self.is_owed || self.is_stuck
    }

    /// Whether the next look should come soon.
    pub(super) fn is_urgent(&self) -> bool {
        self.is_open() || self.is_just_pasted()
    }

    fn is_just_pasted(&self) -> bool {
        self.pasted_at.is_some_and(|at| at.elapsed() < PASTE_TO_RECORD)
    }

    pub(super) fn call_off(&mut self) {
        (self.is_owed, self.is_stuck) = (false, false);
    }

    /// Does what this look allows. True means that the look is outdated, or is about to be.
    pub(super) async fn advance(
        &mut self,
        receiver: &mut Receiver,
        trail: &mut Trail,
        seen: &Observation,
    ) -> Result<bool> {
        let (standing, post, name) = (seen.standing, seen.recorded.post, self.target.name());
        self.at_rest.note(standing.is_at_rest);
        self.empty_box.note(standing.takes_a_paste);
        self.is_stuck = post == Post::Stuck;
        let still_waits = matches!(post, Post::Queued | Post::Stuck | Post::Suspended);
        if (still_waits || post == Post::Taken) && receiver.saved.message_under_way().is_some() {
            return self.note_arrival(receiver).map(|()| true);
        } else if still_waits && std::mem::take(&mut self.is_owed) && !self.is_stuck {
            self.warn(format!("--resend is not used for {name}: the last prompt still waits for its turn"));
        }
        // A parked queue takes a person, where a paste does not.
        if self.is_stuck && standing.takes_a_paste && !self.must_paste {
            return if self.empty_box.is_steady() { self.withdraw(receiver).await } else { Ok(true) };
        }
        match self.is_owed {
            true => self.give(receiver, trail, seen).await,
            false => Ok(self.is_just_pasted() && seen.is_at_its_limit()),
        }
    }

    async fn give(&mut self, receiver: &mut Receiver, trail: &mut Trail, seen: &Observation) -> Result<bool> {
        let (standing, is_under_way) = (seen.standing, receiver.saved.message_under_way().is_some());
        // A message that is held takes a person, and cannot be withdrawn.
        let may_paste = receiver.shown_in().is_some() && !is_under_way;
        let is_better_pasted =
            |agent: &Follower| self.must_paste || may_paste && agent.would_hold(seen.screen.as_deref());
        match trail.recipient().filter(|agent| !is_better_pasted(agent)) {
            // A first prompt waits its turn in the queue. A second would run even if the first is answered meanwhile.
            Some(agent) if receiver.saved.awaits_paste || is_under_way || self.at_rest.is_steady() => {
                self.send(receiver, agent).await
            }
            Some(_) if standing.is_at_rest => Ok(true),
            _ if is_under_way => self.forget_if_unsent(receiver),
            _ if self.empty_box.is_steady() => self.paste(receiver).await.map(|()| true),
            _ => Ok(standing.takes_a_paste),
        }
    }

    async fn send(&mut self, receiver: &mut Receiver, agent: &mut Follower) -> Result<bool> {
        let (Driving { site, run, state, .. }, name) = (self.driving, self.target.name());
        if receiver.saved.message_under_way().is_none() {
            receiver.saved.messages += 1;
            let (offer, pid) = (run.offer.short_id(), agent.last_seen().pid);
            let id = format!("handover:{}:{offer}:{name:.64}:{pid}:{}", state.key(), receiver.saved.messages);
            receiver.saved.message = Some(Posted { id, has_arrived: false });
            self.save(receiver)?;
        }
        let mut message = Message::new(prompt(run, name, &site.voice.helper));
        message.id = receiver.saved.message_under_way().map(str::to_owned);
        (message.timeout, message.blocked_timeout) = (SEND_TIMEOUT, Duration::ZERO);
        let told = match agent.tell(&message).await {
            Ok(told) => told,
            Err(error) if self.forget_if_unsent(receiver)? => return self.give_the_channel_up(receiver, error),
            Err(error) => return Err(error),
        };
        match told.setback {
            setback if told.delivery.is_some() || setback.is_none() => {
                self.is_stuck = setback.is_some();
                self.note_arrival(receiver).map(|()| true)
            }
            // It was not sent, because an earlier message waits on a person. The next look tries again.
            Some(setback) if setback.is_blocked => Ok(false),
            Some(setback) if told.may_still_run => {
                Err(setback.error.with_hint("`launch` goes on, and sends no second one"))
            }
            setback => {
                receiver.saved.message = None;
                self.save(receiver)?;
                setback.map_or(Ok(true), |setback| self.give_the_channel_up(receiver, setback.error))
            }
        }
    }

    fn note_arrival(&mut self, receiver: &mut Receiver) -> Result<()> {
        self.is_owed = false;
        self.driving.run.log(Logged::PromptSent { target: self.target.name() });
        receiver.saved.note_arrival();
        self.save(receiver)
    }

    /// Whether the message that was begun provably never went out.
    fn forget_if_unsent(&self, receiver: &mut Receiver) -> Result<bool> {
        let Some(id) = receiver.saved.message_under_way() else { return Ok(false) };
        if !matches!(self.driving.site.roster().track(id), Ok(None)) {
            return Ok(false);
        }
        receiver.saved.message = None;
        self.save(receiver).map(|()| true)
    }

    fn give_the_channel_up(&mut self, receiver: &Receiver, why: Error) -> Result<bool> {
        if receiver.shown_in().is_none() {
            return Err(why);
        }
        (self.must_paste, self.empty_box) = (true, Streak::default());
        let name = self.target.name();
        self.warn(format!(
            "{name} did not take the prompt as a message, so it is pasted once it is idle: {}",
            why.message()
        ));
        Ok(true)
    }

    /// Takes a stuck message back, so that the prompt can be pasted. It is tried once.
    async fn withdraw(&mut self, receiver: &mut Receiver) -> Result<bool> {
        self.must_paste = true;
        let Some(message) = &receiver.saved.message else { return Ok(false) };
        if self.driving.site.roster().withdraw(&message.id).await != Ok(true) {
            return Ok(false);
        }
        (receiver.saved.message, self.is_owed) = (None, true);
        self.save(receiver).map(|()| true)
    }

    async fn paste(&mut self, receiver: &mut Receiver) -> Result<()> {
        let (Driving { site, run, .. }, name) = (self.driving, self.target.name());
        self.is_owed = false;
        let Some(tab) = receiver.shown_in().cloned() else { return Ok(()) };
        let input = Input::line(prompt(run, name, &site.voice.helper))?;
        // A screen outlasts its program, and the user may have put the agent in the background meanwhile.
        let reader = reader_of(site, &tab, self.target).await?;
        let saved = &mut receiver.saved;
        saved.note_paste(if saved.awaits_paste { reader } else { saved.agent.clone() });
        self.save(receiver)?;
        tab.send(&input).await?;
        run.log(Logged::PromptPasted { target: name });
        self.pasted_at = Some(Instant::now());
        Ok(())
    }

    fn save(&self, receiver: &mut Receiver) -> Result<()> {
        let Driving { site, run, record, state, .. } = self.driving;
        enrol(site, run, record, self.target, None, &mut receiver.saved);
        state.save_receiver(self.target.name(), &receiver.saved)
    }

    fn warn(&self, warning: String) {
        self.driving.site.voice.tell(Event::Warning(self.driving.board.redactor.text(&warning)));
    }
}
