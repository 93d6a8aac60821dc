//! Which entries of a note that is kept as a log are the newest.

use super::dates::{Date, Stamp};
use super::outline::{LABEL_LEVEL, Part};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    Newest,
    /// As new as another.
    Tied,
    /// Older than another, or in no order that we can tell.
    Superseded,
}

/// The stamped headings of one level.
#[derive(Clone, Copy, Default)]
struct Entries {
    count: usize,
    has_undated: bool,
    has_unnumbered: bool,
    /// The greatest stamp, and how many have it.
    latest: Option<(Stamp, usize)>,
    last_sitting: Option<u32>,
}

pub(super) struct Log {
    levels: [Entries; LABEL_LEVEL + 1],
    /// The date in the note's title.
    pub(super) date: Option<Date>,
    /// The latest date in any heading.
    pub(super) newest_date: Option<Date>,
}

impl Log {
    pub(super) fn of(title: Option<&Part>, parts: &[Part]) -> Self {
        let date = title.and_then(|title| Stamp::of(title.heading)?.date);
        let mut log = Self { levels: Default::default(), date, newest_date: date };
        // A title is an entry too, where more notes follow in the same file.
        for part in title.filter(|title| title.level == 1).into_iter().chain(parts) {
            let Some((stamp, entries)) = Stamp::of(part.heading).zip(log.levels.get_mut(part.level)) else { continue };
            log.newest_date = log.newest_date.max(stamp.date);
            entries.count += 1;
            entries.has_undated |= stamp.date.is_none();
            entries.has_unnumbered |= stamp.sitting.is_none();
            entries.last_sitting = entries.last_sitting.max(stamp.sitting);
            entries.latest = match entries.latest {
                Some((latest, count)) if latest == stamp => Some((latest, count + 1)),
                Some((latest, count)) if latest > stamp => Some((latest, count)),
                _ => Some((stamp, 1)),
            };
        }
        log
    }

    pub(super) fn age(&self, level: usize, stamp: Stamp) -> Age {
        let entries = self.levels.get(level).copied().unwrap_or_default();
        match entries.latest {
            _ if stamp.date.is_some() && stamp.date < self.date => Age::Superseded,
            _ if entries.count <= 1 => Age::Newest,
            Some((latest, 1)) if !entries.has_undated && latest == stamp => Age::Newest,
            Some((latest, _)) if !entries.has_undated && latest == stamp => Age::Tied,
            _ if entries.has_undated && !entries.has_unnumbered && stamp.sitting == entries.last_sitting => Age::Newest,
            _ => Age::Superseded,
        }
    }
}
