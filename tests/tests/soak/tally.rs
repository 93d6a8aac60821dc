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
    LostMessage,
    DoubledMessage,
    ChangedMessage,
    StrayMessage,
    UnreviewedApproval,
}

const COUNTERS: [(Counter, &str); 12] = [
    (Counter::SourceClosedEarly, "sources closed without a live, ready receiver"),
    (Counter::OtherTabTouched, "other tabs closed or typed into"),
    (Counter::SecondAgent, "second agents for one target"),
    (Counter::FalselyComplete, "runs called complete that were not"),
    (Counter::LeftBehind, "tabs, processes or files left behind"),
    (Counter::WorkLost, "briefs, notes or results lost"),
    (Counter::Unfinished, "handovers, reviews or messages that had to finish and did not"),
    (Counter::LostMessage, "messages lost though reported as given"),
    (Counter::DoubledMessage, "messages given twice"),
    (Counter::ChangedMessage, "messages or replies changed"),
    (Counter::StrayMessage, "messages given to another"),
    (Counter::UnreviewedApproval, "approvals of a tree that was not reviewed"),
];

/// Begins the event of each fault that found something to hit.
pub(crate) const FAULT: &str = "fault of ";
pub(crate) const LATE_CLOSES: &str = "sources closed with a fault after the last check";

/// The events that the table shows, each under its heading.
const COLUMNS: [(&str, &str); 9] = [
    ("Handovers", "handovers"),
    ("Complete", "complete"),
    ("Sources closed", "sources closed"),
    ("Of those, listed apart", LATE_CLOSES),
    ("Reviews", "reviews"),
    ("Approved", "approved"),
    ("Messages", "messages"),
    ("Heard", "heard"),
    ("Faults", FAULT),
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
        let is_it = |name: &str| name == event || event == FAULT && name.starts_with(FAULT);
        self.events.iter().filter(|(name, _)| is_it(name)).map(|(_, times)| times).sum()
    }

    pub(crate) fn details(&self, counter: Counter) -> impl Iterator<Item = &str> {
        self.breaches.iter().filter(move |(counted, _)| *counted == counter).map(|(_, detail)| detail.as_str())
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.breaches.is_empty()
    }

    /// The first two lines of the table in docs/testing.md.
    pub(crate) fn table_head() -> String {
        let headings = COLUMNS.map(|(heading, _)| heading).join(" | ");
        format!("| Host | {headings} | Breaches | Seconds |\n|---|{}\n", "--:|".repeat(COLUMNS.len() + 2))
    }

    pub(crate) fn table_row(&self, host: &str, seconds: u64) -> String {
        let figures = COLUMNS.iter().map(|(_, event)| self.seen(event)).chain([self.breaches.len(), seconds as usize]);
        format!("| {host} | {} |\n", figures.map(with_commas).collect::<Vec<_>>().join(" | "))
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.breaches.extend(other.breaches);
        for (event, times) in other.events {
            *self.events.entry(event).or_default() += times;
        }
    }
}

fn with_commas(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.events.iter().try_for_each(|(event, times)| writeln!(f, "{times:6}  {event}"))?;
        writeln!(f, "Each of these must be zero:")?;
        COUNTERS.iter().try_for_each(|(counter, name)| writeln!(f, "{:6}  {name}", self.details(*counter).count()))
    }
}
