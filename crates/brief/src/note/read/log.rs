//! Which entries of a note that is kept as a log are the newest.

use super::dates::{Date, Stamp};
use super::outline::{LABEL_LEVEL, Part, own_parts};
use super::vocabulary::Topic;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    Newest,
    /// As new as another.
    Tied,
    /// Older than another, or in no order that we can tell.
    Superseded,
}

pub(super) struct Log {
    levels: [Entries; LABEL_LEVEL + 1],
    /// The date in the note's title.
    pub(super) date: Option<Date>,
    /// The latest date in a heading that may report work.
    pub(super) newest_date: Option<Date>,
}

impl Log {
    pub(super) fn of(title: Option<&Part>, parts: &[Part]) -> Self {
        let date = title.and_then(|title| Stamp::of(title.heading)?.date);
        let mut newest_date = date;
        let mut levels: [Vec<Stamp>; LABEL_LEVEL + 1] = Default::default();
        // A title is an entry too, where more notes follow in the same file.
        for part in
            title.filter(|title| title.level == 1).into_iter().chain(own_parts(parts).map(|index| &parts[index]))
        {
            let Some((stamp, stamps)) = Stamp::of(part.heading).zip(levels.get_mut(part.level)) else { continue };
            stamps.push(stamp);
            if !matches!(part.topic, Some(Topic::Files | Topic::Risks | Topic::Questions | Topic::Decisions)) {
                newest_date = newest_date.max(stamp.date);
            }
        }
        Self { levels: levels.map(|stamps| Entries::of(&stamps)), date, newest_date }
    }

    pub(super) fn age(&self, level: usize, stamp: Stamp) -> Age {
        let is_before_title = stamp.date.is_some() && stamp.date < self.date;
        match self.levels.get(level) {
            Some(entries) if !is_before_title => entries.age(stamp),
            _ => Age::Superseded,
        }
    }
}

/// The stamped headings of one level.
struct Entries {
    are_all_dated: bool,
    are_all_timed: bool,
    /// The latest place in time, and how many are there. `None` if they have no order.
    latest: Option<(Stamp, usize)>,
}

impl Entries {
    fn of(stamps: &[Stamp]) -> Self {
        let are_all_dated = stamps.iter().all(|stamp| stamp.date.is_some());
        let are_all_timed = are_all_dated && stamps.iter().all(|stamp| stamp.time.is_some());
        let mut entries = Self { are_all_dated, are_all_timed, latest: None };
        if are_all_dated || stamps.len() == 1 || stamps.iter().all(|stamp| stamp.sitting.is_some()) {
            let places: Vec<_> = stamps.iter().map(|&stamp| entries.place(stamp)).collect();
            let count = |latest: Stamp| places.iter().filter(|&&place| place == latest).count();
            entries.latest = places.iter().max().map(|&latest| (latest, count(latest)));
        }
        entries
    }

    /// As much of `stamp` as can be compared with all the others.
    fn place(&self, stamp: Stamp) -> Stamp {
        Stamp {
            date: stamp.date.filter(|_| self.are_all_dated),
            time: stamp.time.filter(|_| self.are_all_timed),
            ..stamp
        }
    }

    fn age(&self, stamp: Stamp) -> Age {
        match self.latest {
            Some((latest, 1)) if latest == self.place(stamp) => Age::Newest,
            Some((latest, _)) if latest == self.place(stamp) => Age::Tied,
            _ => Age::Superseded,
        }
    }
}
