//! [`Tab`]: a surface on its [`Host`], with its launch record. It is written once for every backend.

mod close;
mod expect;
mod health;
mod host;
mod line_discipline;
mod log;
mod name;
mod open;
mod place;
mod send;
mod survey;

use std::time::Duration;

pub use close::{Closing, HungUp, Survivor};
pub use expect::{Asked, Reply};
pub use host::Host;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::launch::{Ending, Launch, Progress, Store, TabRecord, check_label};
use crate::process::Life;
use crate::{Error, Health, Poll, ReadOptions, Result, Screen, Surface, Terminal};

/// The end of the line that the launch script prints last.
const EXIT_NOTICE: &str = "Ctrl-D closes this tab";
/// How long the host gets to draw that line after the exit was recorded.
const EXIT_NOTICE_WAIT: Duration = Duration::from_secs(1);
/// While a tab starts, its file is read often and its host is asked rarely.
const HOST_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// A terminal tab. It outlives this value, which is cheap to clone and can be shared between tasks.
///
/// Every call has a deadline, and can be cancelled by dropping its future. A cancelled send may
/// have arrived, and a cancelled close can be repeated.
#[derive(Debug, Clone)]
pub struct Tab {
    host: Host,
    surface: Surface,
    launch: Option<Launch>,
    record: Option<Box<TabRecord>>,
    is_new: bool,
    replaced: Option<Box<Ending>>,
}

impl Tab {
    pub(crate) fn new(host: Host, surface: Surface, launch: Option<Launch>, record: Option<TabRecord>) -> Self {
        Self { host, surface, launch, record: record.map(Box::new), is_new: false, replaced: None }
    }

    pub(crate) fn attach(host: Host, surface: Surface) -> Self {
        let launch = Store::of(&host.context).ok().and_then(|store| store.by_surface(&surface));
        let record = launch.as_ref().and_then(Launch::record);
        Self::new(host, surface, launch, record)
    }

    /// Its handle, which works from any process later.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// The host that shows it.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// What was recorded when it was opened, or `None` for a tab that somebody else opened.
    pub fn record(&self) -> Option<&TabRecord> {
        self.record.as_deref()
    }

    /// Whether [`Host::open`] started this tab's program. False for a tab that it adopted by name,
    /// and for one that was found by its handle, name or id.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Reads the screen, or the last lines.
    pub async fn read(&self, options: &ReadOptions) -> Result<Screen> {
        if options.lines == Some(0) {
            return Err(Error::invalid("cannot read 0 lines", "ask for at least one line"));
        }
        let screen = self.host.call("read", self.host.backend.read_screen(&self.surface, options)).await?;
        let has_dropped = screen.truncated;
        Ok(screen.of_a_host_that_dropped(has_dropped, options))
    }

    /// Whether the tab's own process has recorded that it started as asked.
    pub fn has_started(&self) -> bool {
        self.progress().is_some_and(|progress| progress.started)
    }

    /// Whether the tab's own process has recorded that it got past any start-up files to its program.
    pub fn has_reached_program(&self) -> bool {
        self.progress().is_some_and(|progress| progress.running)
    }

    /// Waits until the program has exited or the tab is gone. At the deadline it returns the state then.
    ///
    /// A program that left a status is `Exited`, even if its tab has gone since. This asks the tab's own host, and
    /// fails with it. [`Registry::wait_for_tabs`](crate::Registry::wait_for_tabs) also follows a program that has
    /// outlived its tab or its host.
    ///
    /// The tab's log then holds the program's last output, or else the error of [`flush_log`](Self::flush_log) is given.
    pub async fn wait(&self, timeout: Duration) -> Result<Health> {
        let poll = Poll::within(timeout);
        loop {
            let health = self.health().await?;
            if health.has_ended() {
                self.flush_log().await?;
                return Ok(self.exit_code().map_or(health, |code| Health::Exited { code: Some(code) }));
            }
            let has_time = tokio::select! {
                again = poll.again() => again,
                () = self.changed() => !poll.remaining().is_zero(),
            };
            if !has_time {
                return Ok(health);
            }
        }
    }

    /// Returns when the host says that the tab may have changed, and never if it cannot say.
    /// Race it against a poll.
    pub async fn changed(&self) {
        if !self.host.info().capabilities.changed || self.host.backend.changed(&self.surface).await.is_err() {
            std::future::pending().await
        }
    }

    /// The screen for a report on a failure; empty if it cannot be read.
    pub async fn last_screen(&self) -> String {
        self.screen_after(self.exit_code()).await.map(|screen| screen.text).unwrap_or_default()
    }

    /// Shows the tab to the user.
    pub async fn focus(&self) -> Result<()> {
        self.host.call("focus", self.host.backend.focus(&self.surface)).await
    }

    /// Marks the tab as wanting attention, with one short line of text. It neither types nor moves the focus.
    pub async fn notify(&self, text: &str) -> Result<()> {
        check_label("notification", text)?;
        self.host.call("notify", self.host.backend.notify(&self.surface, text)).await
    }

    /// Shows the latest of `lines` near the tab, until their sender or this future is dropped. It has no deadline.
    pub async fn show_progress(&self, lines: watch::Receiver<String>) -> Result<()> {
        let shown = self.host.backend.show_progress(&self.surface, lines).await;
        shown.map_err(|error| error.during(&self.host.info().name, "progress"))
    }

    /// Whether someone who sees this tab can switch to `other`: it is on the same server and, where
    /// the host has sessions, in the same one.
    pub async fn is_beside(&self, other: &Surface) -> Result<bool> {
        if (self.surface.backend(), self.surface.server()) != (other.backend(), other.server()) {
            return Ok(false);
        }
        if !self.host.info().capabilities.sessions {
            return Ok(true);
        }
        self.host.call("session", self.host.backend.shares_session(&self.surface, other)).await
    }

    /// Whether the user's keys go to this tab. A backend that cannot tell gives `Unsupported`.
    pub async fn has_focus(&self) -> Result<bool> {
        self.host.call("focus", self.host.backend.has_focus(&self.surface)).await
    }

    /// The tab's terminal, from the host, or for a tab of ours from its first process while that is seen to run.
    pub async fn terminal(&self) -> Result<Terminal> {
        let noted = self.progress().filter(|noted| noted.pid.is_some());
        match self.launch.as_ref().zip(noted).map(|(launch, noted)| launch.root(&noted)) {
            Some(Ok(root)) => Ok(Terminal::RootProcess(root.pid())),
            Some(Err(_)) => Ok(Terminal::Unknown),
            None if !self.host.info().capabilities.terminals => Ok(Terminal::Unknown),
            None => self.host.call("terminal", self.host.backend.terminal_of(&self.surface)).await,
        }
    }

    /// What the system says of the program that we started here, whatever the host says of its tab.
    /// `None` for a tab that somebody else opened, or in which nothing was run.
    ///
    /// It runs from the moment its start-up files do. Its end can show here a moment before
    /// [`health`](Self::health) has its status, which [`wait`](Self::wait) waits for.
    pub fn program_life(&self) -> Option<Life> {
        self.launch.as_ref()?.program_life()
    }

    /// Why the program will never be reached, if the user's start-up files have replaced their shell with
    /// another program. It is `None` while they are only slow, or ask a question.
    pub fn start_up_fault(&self) -> Option<String> {
        let usurper = handover_sys::text::printable_line(&self.launch.as_ref()?.usurper()?);
        let fault = format!("a shell start-up file replaced the shell with {usurper} (by `exec`)");
        Some(fault + ", so the program never starts")
    }

    /// Closes the tab when the returned guard is dropped.
    pub fn close_on_drop(self) -> CloseOnDrop {
        CloseOnDrop(self)
    }

    /// Whether the launch got as far as its smoke marker, waiting up to `timeout` to find out.
    ///
    /// After its opener was killed, a tab either starts or closes itself in a moment. False means
    /// that its program never ran. A tab that was not opened through a [`Host`] counts as started.
    pub async fn settle(&self, timeout: Duration) -> Result<bool> {
        Ok(self.progress().is_none() || self.wait_for(timeout, |progress| progress.started).await?.started)
    }

    /// The progress once `reached` holds, it no longer can, or `timeout` has passed.
    async fn wait_for(&self, timeout: Duration, reached: impl Fn(&Progress) -> bool) -> Result<Progress> {
        let poll = Poll::within(timeout);
        let mut host_checked = Instant::now();
        let mut has_ended = false;
        loop {
            let progress = self.progress().unwrap_or_default();
            if reached(&progress) || progress.exit_code.is_some() || has_ended || !poll.again().await {
                return Ok(progress);
            }
            if host_checked.elapsed() >= HOST_CHECK_INTERVAL {
                has_ended = self.host_health().await?.has_ended() || self.start_up_fault().is_some();
                host_checked = Instant::now();
            }
        }
    }

    fn progress(&self) -> Option<Progress> {
        self.launch.as_ref()?.progress()
    }

    /// The status that the program of a tab of ours has exited with, also once the tab is gone.
    pub fn exit_code(&self) -> Option<i32> {
        self.progress()?.exit_code
    }

    pub(crate) async fn host_health(&self) -> Result<Health> {
        self.host.call("health", self.host.backend.health(&self.surface)).await
    }

    /// The exit is recorded in a file, which can be seen before the host has drawn the last output.
    async fn screen_after(&self, exit_code: Option<i32>) -> Result<Screen> {
        let poll = Poll::within(EXIT_NOTICE_WAIT);
        loop {
            let screen = self.read(&ReadOptions::default()).await?;
            if exit_code.is_none() || screen.text.contains(EXIT_NOTICE) || !poll.again().await {
                return Ok(screen);
            }
        }
    }
}

/// A [`Tab`] that is closed when this is dropped.
///
/// Dropping cannot wait, so the close runs as a task on the current runtime and is lost if that
/// runtime stops first. Call [`Tab::close`] to be sure.
#[derive(Debug, derive_more::Deref)]
pub struct CloseOnDrop(Tab);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let tab = self.0.clone();
            runtime.spawn(async move { tab.close().await });
        }
    }
}
