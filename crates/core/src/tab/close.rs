//! Closing a tab, so that no program of ours runs on unseen.

use serde::Serialize;

use super::Tab;
use super::family::Family;
use super::launch::Launch;
use super::store::Store;
use crate::process::Life;
use crate::{Closed, Context, Error, ErrorKind, Registry, Result, Terminal};

/// What closing a tab did, and what outlived it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Closing {
    /// Whether there was a tab to close.
    pub outcome: Closed,
    /// The processes of the tab that were seen to run afterwards, apart from the caller.
    pub still_running: Vec<Survivor>,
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
    async fn after(outcome: Closed, family: Family) -> Self {
        let survivors = family.end().await.into_iter();
        let still_running = survivors.map(|process| Survivor { pid: process.pid(), name: process.name }).collect();
        Self { outcome, still_running }
    }
}

impl Tab {
    /// Closes the tab. Closing twice is no error.
    ///
    /// A program that we started and that outlives the hang-up gets SIGTERM after 2 s, and SIGKILL 3 s later.
    /// The record is forgotten once it has ended. A caller inside the tab is neither signalled nor waited for.
    pub async fn close(&self) -> Result<Closed> {
        Ok(self.close_among(Terminal::Unknown).await?.outcome)
    }

    /// As [`close`](Self::close), and tells what still runs. In somebody else's tab nothing is signalled, and
    /// its processes get 2 s to end.
    pub async fn close_and_report(&self) -> Result<Closing> {
        let terminal = if self.progress().is_some() { Ok(Terminal::Unknown) } else { self.terminal().await };
        match terminal {
            Err(error) if error.kind() == ErrorKind::Timeout => Err(error),
            terminal => self.close_among(terminal.unwrap_or(Terminal::Unknown)).await,
        }
    }

    /// Has the host close the terminal, and signals nothing. Some hosts keep the terminal of a tab that a person closed.
    #[doc(hidden)]
    pub async fn close_terminal(&self) -> Result<Closed> {
        self.host.call("close", self.host.backend.close(&self.surface)).await
    }

    async fn close_among(&self, terminal: Terminal) -> Result<Closing> {
        let context = &self.host.context;
        let family = match (&self.launch, &terminal) {
            (Some(launch), Terminal::Unknown) => Family::of_launch(launch, context.pid()),
            _ => Family::of_terminal(&terminal, context.pid()),
        };
        let closing = Closing::after(self.close_terminal().await?, family).await;
        if let Some(launch) = self.launch.as_ref().filter(|launch| !launch.may_still_run()) {
            Store::of(context)?.forget(launch);
        }
        Ok(closing)
    }
}

impl Registry {
    /// Closes a tab of ours as far as that is possible, and drops its record even if its host does not answer or the
    /// record is damaged. Its program is ended first, and the record of one that runs on is kept.
    pub async fn forget(&self, context: &Context, handle_or_name: &str) -> Result<Closing> {
        let store = Store::of(context)?;
        let named = store.by_name(handle_or_name);
        let (launch, surface) = match named.filter(|launch| launch.0.exists()) {
            Some(launch) => (Some(launch.clone()), launch.record().map(|record| record.surface)),
            None => {
                let surface = self.surface_called(context, handle_or_name).await?;
                (store.by_surface(&surface), Some(surface))
            }
        };
        let Some(launch) = launch.filter(|launch| launch.0.exists()) else {
            return Err(Error::invalid("that tab has no record to forget", "close it without --forget"));
        };
        let close = async { self.tab(context, &surface?).await.ok()?.close_and_report().await.ok() };
        let closing = match close.await {
            Some(closing) => closing,
            None => Closing::after(Closed::AlreadyGone, Family::of_launch(&launch, context.pid())).await,
        };
        if shows_signs_of_life(&launch) {
            return Err(Error::new(ErrorKind::Refused, "its program still runs and cannot be ended from here")
                .with_hint("run this outside the sandbox and the tab, or end the program yourself"));
        }
        store.forget(&launch);
        Ok(closing)
    }
}

/// Unknown alone is not enough: after a container has restarted, its old processes are unknown for good.
fn shows_signs_of_life(launch: &Launch) -> bool {
    match launch.program_life() {
        Some(Life::Running) => true,
        Some(Life::Unknown) => launch.is_gate_held(),
        Some(Life::Ended) | None => false,
    }
}
