//! Cutting a note at its headings.

use super::items::{after_bullet, is_rule};
use super::lines::{Line, Role, indentation};
use super::vocabulary::{Topic, topic};

/// The level of a line that only acts as a heading.
const INFORMAL_LEVEL: usize = 2;

/// A heading and the lines up to the next one. The first part of a note has level 0 and no heading.
pub(super) struct Part<'a> {
    pub(super) level: usize,
    pub(super) heading: &'a str,
    pub(super) topic: Option<Topic>,
    /// What a known heading says after its name, as in `Goal: ship it`.
    pub(super) remark: &'a str,
    pub(super) body: Vec<Line<'a>>,
}

impl<'a> Part<'a> {
    fn new(level: usize, heading: &'a str) -> Self {
        let cut = [":", "：", " — ", " – ", " - "].iter().filter_map(|mark| heading.split_once(mark));
        let (name, remark) = cut.min_by_key(|(name, _)| name.len()).unwrap_or((heading, ""));
        let closes_in_remark = name.matches("**").count() == 1;
        let remark = if closes_in_remark { remark.trim_matches('*') } else { remark }.trim();
        Self { level, heading, topic: topic(name), remark, body: Vec::new() }
    }
}

pub(super) fn parts<'a>(lines: &[Line<'a>]) -> Vec<Part<'a>> {
    let parts = cut(lines, formal_heading);
    if parts.iter().any(|part| part.topic.is_some()) {
        return parts;
    }
    cut(lines, |text, next| formal_heading(text, next).or_else(|| informal_heading(text)))
}

fn cut<'a>(lines: &[Line<'a>], heading: impl Fn(&'a str, &str) -> Option<Part<'a>>) -> Vec<Part<'a>> {
    let (mut parts, mut current) = (Vec::new(), Part::new(0, ""));
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1).map_or("", |next| next.text);
        let may_be_heading = line.role == Role::Prose && indentation(line.text) < 4;
        match may_be_heading.then(|| heading(line.text.trim(), next)).flatten() {
            Some(part) => parts.push(std::mem::replace(&mut current, part)),
            None => current.body.push(*line),
        }
    }
    parts.push(current);
    parts
}

fn formal_heading<'a>(text: &'a str, next: &str) -> Option<Part<'a>> {
    let after_hashes = text.trim_start_matches('#');
    let level = text.len() - after_hashes.len();
    if level == 0 {
        // People put `---` straight under a paragraph as a divider, so only a known name counts.
        let is_underlined = is_rule(next) && next.starts_with(['-', '=']);
        let level = if next.starts_with('=') { 1 } else { 2 };
        return is_underlined.then(|| Part::new(level, text)).filter(|part| {
            (level == 1 && !text.is_empty()) || (part.topic.is_some() && !text.starts_with(['-', '*']))
        });
    }
    let unclosed = after_hashes.trim_end_matches('#');
    let part = Part::new(level, if unclosed.ends_with(' ') { unclosed } else { after_hashes }.trim());
    let is_spaced = after_hashes.starts_with(char::is_whitespace);
    (level <= 6 && (is_spaced || (level > 1 && part.topic.is_some()))).then_some(part)
}

/// `**Next steps**` or `Next steps:`, in a note that has no real headings that we know.
fn informal_heading(text: &str) -> Option<Part<'_>> {
    let is_marked = text.starts_with("**") || text.contains([':', '：']);
    (is_marked && after_bullet(text).is_none())
        .then(|| Part::new(INFORMAL_LEVEL, text))
        .filter(|part| part.topic.is_some())
}
