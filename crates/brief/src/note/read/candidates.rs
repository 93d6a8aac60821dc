//! Choosing among the sections that may hold the next steps.

use std::collections::HashSet;

use super::dates::Stamp;
use super::items::items;
use super::lines::before_bracket;
use super::outline::{LABEL_LEVEL, Part};
use super::plan::{Candidate, Plan};
use super::vocabulary::{Sense, Topic, Words};

/// A note with more lists of steps than these has not been kept in order.
const MOST_LISTS: usize = 2;
/// The same, where their headings name groups.
const MOST_GROUPS: usize = 4;
const LONGEST_LATER_LIST: usize = 7;

/// The current sections, in the order of their steps. `None` if we cannot tell which they are.
pub(super) fn choose<'p>(plan: &'p Plan, parts: &[Part]) -> Option<Vec<&'p Candidate>> {
    let with_topic = |topic: Topic| plan.candidates.iter().filter(move |candidate| candidate.topic == topic);
    let next: Vec<_> = with_topic(Topic::Next).collect();
    // Beside so many lists of single matters, nothing shows that the general one was kept up.
    if next.iter().filter(|candidate| candidate.is_narrow).count() >= MOST_LISTS && !are_groups(&next, parts) {
        return None;
    }
    let mut chosen = current(next, parts)?;
    let Some(first) = chosen.first() else {
        // The "To do" of one matter may be a small part of what is left.
        let later = current(with_topic(Topic::Later).collect(), parts)?;
        let is_part = |later: &&Candidate| later.is_narrow || plan.last_ranked >= Some(later.parts.end);
        return (!plan.has_hint && !later.iter().any(is_part)).then_some(later);
    };
    let is_updated = with_topic(Topic::Later).any(|later| later.is_update && later.entry != first.entry);
    if is_updated || plan.has_rival || may_miss_the_list(first, plan, parts) {
        return None;
    }
    let belongs = |later: &&Candidate| later.entry == first.entry && (!later.is_narrow || later.parent == first.parent);
    // The next steps stand without the later ones, which are then kept as they were written.
    let later = current(with_topic(Topic::Later).filter(belongs).collect(), parts).unwrap_or_default();
    chosen.extend(later.into_iter().filter(|later| !is_backlog(&parts[later.parts.clone()])));
    Some(chosen)
}

/// A long list without boxes gathers ideas and known flaws beside the work.
fn is_backlog(parts: &[Part]) -> bool {
    let all = || parts.iter().flat_map(|part| items(part.body));
    all().count() > LONGEST_LATER_LIST && all().all(|item| item.is_checked.is_none())
}

/// Whether what comes first may stand elsewhere, under a heading that we do not know.
fn may_miss_the_list(candidate: &Candidate, plan: &Plan, parts: &[Part]) -> bool {
    let part = &parts[candidate.parts.start];
    // A line such as "Next: see the list above" may only point there.
    let is_one_line = part.level == LABEL_LEVEL && !part.remark().is_empty();
    // "Next steps after the tests pass" leaves out how to make them pass.
    let waits = Words::of(before_bracket(part.name())).contains(Sense::Condition);
    (is_one_line && (plan.has_hint || plan.has_later_hint))
        || (candidate.is_narrow && (plan.has_hint || plan.last_unknown >= Some(candidate.parts.end)))
        || (waits && plan.has_unticked(parts))
}

fn current<'c>(mut candidates: Vec<&'c Candidate>, parts: &[Part]) -> Option<Vec<&'c Candidate>> {
    prefer(&mut candidates, |candidate| !candidate.is_narrow);
    // Undated steps above a log are the ones that are kept up to date, unless the log says that it updates them.
    let is_above_log = candidates.first().is_some_and(|first| first.entry.is_none());
    if is_above_log && !candidates.iter().any(|candidate| candidate.is_update) {
        candidates.retain(|candidate| candidate.entry.is_none());
    }
    // What a status calls open sums up the list that has a section of its own.
    if candidates.iter().all(|candidate| candidate.topic == Topic::Later && candidate.entry.is_none()) {
        prefer(&mut candidates, |candidate| !candidate.is_in_status);
    }
    let are_siblings =
        candidates.windows(2).all(|pair| (pair[0].parent, pair[0].entry) == (pair[1].parent, pair[1].entry));
    let is_overtaken = candidates.iter().any(|candidate| candidate.is_overtaken);
    let is_one_plan = are_distinct(&candidates, parts) || are_groups(&candidates, parts);
    (are_siblings && is_one_plan && !is_overtaken).then_some(candidates)
}

/// Keeps the candidates that are `better`, if any is.
fn prefer(candidates: &mut Vec<&Candidate>, better: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(|candidate| better(candidate)) {
        candidates.retain(|candidate| better(candidate));
    }
}

/// The same heading twice is one list from two days.
fn are_distinct(candidates: &[&Candidate], parts: &[Part]) -> bool {
    let name = |candidate: &&Candidate| {
        let mut pieces = parts[candidate.parts.start].name().split(['(', '（']);
        Words::of(pieces.find(|piece| piece.contains(char::is_alphabetic)).unwrap_or_default()).as_str().to_owned()
    };
    candidates.len() <= MOST_LISTS && candidates.iter().map(name).collect::<HashSet<_>>().len() == candidates.len()
}

/// Whether they are one list in groups, as "Next steps: backend" and "Next steps: frontend" straight after it are.
fn are_groups(candidates: &[&Candidate], parts: &[Part]) -> bool {
    let mut names = HashSet::new();
    let names_a_group = |candidate: &&Candidate| {
        let remark = parts[candidate.parts.start].remark();
        let words = Words::of(remark);
        let tells_time = Stamp::of(remark).is_some() || words.is_generic() || words.contains(Sense::Update);
        !tells_time && names.insert(words.as_str().to_owned())
    };
    candidates.len() <= MOST_GROUPS
        && candidates.windows(2).all(|pair| pair[0].parts.end == pair[1].parts.start)
        && candidates.iter().all(names_a_group)
}
