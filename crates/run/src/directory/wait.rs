//! Waiting on a run's files.

use std::time::Duration;

use handover_display_core::{Context, Error, ErrorKind, Poll, Result};

use super::{Answer, Handshake, Logged, Marked, Run, Validation, Watcher};

/// The safety net for waits whose caller sets none.
const INTERVAL: Duration = Duration::from_secs(1);

impl Run {
    /// Validates, after confirming if every ACK is there.
    pub(crate) async fn advance(&self, context: &Context) -> Result<Validation> {
        let validation = self.validate();
        let awaits_confirmation =
            validation.source_confirmation_required && !validation.source_confirmed && !validation.aborted;
        let is_due = awaits_confirmation && validation.targets.values().all(|target| target.ack);
        Ok(if is_due && self.confirm(context, None, None).await?.is_ok() { self.validate() } else { validation })
    }

    /// Like [`ready`](Self::ready), but first waits for the source's confirmation.
    /// `on_waiting` is called once if there is anything to wait for.
    pub async fn ready_when_confirmed(
        &self,
        context: &Context,
        answer: &Answer,
        timeout: Duration,
        on_waiting: impl FnOnce(),
    ) -> Result<Marked> {
        if self.offer.handshake == Handshake::Fast {
            return self.ready(context, answer).await;
        }
        let (target, _) = self.check_answer(answer, false)?;
        let unacknowledged = |fault| Error::new(ErrorKind::Refused, format!("{target}: ack.json {fault}"));
        self.read_ack(target).map_err(|fault| unacknowledged(fault).with_hint("run `ack` first"))?;
        let (mut watcher, poll, mut on_waiting) = (Watcher::new(&self.dir), Poll::within(timeout), Some(on_waiting));
        loop {
            let run = self.reloaded()?;
            run.check_answer(answer, false)?;
            if run.validate().source_confirmed || poll.remaining().is_zero() {
                match run.ready(context, answer).await {
                    // Another target's new ACK can void the confirmation in between.
                    Err(error) if error.is_retry_safe() && !poll.remaining().is_zero() => {}
                    result => return result,
                }
            } else if let Some(on_waiting) = on_waiting.take() {
                on_waiting();
            }
            watcher.changed(INTERVAL.min(poll.remaining())).await;
        }
    }

    /// Logs that the run is complete, once however many have waited for it.
    pub(crate) async fn log_completion(&self) -> Result<()> {
        let _lock = self.step_lock().await?;
        if !self.was_seen_complete() {
            self.log(Logged::WaitComplete);
        }
        Ok(())
    }
}
