//! Taking the machine's steps, for a caller that holds the run.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use handover_roster::Message;
use handover_sys::{Error, ErrorKind, Result};

use super::halting::Halt;
use super::letters::Writer;
use super::member::{Members, message_id, seconds};
use super::narrator::Narrator;
use crate::directory::{Journal, Run, Watcher, present_tree};
use crate::machine::{Condition, Event, Facts, Post, Rounds, Step};
use crate::site::Site;
use crate::state::{Record, RunState};

/// How long an agent may take to show that it has a message. It is less than `abort` waits for a coordinator.
const SEND_TIMEOUT: Duration = Duration::from_secs(45);

/// How the rounds are driven.
#[derive(Debug, Clone, Default)]
pub(crate) struct Manner {
    /// How long a target may keep the rounds waiting without working.
    pub(crate) patience: Duration,
    /// Nobody would read an exit code, so a target that is blocked is only notified, and waited for.
    pub(crate) is_unattended: bool,
    /// The targets that are given their part once more, when they are at rest.
    pub(crate) resend: BTreeSet<String>,
}

pub(crate) struct Driver<'a> {
    site: &'a Site,
    run: &'a Run,
    record: &'a Record,
    journal: Journal,
    members: Members<'a>,
    narrator: Narrator<'a>,
    manner: Manner,
}

/// What is known of `rounds` at this moment.
pub(super) fn facts(run: &Run, rounds: &Rounds, members: &Members<'_>) -> Facts {
    let done = |target: &String| Some((target.clone(), run.done_in(target, rounds.latest.number)?.verdict));
    Facts {
        done: rounds.awaited().filter_map(done).collect(),
        seen: members.seen(),
        now: seconds(SystemTime::now()),
        patience: members.patience,
    }
}

impl<'a> Driver<'a> {
    pub(crate) fn new(site: &'a Site, run: &'a Run, record: &'a Record, journal: Journal, manner: Manner) -> Self {
        let members = Members::new(site, run, record, manner.patience);
        Self { site, run, record, journal, members, narrator: Narrator::new(site, run), manner }
    }

    /// Returns when there is no further round, the run is aborted, or something keeps the work from going on.
    pub(crate) async fn drive(mut self) -> Option<Halt> {
        let halt = self.take_steps().await.unwrap_or_else(|error| Some(Halt::Trouble(error)));
        if self.journal.rounds.ending.is_some() {
            for target in self.run.target_names() {
                withdraw_message(self.site, self.run, &self.journal.rounds, target).await;
            }
        }
        halt
    }

    async fn take_steps(&mut self) -> Result<Option<Halt>> {
        let mut watcher = Watcher::new(&self.run.dir);
        self.look().await?;
        while !self.run.is_aborted() {
            self.narrator.tell_events(&self.journal);
            let facts = facts(self.run, &self.journal.rounds, &self.members);
            let halt = match self.journal.rounds.next(&facts) {
                Step::Over => break,
                Step::Wait => None,
                Step::Halt(target, why) => match self.members.by_name.get(&target) {
                    Some(member) => Some(Halt::of(&target, member, why, &self.site.redactor()).await),
                    None => None,
                },
                Step::Deliver(target, post) => match self.deliver(&target, post).await? {
                    Ok(()) => continue,
                    Err(halt) => halt,
                },
                Step::Record(event) => {
                    self.journal.record(self.run, event).await?;
                    continue;
                }
                step @ (Step::Submit | Step::Judge) => {
                    self.take_tree(step == Step::Judge).await?;
                    continue;
                }
            };
            self.narrator.tell_wait(&self.journal.rounds, &self.members, halt.as_ref()).await;
            if halt.as_ref().is_some_and(|halt| !(halt.is_blocked() && self.manner.is_unattended)) {
                return Ok(halt);
            }
            watcher.changed(self.members.until_due()).await;
            if self.members.until_due().is_zero() {
                self.look().await?;
            }
        }
        Ok(None)
    }

    async fn look(&mut self) -> Result<()> {
        self.run.reloaded()?;
        let round = &self.journal.rounds.latest;
        self.members.look(self.run, |target| Some(round.post_to(target)?.serial)).await;
        let is_at_rest = |name: &&String| {
            self.members.by_name.get(*name).is_some_and(|it| it.seen().condition == Condition::Resting)
        };
        let at_rest: Vec<_> = self.journal.rounds.awaited().filter(is_at_rest).cloned().collect();
        for target in at_rest.into_iter().filter(|target| self.manner.resend.remove(target)).collect::<Vec<_>>() {
            self.journal.restart(self.run, &target, false).await?;
        }
        Ok(())
    }

    async fn take_tree(&mut self, is_judged: bool) -> Result<()> {
        let tree = present_tree(&self.site.context, &self.record.cwd).await?;
        match is_judged {
            true => self.journal.record(self.run, Event::Judged { tree: tree.id() }).await,
            false => self.journal.submit(self.run, &tree, None).await,
        }
    }

    /// The inner error is for a message that has not arrived: with a halt, unless a later try may succeed.
    async fn deliver(&mut self, target: &str, post: Post) -> Result<Result<(), Option<Halt>>> {
        let Self { site, run, record, .. } = *self;
        let (roster, id) = (site.roster(), message_id(self.members.state.as_ref(), run, post.serial));
        let writer = Writer { site, run, cwd: &record.cwd, rounds: &self.journal.rounds, target };
        // A message that was begun goes on in its own words.
        let mut message =
            Message::new(roster.track(&id)?.map_or_else(|| writer.write(post.letter), |it| it.text().into()));
        (message.id, message.timeout, message.blocked_timeout) = (Some(id.clone()), SEND_TIMEOUT, self.manner.patience);
        let Some(member) = self.members.by_name.get_mut(target) else { return Ok(Err(None)) };
        let Some(agent) = member.recipient() else { return Ok(Err(None)) };
        let (error, is_blocked): (Error, bool) = match agent.tell(&message).await {
            Ok(told) => match told.setback.filter(|_| told.delivery.is_none()) {
                None => {
                    member.forget();
                    return self.journal.record(run, Event::Delivered { target: target.to_owned() }).await.map(Ok);
                }
                Some(setback) if told.may_still_run || roster.track(&id)?.is_none() => {
                    (setback.error, setback.is_blocked)
                }
                Some(setback) => {
                    self.journal.record(run, Event::Lost { target: target.to_owned() }).await?;
                    (setback.error, false)
                }
            },
            Err(error) => (error, false),
        };
        // The next look names an exit, and an agent that works on an earlier message comes to this one.
        let may_pass = error.kind() == ErrorKind::Gone && !member.is_running() || error.is_retry_safe() && !is_blocked;
        Ok(Err(match may_pass {
            true => None,
            false => Some(Halt::undelivered(target, member, &error, is_blocked, &site.redactor()).await),
        }))
    }
}

/// A message that still waits would have its agent work for nothing, even in a later session.
pub(crate) async fn withdraw_message(site: &Site, run: &Run, rounds: &Rounds, target: &str) {
    if let Some(post) = rounds.latest.post_to(target).filter(|_| !rounds.latest.done.contains_key(target)) {
        let id = message_id(RunState::of(&site.context, run).ok().as_ref(), run, post.serial);
        let _ = site.roster().withdraw(&id).await;
    }
}
