//! What each section is used for, from its heading and those above it.

use std::collections::HashMap;

use super::candidates::Candidate;
use super::dates::Stamp;
use super::log::{Age, Log};
use super::marks::{Standing, heads_prohibitions, standing};
use super::outline::Part;
use super::vocabulary::{Sense, Topic, Words};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Its own heading names the topic.
    Section(Topic),
    /// It is a part of the topic above it.
    Subsection(Topic),
    Kept,
}

pub(super) struct Plan {
    /// For each part its use, and whether it speaks of the present. Those of a candidate are kept unless it is chosen.
    pub(super) uses: Vec<(Use, bool)>,
    pub(super) candidates: Vec<Candidate>,
    /// Whether a heading that we do not know may head the next steps.
    pub(super) has_hint: bool,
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
        let log = Log::of(title, parts);
        let mut outermost = HashMap::new();
        for (topic, level) in parts.iter().filter_map(|part| Some((part.topic?, part.level))) {
            outermost.entry(topic).and_modify(|known: &mut usize| *known = level.min(*known)).or_insert(level);
        }
        let mut plan = Self { uses: Vec::with_capacity(parts.len()), candidates: Vec::new(), has_hint: false };
        let mut above = Vec::from_iter(title.filter(|title| title.level == 1).map(|title| title_scope(title, &log)));
        while let Some(part) = parts.get(plan.uses.len()) {
            above.retain(|scope| scope.level < part.level);
            let (index, parent) = (plan.uses.len(), above.last().copied().unwrap_or_default());
            let own = part.topic.filter(|&topic| match parent.topic {
                Some(Topic::KeptSections | Topic::Quotes | Topic::Barred | Topic::DoNotRedo) => false,
                // Under "Done", "2. Verify" and "Task: add a test" are items.
                Some(Topic::Done) => {
                    topic.holds_steps() || (part.remark().is_empty() && !part.heading.contains(char::is_numeric))
                }
                _ if topic.holds_steps() => true,
                Some(_) => true,
                None if parent.is_past && matches!(topic, Topic::Goal | Topic::State) => false,
                // The "Goal" of one feature is not the note's, if that has its own.
                None => parent.index.is_none() || outermost.get(&topic) == Some(&part.level),
            });
            let scope = parent.enter(index, part, own, &log);
            match (own, parent.topic) {
                (Some(topic), _) if topic.holds_steps() => {
                    let length = 1 + parts[index + 1..].iter().take_while(|below| below.level > part.level).count();
                    plan.uses.extend(std::iter::repeat_n((Use::Kept, false), length));
                    plan.candidates.extend((!scope.is_past).then_some(Candidate {
                        parts: index..index + length,
                        topic,
                        parent: parent.index,
                        is_narrow: parent.is_narrow,
                        entry: scope.entry,
                        is_update: scope.is_update
                            || scope.entry.is_some_and(|entry| log.date.is_some() && entry.date > log.date),
                    }));
                    continue;
                }
                (Some(topic), _) => plan.uses.push((Use::Section(topic), !scope.is_past && !parent.is_narrow)),
                (None, Some(topic)) => plan.uses.push((Use::Subsection(topic), !scope.is_past)),
                (None, None) => {
                    plan.has_hint |=
                        !scope.is_past && !parent.is_narrow && Words::of(part.heading).contains(Sense::Ahead);
                    plan.uses.push((Use::Kept, !scope.is_past));
                }
            }
            above.push(scope);
        }
        plan
    }
}

fn title_scope(title: &Part, log: &Log) -> Scope {
    let is_past = Stamp::of(title.heading).is_some_and(|stamp| log.age(1, stamp) != Age::Newest);
    Scope { level: 1, is_past, ..Scope::default() }
}

impl Scope {
    /// The scope of `part`, which is directly below this one and has `topic`.
    fn enter(self, index: usize, part: &Part, topic: Option<Topic>, log: &Log) -> Self {
        let stamp = Stamp::of(part.heading);
        let is_outdated = match stamp.map(|stamp| log.age(part.level, stamp)) {
            Some(Age::Superseded) => true,
            // "Done (3 March)" and "Next steps (3 March)" belong together, but of two entries of one day either may be last.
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
