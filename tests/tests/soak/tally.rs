//! The counters, and how much happened.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Counter {
    SourceClosedEarly,
    OtherTabTouched,
    SecondAgent,
    FalselyComplete,
    LeftBehind,
    WorkLost,
    Unfinished,
    DoubledMessage,
    UnreviewedApproval,
}

const COUNTERS: [(Counter, &str); 9] = [
    (Counter::SourceClosedEarly, "sources closed without a live, ready receiver"),
    (Counter::OtherTabTouched, "other tabs closed or typed into"),
    (Counter::SecondAgent, "second agents for one target"),
    (Counter::FalselyComplete, "runs called complete that were not"),
    (Counter::LeftBehind, "tabs, processes or files left behind"),
    (Counter::WorkLost, "briefs, notes or results lost"),
    (Counter::Unfinished, "handovers without a fault that did not finish"),
    (Counter::DoubledMessage, "messages given twice"),
    (Counter::UnreviewedApproval, "approvals of a tree that was not reviewed"),
];

#[derive(Default)]
pub(crate) struct Tally {
    breaches: Vec<(Counter, String)>,
    events: BTreeMap<String, usize>,
}

impl Tally {
    pub(crate) fn count(&mut self, counter: Counter, detail: String) {
        println!("{counter:?}: {detail}");
        self.breaches.push((counter, detail));
    }

    pub(crate) fn saw(&mut self, event: &str) {
        *self.events.entry(event.to_owned()).or_default() += 1;
    }

    pub(crate) fn seen(&self, event: &str) -> usize {
        self.events.get(event).copied().unwrap_or_default()
    }

    pub(crate) fn details(&self, counter: Counter) -> impl Iterator<Item = &str> {
        self.breaches.iter().filter(move |(counted, _)| *counted == counter).map(|(_, detail)| detail.as_str())
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.breaches.extend(other.breaches);
        for (event, times) in other.events {
            *self.events.entry(event).or_default() += times;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.events.iter().try_for_each(|(event, times)| writeln!(f, "{times:6}  {event}"))?;
        writeln!(f, "Each of these must be zero:")?;
        COUNTERS.iter().try_for_each(|(counter, name)| writeln!(f, "{:6}  {name}", self.details(*counter).count()))
    }
}
