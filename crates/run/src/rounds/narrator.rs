//! Telling the caller how the rounds go, and the user when they are needed.

use std::collections::BTreeMap;

use super::halting::{Halt, silence_of};
use super::member::{Member, Members, has_come};
use crate::directory::{Journal, Run};
use crate::machine::{Condition, Event as Stored, Letter, Rounds, why_stuck};
use crate::observer::Receiver;
use crate::site::Site;
use crate::{Event, attention};

pub(super) struct Narrator<'a> {
    site: &'a Site,
    run: &'a Run,
    /// The rounds as far as they have been told, and the number of their events.
    told: Option<(Rounds, usize)>,
    /// What each target was last said to need.
    needs: BTreeMap<String, String>,
    waiting: String,
}

impl<'a> Narrator<'a> {
    pub(super) fn new(site: &'a Site, run: &'a Run) -> Self {
        Self { site, run, told: None, needs: BTreeMap::new(), waiting: String::new() }
    }

    /// Tells the events that are new. A calling executor knows of the rounds before the latest.
    pub(super) fn tell_events(&mut self, journal: &Journal) {
        let (mut rounds, count) =
            self.told.take().unwrap_or_else(|| (Rounds::after(journal.rounds.cast.clone(), []), 0));
        for event in journal.events().iter().skip(count) {
            let round = rounds.latest.number;
            let what = self.describe(&rounds, event);
            rounds.apply(event);
            if let Some(what) = what.filter(|_| rounds.cast.most.is_some() || round == journal.rounds.latest.number) {
                self.say(round, &what);
            }
        }
        self.told = Some((rounds, journal.events().len()));
    }

    fn describe(&self, before: &Rounds, event: &Stored) -> Option<String> {
        let round = &before.latest;
        Some(match event {
            Stored::Done { target, verdict } => {
                let summary = self.run.done_in(target, round.number).map(|done| done.summary).unwrap_or_default();
                let word = verdict.map_or("is done".to_owned(), |verdict| format!("says {verdict}"));
                format!("{target} {word}: {summary:.200}")
            }
            Stored::Judged { tree } if round.tree.as_ref() != Some(tree) => "the tree changed during the review".into(),
            Stored::Delivered { target } => match round.post_to(target)?.letter {
                Letter::Request if round.tree.is_some() => format!("{target} is told what to look at"),
                Letter::Request if round.number > 1 => format!("{target} is given the findings"),
                Letter::Request => format!("{target} is told to go on"),
                Letter::Reminder => format!("{target} ended its turn without `done`, and is reminded"),
                Letter::Waking => format!("{target} is told that its limit has reset"),
            },
            _ => return None,
        })
    }

    /// Tells whom the rounds wait for. The user is notified once of each thing that a target needs.
    pub(super) async fn tell_wait(&mut self, rounds: &Rounds, members: &Members<'_>, halt: Option<&Halt>) {
        let awaited: Vec<_> = rounds.awaited().cloned().collect();
        for (name, member) in members.by_name.iter().filter(|(name, _)| awaited.contains(name)) {
            // The halt names one target, and others may be stuck too.
            let is_reminded = rounds.latest.told.get(name).is_some_and(|told| told.is_reminded);
            let is_given_up = is_reminded && why_stuck(member.seen(), members.patience).is_some();
            let Some(need) = need_of(name, member, halt, is_given_up) else {
                self.needs.remove(name);
                continue;
            };
            if self.needs.insert(name.clone(), need.clone()).as_ref() != Some(&need) {
                self.say(rounds.latest.number, &need);
                if let Some(tab) =
                    member.observation().and_then(|seen| seen.receiver.as_ref()).and_then(Receiver::shown_in)
                {
                    attention::notify(tab, &need, &self.site.redactor()).await;
                }
            }
        }
        let waiting = format!("{} {awaited:?}", rounds.latest.number);
        if std::mem::replace(&mut self.waiting, waiting) != self.waiting {
            self.site.voice.tell(Event::Awaiting { round: rounds.latest.number, targets: awaited });
        }
    }

    fn say(&self, round: u32, what: &str) {
        self.site.voice.tell(Event::Round { round, what: self.site.redactor().text(what) });
    }
}

fn need_of(name: &str, member: &Member, halt: Option<&Halt>, is_given_up: bool) -> Option<String> {
    let seen = member.observation()?;
    match (member.seen().condition, halt) {
        // Its records show the limit until it comes to our message.
        (Condition::Limited { resets_at: None }, _) if seen.recorded.resets_at.is_some_and(|it| has_come(&it)) => None,
        (Condition::Limited { .. }, _) => {
            let reset = member.reset.or(seen.recorded.resets_at).and_then(|time| jiff::Timestamp::try_from(time).ok());
            let when = reset.map_or("it names no reset, so tell it when to go on".to_owned(), |time| {
                format!("it goes on after {time:.0}")
            });
            Some(format!("{name} has met its usage limit, and is waited for; {when}"))
        }
        (Condition::OnAPerson, _) => {
            Some(format!("{name} is waiting for you: {}", member.remedy.clone().or(seen.why_waiting())?))
        }
        (Condition::Resting, _) if is_given_up => Some(format!("{name} is waiting for you: {}", silence_of(seen))),
        (_, Some(halt @ Halt::Target(target, report))) if target == name && halt.is_blocked() => {
            Some(format!("{name} is waiting for you: {}", report.reason.as_ref()?))
        }
        _ => None,
    }
}
