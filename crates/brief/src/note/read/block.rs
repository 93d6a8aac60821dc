//! The headings and labels within a section of steps, and what each of them heads.

use super::dates::Stamp;
use super::fill::LONGEST_GROUP_NAME;
use super::items::{Item, after_bullet, has_open_box, is_filler, items};
use super::lines::{Line, Role, before_bracket, indentation};
use super::marks::{Standing, clauses, heads_prohibitions, standing};
use super::outline::{LABEL_LEVEL, Part, is_bold, stands_alone};
use super::prose::says_nothing_is_left;
use super::vocabulary::{Sense, Topic, Words};

/// Fewer only name a matter, as in "Next: the importer".
const FEWEST_WORDS_OF_A_STEP: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// One step, which has a number.
    Numbered,
    /// Steps, by their urgency or their checkboxes.
    Group,
    Finished,
    /// Another field of the brief.
    Field(Topic),
    /// No steps, and no field either.
    Aside,
    /// Perhaps history, and perhaps not.
    Doubtful,
    /// Only what stands around it can tell.
    Unknown,
}

/// A section's lines before its first label, and each label with its lines.
pub(super) fn labels<'a>(body: &'a [Line<'a>]) -> (&'a [Line<'a>], Vec<Part<'a>>) {
    let starts: Vec<_> = (0..body.len()).filter(|&index| is_label(&body[index], &body[index + 1..])).collect();
    let ends = starts.iter().skip(1).copied().chain([body.len()]);
    let parts = starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| Part { body: &body[start + 1..end], ..Part::new(LABEL_LEVEL, body[start].text.trim()) });
    let mut parts: Vec<_> = parts.collect();
    let lead = &body[..starts.first().copied().unwrap_or(body.len())];
    // Labels after a numbered one are its details, up to the next that stands on its own.
    if parts.iter().any(|part| is_numbered(part.heading)) {
        let (mut merged, mut open) = (Vec::<Part>::new(), None);
        for (part, &start) in parts.into_iter().zip(&starts) {
            let end = start + 1 + part.body.len();
            match (merged.last_mut(), open) {
                (Some(step), Some(from)) if matches!(kind(&part, &[]), Kind::Unknown | Kind::Aside) => {
                    step.body = &body[from..end];
                }
                _ => {
                    open = is_numbered(part.heading).then_some(start + 1);
                    merged.push(part);
                }
            }
        }
        parts = merged;
    }
    (lead, parts)
}

fn is_label(line: &Line, following: &[Line]) -> bool {
    let text = line.text.trim();
    if line.role != Role::Prose || text.is_empty() || indentation(line.text) > 1 || after_bullet(text).is_some() {
        return false;
    }
    let Some(next) = following.iter().find(|line| !line.is_blank()) else {
        return text.starts_with("**") && is_numbered(text);
    };
    let heads_list = after_bullet(next.text.trim_start()).is_some() || next.text.starts_with('|');
    let is_named = || Words::of(text).name().is_some() && next.role == Role::Prose;
    (text.starts_with("**") && is_numbered(text))
        || (stands_alone(text) && !text.starts_with('|') && (heads_list || is_named()))
}

/// What `part` heads, given the subsections `below` it.
pub(super) fn kind(part: &Part, below: &[Part]) -> Kind {
    // Of a sentence that leads into a list, only the end is about the list.
    let heading = if is_sentence(part) { part.heading.rsplit(". ").next().unwrap_or_default() } else { part.heading };
    by_mark(part, heading)
        .or_else(|| by_topic(part))
        .unwrap_or_else(|| if is_numbered(part.heading) { of_numbered(part) } else { by_words(part, heading, below) })
}

fn by_mark(part: &Part, heading: &str) -> Option<Kind> {
    if part.topic == Some(Topic::Done) {
        return Some(if part.remark().is_empty() { Kind::Field(Topic::Done) } else { Kind::Finished });
    }
    match standing(heading) {
        Standing::Finished if is_sentence(part) && heading.len() > LONGEST_GROUP_NAME => Some(Kind::Doubtful),
        Standing::Finished if !part.topic.is_some_and(Topic::holds_steps) => Some(Kind::Finished),
        Standing::Mixed => Some(Kind::Doubtful),
        Standing::Barred if part.topic != Some(Topic::DoNotRedo) => Some(Kind::Field(Topic::Barred)),
        _ => None,
    }
}

fn by_topic(part: &Part) -> Option<Kind> {
    let (is_numbered, has_remark) = (is_numbered(part.heading), !part.remark().is_empty());
    match part.topic? {
        Topic::Next | Topic::Later if part.is_history() => Some(Kind::Aside),
        Topic::Next | Topic::Later if is_numbered && has_remark => None,
        Topic::Next | Topic::Later => Some(Kind::Group),
        Topic::State if part.body.iter().any(has_open_box) => Some(Kind::Group),
        // "3. Verify" and "Task: add a test" are steps.
        Topic::Verify | Topic::Goal if is_numbered || has_remark => Some(Kind::Numbered),
        Topic::Goal | Topic::Overview => Some(Kind::Aside),
        topic => Some(Kind::Field(topic)),
    }
}

fn of_numbered(part: &Part) -> Kind {
    // A table alone is something to look up.
    let is_table = items(part.body).next().is_some() && items(part.body).all(|item| item.is_table());
    let name = Words::of(before_bracket(part.name()));
    let is_report = name.part(name.leading(&[Sense::Counter])..name.len()).is(Sense::Names(Topic::State));
    if is_only_rank(&Words::of(part.heading)) {
        Kind::Group
    } else if is_table || is_report {
        Kind::Doubtful
    } else {
        Kind::Numbered
    }
}

fn by_words(part: &Part, heading: &str, below: &[Part]) -> Kind {
    let words = Words::of(heading);
    let is_ranked = words.starts_with(Sense::Rank) || clauses(heading).iter().any(is_only_rank);
    let is_past = words.contains(Sense::Past) && words.has_only(&[Sense::Past, Sense::Padding]);
    if below.is_empty() && is_all_ticked(part) {
        Kind::Group
    } else if Stamp::of(heading).is_some() && !is_ranked {
        if part.is_history() { Kind::Aside } else { Kind::Doubtful }
    } else if heads_prohibitions(heading) {
        Kind::Field(Topic::Barred)
    } else if words.starts_with(Sense::Explains) || is_past || is_empty(part) {
        Kind::Aside
    } else if is_ranked {
        Kind::Group
    } else if words.starts_with(Sense::Past) || words.is(Sense::Update) || hides_prohibition(&words, part) {
        Kind::Doubtful
    } else if [part].into_iter().chain(below).any(|part| part.body.iter().any(has_open_box)) {
        Kind::Group
    } else if words.contains(Sense::Finished) {
        Kind::Doubtful
    } else {
        Kind::Unknown
    }
}

fn is_all_ticked(part: &Part) -> bool {
    items(part.body).next().is_some() && items(part.body).all(|item| item.is_checked == Some(true))
}

/// Whether a label is prose that leads into a list, and no title.
pub(super) fn is_sentence(part: &Part) -> bool {
    part.level == LABEL_LEVEL && !part.heading.starts_with("**")
}

/// Whether an unknown heading may well head something else than steps, as "Deployment notes" and "If it fails" do.
pub(super) fn may_head_no_steps(part: &Part) -> bool {
    let words = Words::of(before_bracket(part.heading));
    let topic = words.closing_name();
    words.starts_with(Sense::Condition)
        || topic.is_some_and(|topic| {
            !topic.holds_steps() && !matches!(topic, Topic::Goal | Topic::Overview | Topic::Verify)
        })
}

/// Whether a heading is worth repeating on each step below it. "Priority 2" is not, since the order says as much.
pub(super) fn names_its_steps(part: &Part) -> bool {
    let words = Words::of(part.heading);
    let is_title = part.level < LABEL_LEVEL || is_bold(part.heading) || is_only_rank(&words);
    let is_count = part.heading.contains(char::is_numeric) && is_only_rank(&words);
    let is_plain = part.topic == Some(Topic::Next) && !words.contains(Sense::Counter);
    is_title && !is_count && !is_plain && part.heading.chars().count() <= LONGEST_GROUP_NAME
}

pub(super) fn is_only_rank(words: &Words) -> bool {
    words.has_only(&[Sense::Rank, Sense::Counter, Sense::Padding, Sense::Work])
}

fn hides_prohibition(words: &Words, part: &Part) -> bool {
    let is_barred = words.contains(Sense::Names(Topic::Barred)) || words.contains(Sense::BanEnding);
    is_barred || (is_sentence(part) && words.contains(Sense::BanOpening))
}

/// Whether the body says only that there is nothing.
fn is_empty(part: &Part) -> bool {
    let mut items = items(part.body);
    let says_so = items.next().is_some_and(|item| is_filler(item.first.text) || says_nothing_is_left(item.first.text));
    says_so && items.next().is_none()
}

/// Whether a heading starts as `2.`, `3-A`, `Task 2`, `Worker 2:` and `第1步` do.
fn is_numbered(heading: &str) -> bool {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let Some((before, after)) = heading.split_once(char::is_numeric) else {
        return heading.split_once(['.', ')', '、']).is_some_and(|(mark, _)| mark.chars().count() == 1);
    };
    let is_date = Stamp::of(heading.split(char::is_alphabetic).next().unwrap_or_default()).is_some();
    let counts_anything = before.ends_with(' ') && Words::of(before).len() == 1 && after.starts_with(": ");
    !is_date && !before.contains(['(', '（']) && (counts_anything || Words::of(before).has_only(&[Sense::Counter]))
}

/// Each outermost of `parts`, with those below it.
pub(super) fn children<'p, 'a>(mut parts: &'p [Part<'a>]) -> impl Iterator<Item = (&'p Part<'a>, &'p [Part<'a>])> {
    std::iter::from_fn(move || {
        let (child, rest) = parts.split_first()?;
        let (below, rest) = rest.split_at(rest.iter().take_while(|part| part.level > child.level).count());
        parts = rest;
        Some((child, below))
    })
}

/// The number that the list under a heading starts at. Above 1, it goes on from an earlier list.
pub(super) fn first_number(block: &Part) -> Option<u32> {
    let first = block.body.iter().find(|line| !line.is_blank())?;
    first.text.split_once(". ")?.0.trim().parse().ok()
}

/// Whether a section goes on to list steps, whatever its heading remarks.
pub(super) fn lists_steps(part: &Part, below: &[Part]) -> bool {
    let (lead, labelled) = labels(part.body);
    let is_list = |item: Item| item.is_listed || item.is_table();
    if below.is_empty() && items(lead).next().is_some_and(|first| !is_list(first)) {
        return false;
    }
    items(lead).any(is_list)
        || labelled.iter().any(|label| !matches!(kind(label, &[]), Kind::Aside | Kind::Field(_)))
        || children(below).any(|(child, below)| matches!(kind(child, below), Kind::Numbered | Kind::Group))
}

/// Whether `remark` says enough to be a step, and all `below` it may be its details.
pub(super) fn states_one_step(remark: &str, below: &[Part]) -> bool {
    let is_detail = |part: &Part| matches!(kind(part, &[]), Kind::Unknown | Kind::Aside | Kind::Field(_));
    Words::of(remark).len() >= FEWEST_WORDS_OF_A_STEP && below.iter().all(|part| is_detail(part) && !part.is_history())
}
