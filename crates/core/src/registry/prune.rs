//! Clearing what is left of tabs whose programs have ended.

use std::collections::HashMap;

use handover_sys::Sweep;

use super::Registry;
use super::list::TabStatus;
use crate::launch::{Endings, Launch, Store};
use crate::process::Life;
use crate::{Context, Error, ErrorKind, Health, Result, ServerId};

enum Verdict {
    Leave,
    Keep(String),
    Forget,
    Close,
}

/// The servers that have missed a deadline, by backend. `None` is the one that the context points to.
#[derive(Default)]
struct Hung(HashMap<(String, Option<ServerId>), Error>);

impl Hung {
    async fn ask<T>(&mut self, key: (String, Option<ServerId>), request: impl Future<Output = Result<T>>) -> Result<T> {
        if let Some(error) = self.0.get(&key) {
            return Err(error.clone());
        }
        let result = request.await;
        let timeout = result.as_ref().err().filter(|error| error.kind() == ErrorKind::Timeout);
        self.0.extend(timeout.map(|error| (key, error.clone())));
        result
    }
}

impl Registry {
    /// Clears the records of tabs that are gone, the statuses of closed ones, damaged records and debris, and closes
    /// tabs whose program ended longer ago than the sweep's age. Nothing is touched while its program may run.
    ///
    /// A tab whose name starts with `handover:` is cleared only when it is gone and old.
    pub async fn prune_tabs(&self, context: &Context, sweep: &mut Sweep) -> Result<()> {
        let (store, mut hung) = (Store::of(context)?, Hung::default());
        Endings::of(context)?.sweep(sweep)?;
        for status in self.list_tabs(context).await?.tabs {
            let surface = &status.record.surface;
            let Some(launch) = store.by_surface(surface) else { continue };
            match judge(&status, &launch, sweep) {
                Verdict::Leave => {}
                Verdict::Keep(reason) => sweep.keep(&launch.0, reason),
                Verdict::Close if !sweep.dry_run => {
                    let close = async { self.tab(context, surface).await?.discard().await };
                    match hung.ask((surface.backend().to_owned(), Some(surface.server().clone())), close).await {
                        Ok(_) => sweep.removed.push(launch.0),
                        Err(error) => sweep.keep(&launch.0, error.with_remedy()),
                    }
                }
                Verdict::Close | Verdict::Forget => drop(sweep.remove(&launch.0)),
            }
        }
        for launch in store.launches()? {
            let Some((backend, id)) = launch.unclaimed() else { continue };
            let close =
                async { if sweep.dry_run { Ok(()) } else { self.close_if_ended(context, &backend, &id).await } };
            match hung.ask((backend.clone(), None), close).await {
                Err(error) if !matches!(error.kind(), ErrorKind::Gone | ErrorKind::InvalidInput) => {
                    sweep.keep(&launch.0, error.with_remedy());
                }
                _ => drop(sweep.remove(&launch.0)),
            }
        }
        store.sweep(sweep)
    }

    /// For a tab that named itself when nobody released it. One that runs has been given a new shell by its user.
    async fn close_if_ended(&self, context: &Context, backend: &str, id: &str) -> Result<()> {
        let tab = self.connect(context, backend, None).await?.resolve(id).await?;
        if tab.host_health().await?.has_ended() { tab.close().await.map(drop) } else { Ok(()) }
    }
}

fn judge(status: &TabStatus, launch: &Launch, sweep: &Sweep) -> Verdict {
    let is_receiver = status.record.is_of_a_run();
    let is_old = sweep.is_old(&if status.program.is_some() { launch.progress_path() } else { launch.record_path() });
    let has_ended = matches!(status.program, None | Some(Life::Ended));
    let is_root_gone = || launch.progress().is_some_and(|progress| launch.root(&progress) == Err(Life::Ended));
    match &status.health {
        Ok(Health::Gone) if !has_ended => Verdict::Keep("its tab is gone, but its program may still run".to_owned()),
        _ if !has_ended => Verdict::Leave,
        Ok(Health::Gone) if is_old || !is_receiver => Verdict::Close,
        _ if is_receiver || !is_old => Verdict::Leave,
        Ok(Health::Exited { .. }) => Verdict::Close,
        Ok(Health::NotDisplayed) => Verdict::Forget,
        Ok(_) => Verdict::Leave,
        // A tab ends with its first process, so nothing is left to ask a dead host about, unless it can wake the tab.
        Err(_) if is_root_gone() && !launch.can_be_woken() => Verdict::Forget,
        Err(error) => Verdict::Keep(error.with_remedy()),
    }
}
