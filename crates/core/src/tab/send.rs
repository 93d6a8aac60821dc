//! Sending input, and refusing what would be lost or would reach something else than the program.

use std::time::Duration;

use super::{Tab, line_discipline};
use crate::launch::Progress;
use crate::{Delivery, Error, ErrorKind, Health, Input, Poll, Result};

/// How long text waits for the user's start-up files to reach the program.
const START_UP_WAIT: Duration = Duration::from_secs(10);
/// The longest line that the system keeps, without its end.
const LINE_LIMIT: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
/// A program that has just started, and a shell between two commands, are about to take whole lines.
const MODE_WAIT: Duration = Duration::from_secs(2);

impl Tab {
    /// Pastes `text` and presses Enter once: [`send`](Self::send) with [`Input::line`].
    pub async fn send_line(&self, text: impl Into<String>) -> Result<Delivery> {
        self.send(&Input::line(text)?).await
    }

    /// Sends one paste or one key. It is refused once the program has exited.
    ///
    /// Text waits up to 10 s for the user's start-up files to reach the program and is then refused, since they
    /// may be asking a question. A key does not wait. A line that the tab's terminal would cut is refused too.
    pub async fn send(&self, input: &Input) -> Result<Delivery> {
        self.wait_until_it_takes(input).await?;
        self.force_send(input).await
    }

    /// As [`send`](Self::send), but text goes at once to whatever reads the terminal, a start-up file included.
    pub async fn force_send(&self, input: &Input) -> Result<Delivery> {
        let send = async {
            self.host.info().capabilities.require_for(input)?;
            self.require_program().await?;
            self.host.backend.send(&self.surface, input).await
        };
        self.host.call("send", send).await
    }

    /// The host is asked only if the tab's own notes give cause.
    async fn require_program(&self) -> Result<()> {
        if self.exit_code().is_none() && !self.is_between_runs() {
            return Ok(());
        }
        match self.health_by(|| self.host.backend.health(&self.surface)).await? {
            Health::Gone => Err(Error::gone()),
            Health::Suspended => {
                Err(refused("the host has suspended the program", "`focus` resumes it; send again once it is back"))
            }
            Health::Exited { code: Some(code) } => {
                let cause = format!("the program has exited with status {code}");
                Err(refused(cause, "read its last screen, then close the tab"))
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn wait_until_it_takes(&self, input: &Input) -> Result<()> {
        let Input::Text { text, .. } = input else { return Ok(()) };
        self.wait_for_start_up_files().await?;
        if text.as_str().split('\n').any(|line| line.len() > LINE_LIMIT) && self.exit_code().is_none() {
            self.wait_until_it_takes_long_lines().await?;
        }
        Ok(())
    }

    async fn wait_for_start_up_files(&self) -> Result<()> {
        let is_starting = |progress: Progress| !progress.running && progress.exit_code.is_none();
        if !self.progress().is_some_and(is_starting)
            || !is_starting(self.wait_for(START_UP_WAIT, |progress| progress.running).await?)
        {
            return Ok(());
        }
        let usual = match self.host_health().await? {
            Health::Gone => return Err(Error::gone()),
            Health::Starting if !self.has_started() => "the host has not started the tab's terminal",
            _ => "the program has not started, and a shell start-up file may be asking a question",
        };
        let hint = "nothing was sent; to answer what is on the screen, use --key or --force";
        Err(refused(self.start_up_fault().unwrap_or(usual.to_owned()), hint).with_screen(self.last_screen().await))
    }

    /// A terminal that is read line by line drops the end of a long line, and hands on the rest as if it were whole.
    async fn wait_until_it_takes_long_lines(&self) -> Result<()> {
        let (device, poll) = (line_discipline::device(self.terminal().await?), Poll::within(MODE_WAIT));
        while device.as_deref().is_some_and(line_discipline::is_read_by_line) {
            if !poll.again().await {
                let cause = format!("the program reads line by line, so a line over {LINE_LIMIT} bytes would be cut");
                let hint = "nothing was sent; write the text to a file and send its path, or use --force";
                return Err(refused(cause, hint));
            }
        }
        Ok(())
    }
}

fn refused(cause: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Refused, cause).with_hint(hint)
}
