//! The goal of a note that has no section for it.

use super::dates::{has_date, starts_with_date};
use super::facts::pair;
use super::items::{after_bullet, items};
use super::lines::{Line, Role, indentation, verbatim};
use super::outline::{LABEL_LEVEL, Part};
use super::title::{is_generic, subject};
use super::vocabulary::{Sense, Topic, Words};

/// A longer key is the start of a sentence.
const LONGEST_KEY: usize = 5;

/// A line such as `Goal: ship it`, else what the title and the first prose say of the work.
pub(super) fn stand_in(title: &str, introduction: &[Line], parts: &[Part]) -> String {
    let subject = subject(title);
    let name = Words::of(&subject);
    let overviews = || parts.iter().filter(|part| part.topic == Some(Topic::Overview) || introduces(part, &name));
    if let Some(goal) = stated(introduction).or_else(|| stated(overviews().next()?.body)) {
        return goal;
    }
    // A quotation at the top mostly says how to read the note.
    let is_quotation = |line: &&Line| line.role == Role::Prose && line.text.starts_with('>');
    let unquoted = || introduction.iter().filter(|line| !is_quotation(line)).copied().collect::<Vec<_>>();
    let prose = overviews().find_map(opening).unwrap_or_else(|| about_the_work(&unquoted(), usize::MAX));
    let goal = format!("{subject}\n\n{prose}");
    if !goal.trim().is_empty() {
        return goal.trim().into();
    }
    let mut backgrounds = parts.iter().filter(|part| Words::of(part.name()).is(Sense::Background));
    backgrounds.find_map(opening).unwrap_or_else(|| about_the_work(introduction, usize::MAX))
}

/// Whether a heading is only the work's `name` with padding, as "What Shop is" is.
fn introduces(part: &Part, name: &Words) -> bool {
    let heading = Words::of(part.heading);
    if part.topic.is_some() || name.len() == 0 || heading.as_str().len() <= name.as_str().len() {
        return false;
    }
    let asks = |text: &str| Words::of(text).has_only(&[Sense::Padding]);
    heading
        .as_str()
        .split_once(name.as_str())
        .is_some_and(|(before, after)| !before.is_empty() && asks(before) && asks(after))
}

/// The remark in a section's heading, and its first paragraph.
fn opening(part: &Part) -> Option<String> {
    let is_fact = part.level == LABEL_LEVEL && is_metadata(part.heading);
    let text = format!("{}\n\n{}", if is_fact { "" } else { part.remark() }, about_the_work(part.body, 1));
    (!text.trim().is_empty() && !part.is_history()).then(|| text.trim().to_owned())
}

fn stated(lines: &[Line]) -> Option<String> {
    items(lines).find_map(|item| {
        let lines = item.lines().filter(|line| line.role == Role::Prose);
        let mut from_key = lines.skip_while(|line| goal_in(line.text).is_none());
        let first = goal_in(from_key.next()?.text)?;
        let wrapped = from_key.take_while(|line| pair(line.text).is_none()).map(|line| line.text.trim());
        Some([first].into_iter().chain(wrapped).collect::<Vec<_>>().join("\n"))
    })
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

/// Whether a line gives a fact such as `**Stack:** Rust`, and does not describe the work.
fn is_metadata(line: &str) -> bool {
    let is_nested = indentation(line) > 0 && after_bullet(line.trim_start()).is_some();
    let line = line.trim().trim_start_matches(['>', '_', ' ']);
    if is_nested || line.starts_with('|') {
        return true;
    }
    let Some((key, value)) = pair(line).filter(|(key, _)| Words::of(key).len() <= LONGEST_KEY) else {
        return is_generic(line);
    };
    let is_short = value.split_whitespace().count() <= 2 && value.is_ascii();
    if Words::of(key).name() == Some(Topic::Overview) {
        return is_short;
    }
    let is_set_off = line.starts_with("**") || line.ends_with(['`', '*']) || after_bullet(line).is_some();
    is_set_off || starts_with_date(value) || (is_generic(key) && (is_short || has_date(line) || is_generic(value)))
}
