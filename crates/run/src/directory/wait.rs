//! Waiting on a run's files.

use std::path::PathBuf;
use std::time::Duration;

use handover_brief::MAX_BYTES;
use handover_display_core::{Context, Error, ErrorKind, Poll, Result};

use super::{Answer, Handshake, Logged, Marked, Run, Validation, Watcher};
use crate::files::{self, failed};

/// The safety net for waits whose caller sets none.
const INTERVAL: Duration = Duration::from_secs(1);

impl Run {
    /// Validates, after confirming if every ACK is there.
    pub(crate) async fn advance(&self, context: &Context) -> Result<Validation> {
        let validation = self.validate();
        let awaits_confirmation =
            validation.source_confirmation_required && !validation.source_confirmed && !validation.aborted;
        if awaits_confirmation
            && validation.targets.values().all(|target| target.ack)
            && self.confirm(context, None, None).await?.is_ok()
        {
            return Ok(self.validate());
        }
        Ok(validation)
    }

    /// Waits until the run is complete or aborted, or `timeout` has passed, confirming on the way.
    pub async fn wait(&self, context: &Context, timeout: Duration, interval: Duration) -> Result<Validation> {
        self.log(Logged::WaitStarted { timeout: timeout.as_secs(), interval: interval.as_secs_f64() });
        let validation = self.watch(context, timeout, interval, |validation| validation.complete).await?;
        if validation.complete {
            self.log_completion().await?;
        } else if !validation.aborted {
            self.log(Logged::WaitTimeout { errors: &validation.errors });
        }
        Ok(validation)
    }

    /// Waits for the answer that a target leaves, and returns its path and text.
    pub async fn wait_for_result(
        &self,
        context: &Context,
        target: &str,
        timeout: Duration,
        interval: Duration,
    ) -> Result<(PathBuf, String)> {
        let path = self.result_path(self.target_named(target)?);
        let is_there = || path.symlink_metadata().is_ok_and(|file| file.len() > 0);
        self.watch(context, timeout, interval, |_| is_there()).await?;
        if !is_there() {
            self.refuse_if_aborted()?;
            return Err(Error::new(
                ErrorKind::Timeout,
                format!("nothing was written to {} within {timeout:?}", path.display()),
            )
            .with_hint("`status` shows what the target is doing; run this again to wait longer")
            .retryable());
        }
        let (text, _) = files::read_regular(&path, MAX_BYTES).map_err(failed("read", &path))?;
        Ok((path, text))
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
        if let Err(fault) = self.read_ack(target) {
            return Err(
                Error::new(ErrorKind::Refused, format!("{target}: ack.json {fault}")).with_hint("run `ack` first")
            );
        }
        let (watcher, poll, mut on_waiting) = (Watcher::new(&self.dir), Poll::within(timeout), Some(on_waiting));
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

    /// Whether a `wait` or a coordinator has seen the run to its end.
    pub(crate) fn was_seen_complete(&self) -> bool {
        files::read_regular(&self.dir.join("state.jsonl"), MAX_BYTES)
            .is_ok_and(|(log, _)| log.contains("\"wait_complete\""))
    }

    async fn watch(
        &self,
        context: &Context,
        timeout: Duration,
        interval: Duration,
        is_done: impl Fn(&Validation) -> bool,
    ) -> Result<Validation> {
        let (poll, mut watcher) = (Poll::within(timeout), None);
        loop {
            let validation = self.reloaded()?.advance(context).await?;
            if is_done(&validation) || validation.aborted || poll.remaining().is_zero() {
                return Ok(validation);
            }
            match &watcher {
                // Only made when there is something to wait for, and followed by another look.
                None => watcher = Some(Watcher::new(&self.dir)),
                Some(watcher) => watcher.changed(interval.min(poll.remaining())).await,
            }
        }
    }
}
