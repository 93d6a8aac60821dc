//! Choosing among the sections that may hold the next steps.

use std::collections::HashSet;
use std::ops::Range;

use super::dates::Stamp;
use super::outline::Part;
use super::vocabulary::{Topic, Words};

/// A note with more lists of steps than these has not been kept in order.
const MOST_LISTS: usize = 2;

/// A section of steps that is not known to be history.
pub(super) struct Candidate {
    /// Its own part and those below it.
    pub(super) parts: Range<usize>,
    pub(super) topic: Topic,
    pub(super) parent: Option<usize>,
    /// Whether it stands under a heading for one matter among several.
    pub(super) is_narrow: bool,
    /// The entry of a log that it belongs to.
    pub(super) entry: Option<Stamp>,
    /// Whether that entry was added after the rest of the note.
    pub(super) is_update: bool,
    /// Whether entries were added to the note after it.
    pub(super) is_overtaken: bool,
}

/// The current sections, in the order of their steps. `None` if we cannot tell which they are.
///
/// With `has_hint`, a heading that we do not know may head what comes first.
pub(super) fn choose<'c>(candidates: &'c [Candidate], parts: &[Part], has_hint: bool) -> Option<Vec<&'c Candidate>> {
    let with_topic = |topic: Topic| candidates.iter().filter(move |candidate| candidate.topic == topic);
    let mut chosen = current(with_topic(Topic::Next).collect(), parts)?;
    let Some(first) = chosen.first() else {
        // The "To do" of one matter may be a small part of what is left.
        let later = current(with_topic(Topic::Later).collect(), parts)?;
        return (!has_hint && !later.iter().any(|later| later.is_narrow)).then_some(later);
    };
    if with_topic(Topic::Later).any(|later| later.is_update && later.entry != first.entry) {
        return None;
    }
    let belongs = |later: &&Candidate| later.entry == first.entry && (!later.is_narrow || later.parent == first.parent);
    // The next steps stand without the later ones, which are then kept as they were written.
    chosen.extend(current(with_topic(Topic::Later).filter(belongs).collect(), parts).unwrap_or_default());
    Some(chosen)
}

fn current<'c>(mut candidates: Vec<&'c Candidate>, parts: &[Part]) -> Option<Vec<&'c Candidate>> {
    if candidates.iter().any(|candidate| !candidate.is_narrow) {
        candidates.retain(|candidate| !candidate.is_narrow);
    }
    // Undated steps above a log are the ones that are kept up to date, unless the log says that it updates them.
    let is_above_log = candidates.first().is_some_and(|first| first.entry.is_none());
    if is_above_log && !candidates.iter().any(|candidate| candidate.is_update) {
        candidates.retain(|candidate| candidate.entry.is_none());
    }
    let are_siblings =
        candidates.windows(2).all(|pair| (pair[0].parent, pair[0].entry) == (pair[1].parent, pair[1].entry));
    // The same heading twice is one list from two days.
    let name = |candidate: &&Candidate| {
        let heading = parts[candidate.parts.start].name();
        Words::of(heading.split(['(', '（']).find(|piece| piece.contains(char::is_alphabetic)).unwrap_or(heading))
            .as_str()
            .to_owned()
    };
    let names: HashSet<_> = candidates.iter().map(name).collect();
    let are_distinct = names.len() == candidates.len() && candidates.len() <= MOST_LISTS;
    let is_overtaken = candidates.iter().any(|candidate| candidate.is_overtaken);
    (are_siblings && are_distinct && !is_overtaken).then_some(candidates)
}
