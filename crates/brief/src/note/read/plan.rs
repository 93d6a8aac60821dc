//! What each section is used for, from its heading and those above it.

use std::collections::HashMap;
use std::ops::Range;

use super::block::is_only_rank;
use super::dates::Stamp;
use super::items::has_open_box;
use super::lines::before_bracket;
use super::log::{Age, Log};
use super::marks::{Standing, heads_prohibitions, standing};
use super::outline::{Part, own_parts};
use super::vocabulary::{Sense, Topic, Words};

/// Below a longer log than this that grows at its top, the steps are likely as old as its first entry.
const MOST_ENTRIES_ABOVE: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Its own heading names the topic.
    Section(Topic),
    /// It is a part of the topic above it.
    Subsection(Topic),
    Kept,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) used_as: Use,
    /// Whether it speaks of the present.
    pub(super) is_current: bool,
    /// Whether it belongs to an entry of a log.
    pub(super) is_in_entry: bool,
}

/// A section of steps that is not known to be history.
pub(super) struct Candidate {
    /// Its own part and those below it.
    pub(super) parts: Range<usize>,
    pub(super) topic: Topic,
    pub(super) parent: Option<usize>,
    /// Whether it stands under a heading for one matter among several.
    pub(super) is_narrow: bool,
    /// Whether it is a part of a report on the state of the work.
    pub(super) is_in_status: bool,
    /// The entry of a log that it belongs to.
    pub(super) entry: Option<Stamp>,
    /// Whether that entry was added after the rest of the note.
    pub(super) is_update: bool,
    /// Whether entries were added to the note after it.
    pub(super) is_overtaken: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// One for each part. Those of a candidate are kept unless it is chosen.
    pub(super) places: Vec<Place>,
    pub(super) candidates: Vec<Candidate>,
    /// Whether a heading that we do not know may head the next steps.
    pub(super) has_hint: bool,
    /// Whether one may head work that remains.
    pub(super) has_later_hint: bool,
    /// Whether one says nothing but that, in an order of words that we do not know.
    pub(super) has_rival: bool,
    /// The last prominent section whose heading we do not know, and the last such that speaks of priority or time.
    pub(super) last_unknown: Option<usize>,
    pub(super) last_ranked: Option<usize>,
}

/// What a heading passes on to those below it.
#[derive(Clone, Copy, Default)]
struct Scope {
    level: usize,
    index: Option<usize>,
    topic: Option<Topic>,
    is_past: bool,
    /// Whether it is about one matter among several, and not the whole of the work.
    is_narrow: bool,
    entry: Option<Stamp>,
    is_update: bool,
}

impl Plan {
    pub(super) fn of(title: Option<&Part>, parts: &[Part]) -> Self {
        let (log, outermost) = (Log::of(title, parts), outermost_levels(parts));
        let mut plan = Self::default();
        let last_update = own_parts(parts).filter(|&index| is_update(&parts[index..], &log)).last();
        let entries: Vec<_> = own_parts(parts).filter(|&index| is_entry(&parts[index])).collect();
        let mut above = Vec::from_iter(title.filter(|title| title.level == 1).map(|title| title_scope(title, &log)));
        let (mut latest_date, mut older_entries) = (log.date, 0);
        while let Some(part) = parts.get(plan.places.len()) {
            above.retain(|scope| scope.level < part.level);
            let (index, parent) = (plan.places.len(), above.last().copied().unwrap_or_default());
            let own = part.topic.filter(|&topic| parent.admits(topic, part, &outermost));
            let scope = parent.enter(index, part, own, &log);
            let date = scope.entry.and_then(|entry| entry.date);
            older_entries += usize::from(parent.entry.is_none() && date.is_some() && date < latest_date);
            latest_date = latest_date.max(date);
            let is_buried = scope.entry.is_none() && older_entries > MOST_ENTRIES_ABOVE;
            let place = |used_as, is_current| Place { used_as, is_current, is_in_entry: scope.entry.is_some() };

            if let Some(topic) = own.filter(|topic| topic.holds_steps()) {
                let length = 1 + parts[index + 1..].iter().take_while(|below| below.level > part.level).count();
                plan.places.extend(std::iter::repeat_n(place(Use::Kept, false), length));
                let is_updated = !scope.is_update && last_update >= Some(index + length);
                let has_later_entry = latest_date.is_some() && latest_date < log.newest_date;
                let is_amid_log = scope.entry.is_none()
                    && entries.first().is_some_and(|&first| first < index)
                    && entries.last() >= Some(&(index + length));
                plan.candidates.extend((!scope.is_past).then_some(Candidate {
                    parts: index..index + length,
                    topic,
                    parent: parent.index,
                    is_narrow: parent.is_narrow,
                    is_in_status: parent.topic == Some(Topic::State),
                    entry: scope.entry,
                    is_update: scope.is_update,
                    is_overtaken: is_buried || is_amid_log || is_updated || has_later_entry,
                }));
                continue;
            }
            let is_prominent = !scope.is_past && !parent.is_narrow;
            plan.places.push(match (own, parent.topic) {
                (Some(topic), _) => place(Use::Section(topic), is_prominent),
                (None, Some(topic)) => place(Use::Subsection(topic), !scope.is_past),
                (None, None) => place(Use::Kept, !scope.is_past),
            });
            if is_prominent && scope.topic.is_none() {
                plan.note_unknown(index, &Words::of(before_bracket(part.heading)));
            }
            above.push(scope);
        }
        plan
    }

    /// Takes what a prominent heading that we do not know hints at.
    fn note_unknown(&mut self, index: usize, words: &Words) {
        let looks_ahead = words.contains(Sense::Ahead);
        self.has_hint |= looks_ahead;
        self.has_later_hint |= words.starts_with(Sense::Left);
        self.has_rival |= looks_ahead && words.contains(Sense::Work) && is_only_rank(words);
        self.last_unknown = Some(index);
        let is_reference = [Topic::Files, Topic::Notes].into_iter().any(|topic| words.contains(Sense::Names(topic)));
        if words.contains(Sense::Rank) && !is_reference {
            self.last_ranked = Some(index);
        }
    }

    /// Whether a current section, other than the candidates, has an unticked box.
    pub(super) fn has_unticked(&self, parts: &[Part]) -> bool {
        parts.iter().zip(&self.places).any(|(part, place)| place.is_current && part.body.iter().any(has_open_box))
    }
}

fn outermost_levels(parts: &[Part]) -> HashMap<Topic, usize> {
    let mut levels = HashMap::new();
    for (topic, level) in parts.iter().filter_map(|part| Some((part.topic?, part.level))) {
        levels.entry(topic).and_modify(|known: &mut usize| *known = level.min(*known)).or_insert(level);
    }
    levels
}

/// Whether `part` is a dated or numbered entry at the top level, and no section that we know.
fn is_entry(part: &Part) -> bool {
    part.level <= 2 && part.topic.is_none() && Stamp::of(part.heading).is_some()
}

/// Whether the first of `parts` was added to bring the note up to date.
fn is_update(parts: &[Part], log: &Log) -> bool {
    let Some((part, rest)) = parts.split_first() else { return false };
    let words = Words::of(part.heading);
    if part.topic.is_some() || !words.contains(Sense::Update) || part.is_history() {
        return false;
    }
    // "Last updated: 2026-03-02" heads nothing.
    let has_content =
        part.body.iter().any(|line| !line.is_blank()) || rest.first().is_some_and(|next| next.level > part.level);
    match Stamp::of(part.heading) {
        Some(stamp) => has_content && (stamp.date.is_none() || stamp.date >= log.date),
        None => has_content && Words::of(before_bracket(part.name())).is(Sense::Update),
    }
}

fn title_scope(title: &Part, log: &Log) -> Scope {
    let is_past = Stamp::of(title.heading).is_some_and(|stamp| log.age(1, stamp) != Age::Newest);
    Scope { level: 1, is_past, ..Scope::default() }
}

impl Scope {
    /// Whether `part`, directly below this scope, is about the `topic` that it names.
    fn admits(self, topic: Topic, part: &Part, outermost: &HashMap<Topic, usize>) -> bool {
        match self.topic {
            Some(Topic::KeptSections | Topic::Quotes | Topic::Barred | Topic::DoNotRedo) => false,
            _ if topic.holds_steps() => true,
            // Under "Done", "2. Verify" and "Task: add a test" are items.
            Some(Topic::Done) => part.remark().is_empty() && !part.heading.contains(char::is_numeric),
            Some(_) => true,
            None if self.is_past && matches!(topic, Topic::Goal | Topic::State) => false,
            // The "Goal" of one feature is not the note's, if that has its own.
            None => self.index.is_none() || outermost.get(&topic) == Some(&part.level),
        }
    }

    /// The scope of `part`, which is directly below this one and has `topic`.
    fn enter(self, index: usize, part: &Part, topic: Option<Topic>, log: &Log) -> Self {
        let stamp = Stamp::of(part.heading);
        let is_outdated = match stamp.map(|stamp| log.age(part.level, stamp)) {
            Some(Age::Superseded) => true,
            // "Done" and "Next steps" of one day belong together, but of two entries either may be the last.
            Some(Age::Tied) => topic.is_none(),
            _ => false,
        };
        let is_closed =
            topic.is_none() && (standing(part.heading) != Standing::Open || heads_prohibitions(part.heading));
        let is_broad = match topic {
            Some(topic) => matches!(topic, Topic::State | Topic::Done | Topic::Overview | Topic::Goal),
            None => stamp.is_some() || part.level == 1,
        };
        Self {
            level: part.level,
            index: Some(index),
            topic: topic.or(self.topic).filter(|topic| *topic != Topic::Overview),
            is_past: self.is_past || is_outdated || is_closed || part.is_history(),
            is_narrow: self.is_narrow || !is_broad,
            entry: stamp.or(self.entry),
            is_update: self.is_update || (stamp.is_some() && Words::of(part.heading).contains(Sense::Update)),
        }
    }
}
