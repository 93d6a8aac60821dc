//! The title, and the goal of a note that has no section for it.

use super::dates::{has_date, without_months};
use super::facts::pair;
use super::items::{after_bullet, items};
use super::lines::{Line, Role, replace_each, verbatim};
use super::outline::Part;
use super::topic::topic;
use super::vocabulary::{Sense, Topic, Words};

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
pub(super) fn title(heading: &str) -> &str {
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

/// A line such as `Goal: ship it` in the introduction, else what the title and the first prose say of the work.
pub(super) fn stand_in(title: &str, introduction: &[Line], parts: &[Part]) -> String {
    let stated = items(introduction).find_map(|item| {
        let lines = [&item.first].into_iter().chain(item.rest).filter(|line| line.role == Role::Prose);
        let mut from_key = lines.skip_while(|line| goal_in(line.text).is_none());
        let first = goal_in(from_key.next()?.text)?;
        let wrapped = from_key.take_while(|line| pair(line.text).is_none()).map(|line| line.text.trim());
        Some([first].into_iter().chain(wrapped).collect::<Vec<_>>().join("\n"))
    });
    if let Some(goal) = stated {
        return goal;
    }
    let opening = |part: &Part| {
        let text = format!("{}\n\n{}", part.remark(), about_the_work(part.body, 1));
        (!text.trim().is_empty() && !part.is_history()).then(|| text.trim().to_owned())
    };
    let overview = parts.iter().filter(|part| part.topic == Some(Topic::Overview)).find_map(opening);
    // A quotation at the top mostly says how to read the note.
    let is_quotation = |line: &&Line| line.role == Role::Prose && line.text.starts_with('>');
    let unquoted = || introduction.iter().filter(|line| !is_quotation(line)).copied().collect::<Vec<_>>();
    let prose = overview.unwrap_or_else(|| about_the_work(&unquoted(), usize::MAX));
    let goal = format!("{}\n\n{prose}", subject(title));
    if !goal.trim().is_empty() {
        return goal.trim().into();
    }
    let mut backgrounds = parts.iter().filter(|part| Words::of(part.name()).is(Sense::Background));
    backgrounds.find_map(opening).unwrap_or_else(|| about_the_work(introduction, usize::MAX))
}

fn goal_in(line: &str) -> Option<&str> {
    pair(line)
        .filter(|(key, value)| !value.is_empty() && Words::of(key).name() == Some(Topic::Goal))
        .map(|(_, value)| value)
}

/// The first `most` paragraphs, without what is about the note: its date, its writer, how to read it.
fn about_the_work(lines: &[Line], most: usize) -> String {
    let paragraphs = lines.split(Line::is_blank).filter(|paragraph| !paragraph.first().is_some_and(is_about_the_note));
    let texts = paragraphs.map(|paragraph| {
        let kept = paragraph.iter().filter(|line| line.role != Role::Prose || !is_metadata(line.text));
        verbatim(&kept.copied().collect::<Vec<_>>())
    });
    texts.filter(|text| !text.is_empty()).take(most).collect::<Vec<_>>().join("\n\n")
}

fn is_about_the_note(line: &Line) -> bool {
    let words = Words::of(line.text);
    let is_set_off = line.text.starts_with(['>', '*', '_']);
    line.role == Role::Prose
        && (words.starts_with(Sense::AboutTheNote) || (is_set_off && words.contains(Sense::AboutTheNote)))
}

fn is_metadata(line: &str) -> bool {
    let line = line.trim().trim_start_matches(['>', '_', ' ']);
    let has_bold_key = line.starts_with("**") && pair(line).is_some_and(|(key, _)| Words::of(key).len() <= 4);
    let line = after_bullet(line).unwrap_or(line);
    match line.split_once([':', '：']) {
        _ if line.starts_with('|') => true,
        Some((key, _)) if Words::of(key).name() == Some(Topic::Overview) => false,
        Some(_) if has_bold_key => true,
        Some((key, value)) if is_generic(key) => {
            let is_short = value.split_whitespace().count() <= 2 && value.is_ascii();
            has_date(line) || is_generic(value) || is_short || key.contains("**")
        }
        _ => is_generic(line),
    }
}

/// The pieces of a title that name the work.
fn subject(title: &str) -> String {
    let marked = replace_each(title, &[" — ", " – ", " - ", " · ", " | ", " @ ", "——"], "\n");
    let pieces: Vec<_> = marked.lines().filter_map(work_in).collect();
    if pieces.join("\n") == marked { title.into() } else { pieces.join(" — ") }
}

fn work_in(piece: &str) -> Option<&str> {
    if pair(piece).is_some_and(|(key, _)| Words::of(key).is(Sense::Branch)) {
        return None;
    }
    let piece = without_generic_label(piece);
    let (name, bracketed) = piece.split_once(['(', '（']).unwrap_or((piece, ""));
    if !is_generic(name) {
        return topic(name).is_none().then_some(piece);
    }
    // What stands in brackets after a date is a remark on that.
    (!has_date(name) && !is_generic(bracketed)).then(|| bracketed.trim_end_matches([')', '）']))
}

fn without_generic_label(piece: &str) -> &str {
    match piece.split_once([':', '：']) {
        Some((label, rest)) if is_generic(label) && !label.ends_with(char::is_numeric) => rest.trim(),
        _ => piece,
    }
}

/// Whether the text could stand on any note: a date, "Session handoff", or both.
fn is_generic(text: &str) -> bool {
    let is_dated = has_date(text);
    let words = Words::of(&if is_dated { without_months(text) } else { text.into() });
    let rest = words.len() - words.leading(&[Sense::Generic, Sense::Padding]);
    // A word after a date tells the time of day, in any way.
    rest == 0 || (is_dated && rest == 1 && !text.trim_end().ends_with(char::is_numeric))
}
