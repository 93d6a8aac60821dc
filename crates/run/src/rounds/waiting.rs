//! `wait --done`: following the work, and moving nothing.

use std::time::{Duration, Instant};

use handover_sys::{Error, ErrorKind, Poll, Result};

use super::driver::facts;
use super::halting::Halt;
use super::member::Members;
use super::narrator::Narrator;
use crate::directory::{Journal, Run, Watcher};
use crate::machine::{Step, Why, why_stuck};
use crate::site::Site;
use crate::state::Record;

/// A coordinator that moves into its own tab, or is started again, lets go of the run for less than this.
pub(crate) const CHANGE_OF_HANDS: Duration = Duration::from_secs(10);

/// Returns once every part is done or there is no further round, the run is aborted, or waiting is of no use.
pub(crate) async fn wait_for_done(
    site: &Site,
    run: &Run,
    timeout: Option<Duration>,
    patience: Option<Duration>,
) -> Result<Option<Halt>> {
    if run.target_names().all(|name| run.role_of(name).is_none()) {
        let hint = "`wait` without --done waits for READY, and `start --assign NAME=ROLE` gives a target a part";
        return Err(Error::invalid("no target of this run has a role, so none will say `done`", hint));
    }
    let record = Record::of(&site.context, run);
    let patience = patience.unwrap_or(record.blocked_timeout());
    let (mut members, mut narrator) = (Members::new(site, run, &record, patience), Narrator::new(site, run));
    let (deadline, mut watcher) = (Poll::within(timeout.unwrap_or(Duration::MAX)), Watcher::new(&run.dir));
    let mut driven_at = Instant::now();
    loop {
        let run = run.reloaded()?;
        if run.advance(&site.context).await?.aborted {
            return Ok(None);
        }
        let journal = Journal::of(&run)?;
        if members.until_due().is_zero() {
            members.look(&run, |target| Some(journal.as_ref()?.rounds.latest.post_to(target)?.serial)).await;
        }
        journal.iter().for_each(|journal| narrator.tell_events(journal));
        if run.is_held() || journal.is_none() {
            driven_at = Instant::now();
        }
        let step = match &journal {
            Some(journal) => journal.rounds.next(&facts(&run, &journal.rounds, &members)),
            None => without_rounds(&run, &members),
        };
        let trouble = |kind, message: &str, hint| Ok(Some(Halt::Trouble(Error::new(kind, message).with_hint(hint))));
        match step {
            Step::Over if journal.as_ref().is_none_or(|journal| journal.rounds.ending.is_some()) => return Ok(None),
            // A sandbox may hide from us what the coordinator sees.
            Step::Halt(target, why) if why != Why::Unreachable => {
                if let Some(member) = members.by_name.get(&target) {
                    return Ok(Some(Halt::of(&target, member, why, &site.redactor()).await));
                }
            }
            _ if driven_at.elapsed() >= CHANGE_OF_HANDS => {
                return trouble(
                    ErrorKind::Refused,
                    "no coordinator is driving the rounds",
                    "`launch` goes on with them",
                );
            }
            _ if deadline.remaining().is_zero() => {
                return trouble(ErrorKind::Timeout, "the time ran out", "run this again to wait longer");
            }
            _ => {}
        }
        watcher.changed(members.until_due().min(deadline.remaining())).await;
    }
}

/// Nobody tells these targets anything, so they need no channel.
fn without_rounds(run: &Run, members: &Members<'_>) -> Step {
    let mut open = members.seen();
    open.retain(|name, _| run.role_of(name).is_some() && run.done_in(name, 1).is_none());
    let stuck = open.iter().filter_map(|(name, seen)| Some((name, why_stuck(*seen, members.patience)?)));
    match stuck.filter(|(_, why)| *why != Why::Unreachable).min_by_key(|(_, why)| *why != Why::Exited) {
        Some((name, why)) => Step::Halt(name.clone(), why),
        None if open.is_empty() => Step::Over,
        None => Step::Wait,
    }
}
