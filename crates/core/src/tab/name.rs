//! One program for each name: adopting the tab that has it, or replacing one that has ended.

use super::Tab;
use super::host::Host;
use crate::launch::{Ending, HANG_UP_GRACE, Launch, Store, TabSpec, forget_hint};
use crate::process::Life;
use crate::{Error, ErrorKind, Health, Poll, Result};

pub(super) enum Claim {
    /// This tab is the one that was asked for.
    Taken(Box<Tab>),
    /// With the tab that had the name until now.
    Free(Option<Box<Ending>>),
}

impl Tab {
    /// The tab that had this one's name, if [`Host::open`] closed it to make way.
    pub fn replaced(&self) -> Option<&Ending> {
        self.replaced.as_deref()
    }

    /// A program's end shows in the process table a moment before its script has noted the status.
    async fn health_once_noted(&self) -> Result<Health> {
        let poll = Poll::within(HANG_UP_GRACE);
        loop {
            let health = self.health().await?;
            if health != Health::Running || self.program_life() != Some(Life::Ended) {
                return Ok(health);
            }
            if !poll.again().await {
                return Ok(Health::Exited { code: self.exit_code() });
            }
        }
    }
}

/// A holder of the spec's name whose program has ended is closed, unless the spec keeps it.
pub(super) async fn claim_name(host: &Host, store: &Store, spec: &TabSpec) -> Result<Claim> {
    let Some((name, launch)) = spec.name.as_ref().and_then(|name| Some((name, store.by_name(name)?))) else {
        return Ok(Claim::Free(None));
    };
    let Some(record) = launch.record() else {
        if launch.may_still_run() {
            return Err(stuck(name, "has a damaged record, and its program may still run"));
        }
        store.forget(&launch);
        return Ok(Claim::Free(None));
    };
    let ask = async {
        let tab = Tab::attach(host.of(&record.surface).await?, record.surface.clone());
        Ok::<_, Error>((tab.settle(spec.timeout).await?, tab.health_once_noted().await?, tab))
    };
    let (has_started, health, tab) = ask.await.map_err(|error| {
        let remedy = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
        let forget = forget_hint(name);
        error.with_hint(format!("{remedy}if the host of the tab named {name:?} is gone for good, {forget}"))
    })?;
    if health == Health::NotDisplayed && host.info().capabilities.shows_tabs {
        return Err(stuck(name, &format!("was only recorded, by the backend {}", record.surface.backend())));
    }
    if has_started && (!health.has_ended() || spec.keep_exited && tab.exit_code().is_some()) {
        return match record.difference_from(spec) {
            Some(difference) => Err(conflict(name, &difference).with_hint("choose another name, or close that tab")),
            None => Ok(Claim::Taken(Box::new(tab))),
        };
    }
    wait_for_the_end(name, &launch).await?;
    let replaced = Ending::of(&launch).filter(|_| has_started);
    tab.close().await?;
    Ok(Claim::Free(replaced.map(Box::new)))
}

/// A tab that was closed a moment ago has a program that is about to end.
async fn wait_for_the_end(name: &str, launch: &Launch) -> Result<()> {
    let poll = Poll::within(HANG_UP_GRACE);
    while launch.may_still_run() {
        if !poll.again().await {
            let what = match launch.program_life() {
                Some(Life::Running) => "can no longer be shown, but its program still runs",
                _ => "can no longer be shown, and whether its program still runs cannot be seen from here",
            };
            return Err(stuck(name, what));
        }
    }
    Ok(())
}

fn conflict(name: &str, what: &str) -> Error {
    Error::new(ErrorKind::Conflict, format!("the tab named {name:?} {what}"))
}

fn stuck(name: &str, what: &str) -> Error {
    conflict(name, what).with_hint(forget_hint(name))
}
