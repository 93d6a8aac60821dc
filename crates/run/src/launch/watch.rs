//! Watching one receiver until it answers, ends or waits on a person.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Poll, Result};
use handover_sys::process::Life;
use tokio::time::Instant;

use super::delivery::Delivery;
use super::driving::Driving;
use super::target::Launched;
use crate::observer::{Depth, Observation, Presence, Receiver, Trail, Waiting, digest_of};
use crate::{TargetState, attention};

/// A receiver's process is looked at ten times as often as its screen, within these bounds. No host is asked.
const LOCAL_CHECKS: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));
/// The shortest and the longest pause between two reads of a screen.
const SCREEN_CHECKS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(20));
/// A host that cannot be reached for this long fails the targets whose processes cannot be seen either.
const HOST_PATIENCE: Duration = Duration::from_secs(10);

/// Keeps the board true to the receiver until it ends. With `--no-wait`, only until its prompt is on its way.
pub(super) async fn watch(driving: &Driving<'_>, target: &Target, launched: Launched) {
    let Launched { receiver, is_owed_a_prompt } = launched;
    let delivery = Delivery::new(driving, target, is_owed_a_prompt);
    let mut watch =
        Watch { driving, target, receiver, trail: Trail::default(), delivery, waiting: None, silence: None };
    let (started, mut must_pause) = (Instant::now(), !is_owed_a_prompt);
    while !driving.options.no_wait || watch.delivery.is_open() {
        let is_urgent = watch.delivery.is_urgent() || watch.silence.is_some();
        let usual = screen_pause(driving.options.blocked_timeout, started.elapsed());
        if std::mem::replace(&mut must_pause, true) {
            watch.pause(if is_urgent { SCREEN_CHECKS.0 } else { usual }).await;
        }
        match watch.look().await {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => return driving.board.fail(target.name(), &error),
        }
    }
}

/// A screen only tells whether a receiver is blocked, so the pause follows that timeout. It grows with
/// the wait, because most dialogs come at the start.
fn screen_pause(timeout: Duration, waited: Duration) -> Duration {
    waited.clamp(timeout / 10, timeout).clamp(SCREEN_CHECKS.0, SCREEN_CHECKS.1)
}

struct Watch<'a> {
    driving: &'a Driving<'a>,
    target: &'a Target,
    receiver: Option<Receiver>,
    trail: Trail,
    delivery: Delivery<'a>,
    waiting: Option<(Waiting, Instant)>,
    /// Runs while neither its host nor its process answers.
    silence: Option<Poll>,
}

impl Watch<'_> {
    /// Waits for `pause`, or less if the receiver seems to have ended, is about to count as blocked, or has news in its
    /// records.
    async fn pause(&mut self, pause: Duration) {
        let until_blocked =
            self.waiting.map(|(_, since)| self.driving.options.blocked_timeout.saturating_sub(since.elapsed()));
        let pause = until_blocked.filter(|left| !left.is_zero()).map_or(pause, |left| left.min(pause));
        let Some((receiver, tab)) = self.receiver.as_ref().and_then(|it| Some((it, it.shown_in()?))) else {
            return tokio::time::sleep(pause.min(SCREEN_CHECKS.0)).await;
        };
        let ended = async {
            loop {
                tokio::time::sleep((pause / 10).clamp(LOCAL_CHECKS.0, LOCAL_CHECKS.1)).await;
                let agent = receiver.saved.agent.as_ref().map(|agent| agent.life());
                if agent.or_else(|| receiver.program_life()) == Some(Life::Ended) {
                    break;
                }
            }
        };
        let over = async {
            tokio::select! {
                () = tokio::time::sleep(pause) => {}
                () = ended => {}
                () = tab.changed() => {}
            }
        };
        tokio::pin!(over);
        // A reading is never cut off, as the next one goes on from it.
        while tokio::time::timeout(self.trail.pause(), &mut over).await.is_err()
            && !self.trail.has_changed(self.driving.site, receiver).await
        {}
    }

    /// Looks once, and tells whether there is anything left to watch.
    async fn look(&mut self) -> Result<bool> {
        let (driving, name) = (self.driving, self.target.name());
        let seen = driving.observer().follow(self.target, self.receiver.as_ref(), Depth::Screen, &mut self.trail).await;
        if seen.has_answered() {
            self.waiting = None;
            self.delivery.call_off();
            return Ok(!seen.standing.is_vacant());
        }
        let is_silent = seen.standing.presence == Presence::Unknown && seen.host_is_silent();
        self.silence = is_silent.then(|| self.silence.unwrap_or_else(|| Poll::within(HOST_PATIENCE)));
        if self.silence.is_some_and(|silence| !silence.remaining().is_zero()) {
            return Ok(true);
        }
        self.note_stillness(&seen)?;
        if let Some(receiver) = self.receiver.as_mut().filter(|_| !seen.standing.is_vacant())
            && self.delivery.advance(receiver, &mut self.trail, &seen).await?
        {
            self.waiting = None;
            return Ok(true);
        }
        let now = seen.standing.waiting;
        self.waiting =
            now.map(|now| self.waiting.filter(|(before, _)| *before == now).unwrap_or((now, Instant::now())));
        let has_waited = seen.is_at_its_limit()
            || self.waiting.is_some_and(|(_, since)| since.elapsed() >= driving.options.blocked_timeout);
        // Before the board hears of it, which may end the launch.
        self.notify_once(&seen, has_waited).await;
        let mut now = seen.report(has_waited, &driving.board.redactor).await;
        let has_failed = now.state.has_failed();
        driving.board.update(name, |report| {
            // The markers say how far a live receiver has got.
            if now.state == TargetState::Running && report.state != TargetState::Blocked {
                now.state = report.state;
            }
            *report = now;
        });
        Ok(!has_failed)
    }

    /// Tells the user that the receiver waits on them. A dialog is told at once, so that it can be answered before the
    /// launch gives up. Any other wait may still pass by itself.
    async fn notify_once(&mut self, seen: &Observation, has_waited: bool) {
        let (driving, name) = (self.driving, self.target.name());
        let Some(Receiver { saved, tab: Some(Ok(tab)) }) = &mut self.receiver else { return };
        let why = seen.why_waiting().filter(|_| has_waited || seen.standing.waiting.is_some_and(Waiting::is_plain));
        let has_gone_on = seen.screen.is_some() && seen.standing.waiting.is_none();
        let is_notified = why.is_some() || (saved.is_notified && !has_gone_on);
        if std::mem::replace(&mut saved.is_notified, is_notified) == is_notified {
            return;
        }
        // Without the record, a later launch only tells the user again.
        let _ = driving.state.save_receiver(name, saved);
        if let Some(why) = why {
            attention::notify(tab, &format!("{name} is waiting for you: {why}"), &driving.board.redactor).await;
        }
    }

    /// omp shows its input box before it takes Enter, and then keeps the paste as a draft. A second Enter could land
    /// on a dialog, so it is left to a person. The screen is recorded, so that any later look can tell the same.
    fn note_stillness(&mut self, seen: &Observation) -> Result<()> {
        let Some(saved) = self.receiver.as_mut().map(|receiver| &mut receiver.saved) else { return Ok(()) };
        let (Some(_), Some(screen)) = (&saved.still_screen, &seen.screen) else { return Ok(()) };
        let now = (!seen.is_busy()).then(|| digest_of(screen));
        if saved.still_screen != now {
            saved.still_screen = now;
            self.driving.state.save_receiver(self.target.name(), saved)?;
        }
        Ok(())
    }
}
