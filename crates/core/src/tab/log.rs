//! Waiting for a tab's log to hold the end of its output.

use super::{EXIT_NOTICE, EXIT_NOTICE_WAIT, Tab};
use crate::launch::Log;
use crate::process::Life;
use crate::{Error, ErrorKind, Health, Poll, ReadOptions, Result};

impl Tab {
    /// Once the program has exited or the tab is gone, waits until its [log](crate::TabSpec::log) holds all that it
    /// printed. For a program that runs, and for a tab with no log, there is nothing to wait for.
    ///
    /// [`wait`](Self::wait) and [`close`](Self::close) do this themselves. Call it after learning of the end in any
    /// other way, and before reading the file. An `Io` error says that the log is incomplete, and why. Closing goes
    /// on all the same, and [`close_and_report`](Self::close_and_report) gives the reason.
    pub async fn flush_log(&self) -> Result<()> {
        let Some(log) = self.log() else { return Ok(()) };
        let (poll, grace) = (Poll::within(self.host.context.call_timeout()), Poll::within(EXIT_NOTICE_WAIT));
        loop {
            // Asked first, since a writer that is seen to have ended has written all that it will.
            let has_stopped = log.writer.life() == Life::Ended;
            let has_exited = self.exit_code().is_some();
            let tail = if has_exited { log.tail()? } else { String::new() };
            if tail.trim_end().ends_with(EXIT_NOTICE) {
                return Ok(());
            }
            if self.host_health().await? == Health::Gone {
                return self.log_closed().await;
            }
            // A job that the program left may print on, and an exit hook may keep the notice from being printed.
            let is_overdue = grace.remaining().is_zero();
            match (has_stopped, tail.contains(EXIT_NOTICE)) {
                (true, false) => return Err(cut(log)),
                (_, true) if has_stopped || is_overdue => return Ok(()),
                _ if !has_exited || (is_overdue && !self.shows_exit_notice().await) => return Ok(()),
                _ if !poll.again().await => return Err(behind(log)),
                _ => {}
            }
        }
    }

    /// Waits for the writer of a closed tab's log to end.
    pub(super) async fn log_closed(&self) -> Result<()> {
        let Some(log) = self.log() else { return Ok(()) };
        let poll = Poll::within(self.host.context.call_timeout());
        while log.writer.is_running() {
            if !poll.again().await {
                return Err(behind(log));
            }
        }
        Ok(())
    }

    fn log(&self) -> Option<&Log> {
        self.record()?.log.as_ref()
    }

    async fn shows_exit_notice(&self) -> bool {
        self.read(&ReadOptions::default()).await.is_ok_and(|screen| screen.text.contains(EXIT_NOTICE))
    }
}

fn cut(log: &Log) -> Error {
    Error::new(ErrorKind::Io, format!("the log {:?} is incomplete: its writer was stopped", log.path))
        .with_hint("check the disk's free space, and that no tmux hook or key runs `pipe-pane` on the tab")
}

fn behind(log: &Log) -> Error {
    Error::new(ErrorKind::Io, format!("the log {:?} is incomplete: the last output has not been written", log.path))
        .with_hint("check that its disk answers and has free space")
}
