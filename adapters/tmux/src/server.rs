//! Which run of tmux a handle names, and what its silence proves.

use std::time::{Duration, SystemTime};

use handover_display_core::{Error, ErrorKind, Poll, Result};
use handover_sys::process::Process;

/// A server stops listening a moment before its process ends.
pub(crate) const EXIT_WAIT: Duration = Duration::from_millis(500);
/// Both start times are known only to the second.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// A server as it describes itself: its process, and its start in seconds by the clock. It is shown as in a handle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display)]
#[display("{pid}.{started}")]
pub(crate) struct Server {
    pub(crate) pid: u32,
    started: u32,
}

impl Server {
    pub(crate) fn parse(pid: &str, started: &str) -> Option<Self> {
        Some(Self { pid: pid.parse().ok()?, started: started.parse().ok()? })
    }

    /// What it means that `answering` has no such pane of this server's, whose first process was `root_pid`.
    pub(crate) async fn missing_from(self, answering: Self, root_pid: u32) -> Error {
        if answering.pid == self.pid {
            return Error::gone();
        }
        let (own, other) = (self.pid, answering.pid);
        let why = format!("its tmux server (process {own}) still runs, but another has its socket");
        let cut_off = Error::new(ErrorKind::Unavailable, format!("the tab cannot be shown: {why}"));
        let hint = format!("end the other (process {other}), then run `kill -USR1 {own}`");
        self.gone_or(cut_off.with_hint(hint), root_pid).await
    }

    /// What a failure to reach this server means.
    pub(crate) async fn unreached(self, failure: Error, root_pid: u32) -> Error {
        if failure.kind() != ErrorKind::Unavailable {
            return failure;
        }
        let hint = format!("if its socket was deleted, `kill -USR1 {}` has the server make it again", self.pid);
        self.gone_or(failure.with_hint(hint), root_pid).await
    }

    /// A socket says nothing of a server that has lost it. Only the end of its process shows that its panes are gone.
    async fn gone_or(self, failure: Error, root_pid: u32) -> Error {
        let poll = Poll::within(EXIT_WAIT);
        while !self.has_ended(root_pid) {
            if !poll.again().await {
                return failure;
            }
        }
        Error::gone()
    }

    pub(crate) fn has_ended(self, root_pid: u32) -> bool {
        self.is_running(root_pid) == Ok(false)
    }

    /// Whether the process that has its id now is this server. Any one sign can mislead: the clock may have been
    /// set, the program renamed, or the pane's process have ended. So two of the three decide.
    fn is_running(self, root_pid: u32) -> Result<bool> {
        let Some(process) = Process::try_of(self.pid)? else { return Ok(false) };
        let started = SystemTime::UNIX_EPOCH + Duration::from_secs(self.started.into());
        let least_age = started.elapsed().unwrap_or_default().saturating_sub(CLOCK_SLACK);
        let signs = [
            process.age().is_none_or(|age| age >= least_age),
            process.name.contains("tmux"),
            Process::try_of(root_pid)?.is_some_and(|root| root.parent == self.pid),
        ];
        Ok(signs.into_iter().filter(|sign| *sign).count() >= 2)
    }
}
