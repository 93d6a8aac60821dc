//! Closing a tab, so that no program of ours runs on unseen.

use serde::Serialize;

use super::Tab;
use crate::launch::{Ending, Endings, Family, Launch, Store};
use crate::{Closed, Error, ErrorKind, Result, TabRecord, Terminal};

/// What closing a tab did, and what outlived it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Closing {
    /// Whether there was a tab to close.
    pub outcome: Closed,
    /// The processes of the tab that were seen to run afterwards, apart from the caller.
    pub still_running: Vec<Survivor>,
    /// Why the tab's log is incomplete, if it is.
    pub log_fault: Option<String>,
}

/// A process that outlived its tab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Survivor {
    /// Its process id.
    pub pid: u32,
    /// Its program's name.
    pub name: String,
}

impl Closing {
    pub(crate) async fn after(outcome: Closed, family: Family) -> Self {
        let survivors = family.end().await.into_iter();
        let still_running = survivors.map(|process| Survivor { pid: process.pid(), name: process.name }).collect();
        Self { outcome, still_running, log_fault: None }
    }
}

impl Tab {
    /// Closes the tab. Closing twice is no error.
    ///
    /// A program that we started and that outlives the hang-up gets SIGTERM after 2 s, and SIGKILL 3 s later.
    /// The record is forgotten once it has ended, and its [`Ending`] is kept. A caller inside the tab is neither
    /// signalled nor waited for.
    pub async fn close(&self) -> Result<Closed> {
        Ok(self.hang_up().await?.end().await?.outcome)
    }

    /// As [`close`](Self::close), for a tab whose status nobody will ask for.
    pub(crate) async fn discard(&self) -> Result<Closed> {
        Ok(HungUp { keeps_status: false, ..self.hang_up().await? }.end().await?.outcome)
    }

    /// As [`close`](Self::close), and tells what still runs. In somebody else's tab nothing is signalled, and
    /// its processes get 2 s to end.
    pub async fn close_and_report(&self) -> Result<Closing> {
        let terminal = if self.progress().is_some() { Ok(Terminal::Unknown) } else { self.terminal().await };
        match terminal {
            Err(error) if error.kind() == ErrorKind::Timeout => Err(error),
            terminal => self.hang_up_among(terminal.unwrap_or(Terminal::Unknown)).await?.end().await,
        }
    }

    /// Has the host close the terminal, and signals nothing. Some hosts keep the terminal of a tab that a person closed.
    pub async fn close_terminal(&self) -> Result<Closed> {
        self.host.call("close", self.host.backend.close(&self.surface)).await
    }

    /// The first half of [`close`](Self::close), for a caller inside the tab: the program may take it along as it ends.
    pub async fn hang_up(&self) -> Result<HungUp> {
        self.hang_up_among(Terminal::Unknown).await
    }

    async fn hang_up_among(&self, terminal: Terminal) -> Result<HungUp> {
        let caller = self.host.context.pid();
        let family = match (&self.launch, &terminal) {
            (Some(launch), Terminal::Unknown) => Family::of_launch(launch, caller),
            _ => Family::of_terminal(&terminal, caller),
        };
        let log_fault = self.flush_log().await.err().filter(|error| error.kind() == ErrorKind::Io);
        // A run has its own record of how its receivers ended.
        let keeps_status = !self.record().is_some_and(TabRecord::is_of_a_run);
        Ok(HungUp { outcome: self.close_terminal().await?, family, log_fault, tab: self.clone(), keeps_status })
    }
}

/// A tab that is closed, and whose program may still run.
#[must_use = "its program may run on unseen"]
pub struct HungUp {
    outcome: Closed,
    family: Family,
    log_fault: Option<Error>,
    tab: Tab,
    keeps_status: bool,
}

impl HungUp {
    /// The second half of [`Tab::close`].
    pub async fn end(self) -> Result<Closing> {
        let mut closing = Closing::after(self.outcome, self.family).await;
        closing.log_fault = self.log_fault.or(self.tab.log_closed().await.err()).map(|fault| fault.with_remedy());
        if let Some(launch) = self.tab.launch.as_ref().filter(|launch| !launch.may_still_run()) {
            let context = &self.tab.host.context;
            if let Some(ending) = worth_keeping(launch).filter(|_| self.keeps_status) {
                // The tab is closed either way, and a full disk must not keep its name taken.
                let _ = Endings::of(context)?.keep(&ending);
            }
            Store::of(context)?.forget(launch);
        }
        Ok(closing)
    }
}

/// Without a name or a status it would say no more than the host does.
fn worth_keeping(launch: &Launch) -> Option<Ending> {
    Ending::of(launch).filter(|ending| ending.name.is_some() || ending.exit_code.is_some())
}
