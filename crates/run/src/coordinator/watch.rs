//! Watching one receiver until it answers, ends or waits on a person.

use std::time::Duration;

use handover_agents::launch::{ScreenState, Target};
use handover_display_core::{Health, Input, Poll, ReadOptions, Result, Tab};
use tokio::time::Instant;

use super::Coordinator;
use crate::directory::Logged;
use crate::receiver::ReceiverRecord;
use crate::record::RunState;
use crate::{TargetReport, TargetState, prompt};

use super::target::Launched;

/// The tab's own record is read ten times as often as its screen, within these bounds. That costs no call to the host.
const LOCAL_CHECKS: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));
/// The shortest and the longest pause between two reads of a screen.
const SCREEN_CHECKS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(20));
/// Codex draws its input box for a moment before its trust dialog, so one idle screen is not enough.
const STEADY_IDLE: Duration = Duration::from_secs(1);
/// A host that cannot be reached for this long fails its targets.
const HOST_PATIENCE: Duration = Duration::from_secs(10);

impl Coordinator<'_> {
    /// Keeps the board true to the receiver until it ends. With `--no-wait`, only until its paste.
    pub(super) async fn watch(&self, target: &Target, state: &RunState, launched: Launched) {
        let mut watch = Watch { coordinator: self, target, state, launched, waiting: None, after_paste: None };
        let (started, mut unreachable) = (Instant::now(), None);
        while !self.options.no_wait || watch.launched.must_paste {
            let pause = if watch.launched.must_paste { SCREEN_CHECKS.0 } else { self.screen_pause(started.elapsed()) };
            watch.pause(pause).await;
            match watch.look().await {
                Ok(true) => unreachable = None,
                Ok(false) => return,
                Err(error) if unreachable.get_or_insert_with(|| Poll::within(HOST_PATIENCE)).remaining().is_zero() => {
                    return self.update(target.name(), |report| report.fail(&error));
                }
                Err(_) => tokio::time::sleep(SCREEN_CHECKS.0).await,
            }
        }
    }

    /// A screen only tells whether a receiver is blocked, so the pause follows that timeout. It grows with
    /// the wait, because most dialogs come at the start.
    fn screen_pause(&self, waited: Duration) -> Duration {
        let timeout = self.options.blocked_timeout;
        waited.clamp(timeout / 10, timeout).clamp(SCREEN_CHECKS.0, SCREEN_CHECKS.1)
    }
}

/// Why a receiver may be waiting on a person.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    StartUpFile,
    Dialog,
    Idle,
    NeverIdle,
    Unsubmitted,
}

impl Waiting {
    fn reason(self) -> &'static str {
        match self {
            Self::StartUpFile => "its shell has not reached the program; a start-up file may be asking a question",
            Self::Dialog => "it shows a dialog, which is left for a person to answer",
            Self::Idle => "it is idle and has not answered; once it can work, pass --resend to paste the prompt again",
            Self::NeverIdle => "its screen does not show the profile's idle text, so nothing was pasted",
            Self::Unsubmitted => {
                "it has stood still since the paste; if the prompt is still in its input box, press Enter there"
            }
        }
    }
}

struct Watch<'a> {
    coordinator: &'a Coordinator<'a>,
    target: &'a Target,
    state: &'a RunState,
    launched: Launched,
    waiting: Option<(Waiting, Instant)>,
    /// The latest screen, from the paste until the agent is seen to work.
    after_paste: Option<String>,
}

impl Watch<'_> {
    /// Waits for `pause`, or less if the receiver seems to have ended or is about to count as blocked.
    async fn pause(&self, pause: Duration) {
        let until_blocked =
            self.waiting.map(|(_, since)| self.coordinator.options.blocked_timeout.saturating_sub(since.elapsed()));
        let pause = until_blocked.filter(|left| !left.is_zero()).map_or(pause, |left| left.min(pause));
        let Some(tab) = &self.launched.receiver.tab else {
            return tokio::time::sleep(pause.min(SCREEN_CHECKS.0)).await;
        };
        let ended = async {
            loop {
                tokio::time::sleep((pause / 10).clamp(LOCAL_CHECKS.0, LOCAL_CHECKS.1)).await;
                if tab.seems_ended() {
                    break;
                }
            }
        };
        tokio::select! {
            () = tokio::time::sleep(pause) => {}
            () = ended => {}
            () = tab.changed() => {}
        }
    }

    /// Looks once, and tells whether there is anything left to watch.
    async fn look(&mut self) -> Result<bool> {
        let (coordinator, name) = (self.coordinator, self.target.name());
        let receiver = &self.launched.receiver;
        let screen = match receiver.tab.as_ref().filter(|tab| !tab.seems_ended()) {
            Some(tab) => tab.read(&ReadOptions::default()).await.ok().map(|screen| screen.text),
            None => None,
        };
        // A tab of ours that can be read and has reached its program needs no second call to the host.
        let is_plainly_running = screen.is_some() && receiver.tab.as_ref().is_some_and(Tab::has_reached_program);
        let health = if is_plainly_running { Health::Running } else { receiver.health().await? };
        if coordinator.run.has_answered(name) {
            (self.waiting, self.launched.must_paste) = (None, false);
            return Ok(!health.has_ended());
        }
        if health.has_ended() {
            let mut ended = TargetReport::running(receiver);
            ended.end(receiver, health).await;
            coordinator.update(name, |report| *report = ended);
            return Ok(false);
        }

        let shown = screen.as_deref().map(|screen| coordinator.handover.config.screen_state(self.target, screen));
        let stands_still = self.stands_still_after_paste(screen.as_deref(), shown);
        let waiting = match shown {
            _ if health == Health::Starting => Some(Waiting::StartUpFile),
            Some(ScreenState::Dialog) => Some(Waiting::Dialog),
            Some(ScreenState::Idle) => Some(Waiting::Idle),
            Some(ScreenState::Unknown) if self.launched.must_paste => Some(Waiting::NeverIdle),
            Some(ScreenState::Unknown) if stands_still => Some(Waiting::Unsubmitted),
            _ => None,
        };
        self.waiting =
            waiting.map(|now| self.waiting.filter(|(before, _)| *before == now).unwrap_or((now, Instant::now())));
        match self.waiting {
            Some((Waiting::Idle, since)) if self.launched.must_paste && since.elapsed() >= STEADY_IDLE => {
                self.paste().await?
            }
            Some((Waiting::Idle, _)) if self.launched.must_paste => {}
            Some((why, since)) if since.elapsed() >= coordinator.options.blocked_timeout => {
                coordinator.update(name, |report| report.set(TargetState::Blocked, why.reason(), screen));
            }
            _ if coordinator.snapshot_of(name) == Some(TargetState::Blocked) => {
                coordinator.update(name, |report| *report = TargetReport::running(&self.launched.receiver));
            }
            _ => {}
        }
        Ok(true)
    }

    /// omp shows its input box before it takes Enter, and then keeps the paste as a draft. A second Enter
    /// could land on a dialog, so it is left to a person.
    fn stands_still_after_paste(&mut self, screen: Option<&str>, shown: Option<ScreenState>) -> bool {
        self.after_paste.take_if(|_| shown == Some(ScreenState::Busy));
        let (Some(earlier), Some(screen)) = (&mut self.after_paste, screen) else { return false };
        std::mem::replace(earlier, screen.to_owned()) == screen
    }

    /// The only paste. It is recorded first, so that no kill can lead to a second one.
    async fn paste(&mut self) -> Result<()> {
        let (Coordinator { run, handover, .. }, name) = (self.coordinator, self.target.name());
        let receiver = &self.launched.receiver;
        let input = Input::line(prompt::prompt(run, name, &handover.helper))?;
        self.state.save_receiver(name, &ReceiverRecord::new(receiver.place.clone(), receiver.command.as_deref()))?;
        (self.waiting, self.launched.must_paste) = (None, false);
        if let Some(tab) = &receiver.tab {
            if let Err(error) = tab.send(&input).await {
                self.coordinator.update(name, |report| report.fail(&error));
                return Ok(());
            }
            run.log(Logged::PromptPasted { target: name });
            self.after_paste = Some(String::new());
        }
        Ok(())
    }
}
