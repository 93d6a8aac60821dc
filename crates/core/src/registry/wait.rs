//! Waiting for the programs of many tabs.

use std::time::Duration;

use futures_util::future::join_all;

use super::Registry;
use super::asking::{notes, until_due};
use crate::launch::{Ending, Endings, Launch, Store};
use crate::process::Life;
use crate::{Context, Error, ErrorKind, Health, Poll, Result, Surface};

/// How many of the programs [`Registry::wait_for_tabs`] waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// Every one has ended.
    All,
    /// One has ended.
    Any,
}

/// A tab's program when the wait was over.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Awaited {
    /// Its handle.
    pub surface: Surface,
    /// The name that it was opened with.
    pub name: Option<String>,
    /// The state of the program, not of its tab: `Exited` once it has a status, even if the tab has gone since, and
    /// `Running` if it has outlived the tab. An error says why neither its host nor its process tells.
    pub health: Result<Health>,
    /// Why the log of a program that has ended is incomplete, if it is.
    pub log_fault: Option<String>,
}

impl Awaited {
    /// Whether waiting for it would be of use.
    pub fn is_pending(&self) -> bool {
        matches!(self.health, Ok(Health::Starting | Health::Running | Health::Suspended))
    }
}

impl Registry {
    /// Waits for the programs of these tabs to end, on whatever hosts they are, and tells of each in their order.
    /// At the deadline it returns their states then. `Duration::MAX` sets none.
    ///
    /// A status outlives its tab until [`prune_tabs`](Self::prune_tabs). Each server is asked once for all its tabs.
    /// The log of a program that has ended holds its last output.
    pub async fn wait_for_tabs(
        &self,
        context: &Context,
        surfaces: &[Surface],
        until: Until,
        timeout: Duration,
    ) -> Result<Vec<Awaited>> {
        let (store, endings, poll) = (Store::of(context)?, Endings::of(context)?, Poll::within(timeout));
        let mut tabs: Vec<_> = surfaces.iter().map(|surface| Followed::new(&store, &endings, surface)).collect();
        loop {
            let mut pending: Vec<_> = tabs.iter_mut().filter(|tab| tab.seen.is_pending()).collect();
            let launches: Vec<_> = pending.iter().filter_map(|tab| tab.launch.clone()).collect();
            let noted = notes(&launches);
            let subjects: Vec<_> = pending.iter().map(|tab| (&tab.seen.surface, tab.launch.as_ref())).collect();
            let healths = self.health_of_each(context, &subjects).await;
            pending.iter_mut().zip(healths).for_each(|(tab, health)| tab.note(health, &endings));

            let left = tabs.iter().filter(|tab| tab.seen.is_pending()).count();
            let is_over = left == 0 || until == Until::Any && left < tabs.len();
            if is_over || !until_due(&poll, || notes(&launches) != noted).await {
                return Ok(join_all(tabs.into_iter().map(|tab| self.once_logged(context, tab))).await);
            }
        }
    }

    async fn once_logged(&self, context: &Context, Followed { seen, has_log, .. }: Followed) -> Awaited {
        if !has_log || seen.is_pending() {
            return seen;
        }
        let flushed = async { self.tab(context, &seen.surface).await?.flush_log().await }.await;
        Awaited { log_fault: flushed.err().map(|fault| fault.with_remedy()), ..seen }
    }
}

struct Followed {
    launch: Option<Launch>,
    has_log: bool,
    seen: Awaited,
}

impl Followed {
    fn new(store: &Store, endings: &Endings, surface: &Surface) -> Self {
        let launch = store.by_surface(surface);
        // In this order, as closing keeps the ending before it drops the record.
        let record = launch.as_ref().and_then(Launch::record);
        let has_log = record.as_ref().is_some_and(|record| record.log().is_some());
        let (name, health) = match record {
            Some(record) => (record.name, Health::Running),
            None => endings.by_surface(surface).map_or((None, Health::Running), |it| (it.name.clone(), ended(&it))),
        };
        Self { launch, has_log, seen: Awaited { surface: surface.clone(), name, health: Ok(health), log_fault: None } }
    }

    /// `shown` is the health of its tab.
    fn note(&mut self, shown: Result<Health>, endings: &Endings) {
        self.seen.health = match (&shown, &self.launch) {
            (Ok(Health::Gone | Health::Exited { code: None }) | Err(_), Some(launch)) => {
                // In this order: a program ends, its status is noted, and closing moves that to the endings.
                let (life, noted) = (launch.program_life(), launch.progress());
                let code = noted.and_then(|noted| noted.exit_code);
                match (code.or_else(|| endings.by_surface(&self.seen.surface)?.exit_code), life) {
                    (_, Some(Life::Running)) => Ok(Health::Running),
                    // Its host may only have suspended it.
                    _ if shown.is_err() && launch.can_be_woken() => shown,
                    (code @ Some(_), _) => Ok(Health::Exited { code }),
                    (None, Some(Life::Ended)) if launch.is_about_to_note() => Ok(Health::Running),
                    (None, Some(Life::Ended)) => shown.or(Ok(Health::Gone)),
                    (None, Some(_)) => shown.and_then(|_| Err(unseen())),
                    (None, None) => shown,
                }
            }
            _ => shown,
        };
    }
}

fn ended(ending: &Ending) -> Health {
    ending.exit_code.map_or(Health::Gone, |code| Health::Exited { code: Some(code) })
}

fn unseen() -> Error {
    Error::new(ErrorKind::Refused, "its tab is gone, and whether its program still runs cannot be seen from here")
        .with_hint("run this outside the sandbox")
}
