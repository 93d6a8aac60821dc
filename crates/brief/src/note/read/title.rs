//! The note's title, and what it says of the work.

use super::dates::{has_date, without_months};
use super::facts::pair;
use super::lines::replace_each;
use super::outline::Part;
use super::topic::topic;
use super::vocabulary::{GENERIC, Sense, Topic, Words};
use crate::markdown::joined;

/// A word such as "Handoff" is looked for among so many characters.
const LONGEST_TITLE: usize = 120;

/// Words that open a title and say nothing about the work.
const TITLE_OPENINGS: [&str; 9] =
    ["session handoff", "handoff", "hand-off", "handover", "交接文档", "交接", "인수인계", "핸드오프", "checkpoint"];

/// Whether the first of `parts` is the note's title, and no section.
pub(super) fn starts_with_title(parts: &[Part]) -> bool {
    let Some((first, rest)) = parts.split_first() else { return false };
    let is_over_all = first.level == 1 && rest.iter().all(|part| part.level > 1);
    match first.topic {
        None => first.level == 1 || after_opening(first.heading).is_some(),
        Some(Topic::Goal) => false,
        Some(Topic::Next | Topic::Later) => is_over_all && rest.iter().any(|part| part.topic == Some(Topic::Next)),
        Some(_) => is_over_all && rest.iter().any(|part| part.topic.is_some()),
    }
}

/// A title without `Handoff:` or the like.
pub(super) fn without_opening(heading: &str) -> &str {
    after_opening(heading).unwrap_or(heading)
}

fn after_opening(heading: &str) -> Option<&str> {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let rest = TITLE_OPENINGS.iter().find_map(|opening| {
        heading.split_at_checked(opening.len()).filter(|(start, _)| start.eq_ignore_ascii_case(opening))
    });
    let rest = rest?.1.trim_start();
    let after_mark = rest.strip_prefix([':', '：', '—', '–', '-']);
    // A run's brief is titled with the run's id, which names no work.
    let names_nothing = rest.is_empty() || rest.eq_ignore_ascii_case(".md") || rest.starts_with("handover-");
    after_mark.map(str::trim_start).or(names_nothing.then_some(""))
}

/// The pieces of a title that name the work.
pub(super) fn subject(title: &str) -> String {
    let marked = replace_each(title, &[" — ", " – ", " - ", " · ", " | ", " @ ", "——"], "\n");
    let pieces = joined(marked.lines().filter_map(work_in), "\n");
    if pieces == marked { title.into() } else { pieces.replace('\n', " — ") }
}

fn work_in(piece: &str) -> Option<&str> {
    if pair(piece).is_some_and(|(key, _)| Words::of(key).is(Sense::Branch)) {
        return None;
    }
    let piece = without_generic_label(piece);
    let (name, bracketed) = piece.split_once(['(', '（']).unwrap_or((piece, ""));
    if is_generic(name) {
        // What stands in brackets after a date is a remark on that.
        let is_remark = has_date(name) || is_generic(bracketed) || Words::of(bracketed).contains(Sense::AboutTheNote);
        return (!is_remark).then(|| bracketed.trim_end_matches([')', '）']));
    }
    let work = before_handoff(name).or_else(|| after_handoff(piece));
    // "Progress handoff" names a section, and no work.
    topic(work.unwrap_or(name)).is_none().then(|| work.unwrap_or(piece))
}

fn without_generic_label(piece: &str) -> &str {
    match piece.split_once([':', '：']) {
        Some((label, rest)) if is_generic(label) && !label.ends_with(char::is_numeric) => rest.trim(),
        _ => piece,
    }
}

/// "Shop" of "Shop session handoff notes", but nothing of "Fix the handoff".
fn before_handoff(name: &str) -> Option<&str> {
    let (work, _) = cuts(name).find(|(_, rest)| {
        let words = Words::of(rest);
        let owners = words.leading(&[Sense::Owner]);
        let is_in_sentence = owners == 0 && rest.starts_with(char::is_lowercase);
        words.end_of(Sense::Handoff, owners).is_some() && words.is_generic() && !is_in_sentence
    })?;
    (!Words::of(work).ends_with(Sense::Governs)).then(|| work.trim_end_matches([' ', '-', '_']))
}

/// "Shop" of "Handoff for Shop".
fn after_handoff(piece: &str) -> Option<&str> {
    let opens = |(opening, _): &(&str, &str)| {
        let words = Words::of(opening);
        words.starts_with(Sense::Handoff) && words.has_only(&[Sense::Handoff, Sense::Link])
    };
    // In "Handoff reader", the word is a part of the name.
    cuts(piece).filter(opens).last().map(|(_, work)| work).filter(|work| !work.starts_with(char::is_lowercase))
}

/// The text before and from each word but the first.
fn cuts(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_short = text.chars().nth(LONGEST_TITLE).is_none();
    let cuts = text.char_indices().skip(1).take_while(move |_| is_short).map(|(at, _)| text.split_at(at));
    let is_latin = |c: char| c.is_alphabetic() && c <= '\u{24f}';
    cuts.filter(move |(before, rest)| {
        rest.starts_with(char::is_alphabetic) && !(before.ends_with(is_latin) && rest.starts_with(is_latin))
    })
}

/// Whether the text could stand on any note: a date, "Session handoff", or both.
pub(super) fn is_generic(text: &str) -> bool {
    let is_dated = has_date(text);
    let words = Words::of(&if is_dated { without_months(text) } else { text.into() });
    let rest = words.len() - words.leading(&GENERIC);
    // A word after a date tells the time of day, in any way.
    rest == 0 || (is_dated && rest == 1 && !text.trim_end().ends_with(char::is_numeric))
}
