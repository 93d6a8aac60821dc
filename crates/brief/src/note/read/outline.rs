//! Cutting a note at its headings.

use super::dates::{has_date, starts_with_date};
use super::facts::continues_sentence;
use super::items::{after_bullet, has_open_box, items};
use super::lines::{Line, Role, indentation, is_rule};
use super::marks::{COMMAS, Standing, clauses, heads_prohibitions, standing};
use super::topic::topic;
use super::vocabulary::{Sense, Topic, Words};

/// The level of a line that only acts as a heading, below every real one.
pub(super) const LABEL_LEVEL: usize = 7;

/// A heading and the lines up to the next one. The first part of a note has level 0 and no heading.
pub(super) struct Part<'a> {
    pub(super) level: usize,
    pub(super) heading: &'a str,
    pub(super) topic: Option<Topic>,
    pub(super) body: &'a [Line<'a>],
}

impl<'a> Part<'a> {
    pub(super) fn new(level: usize, heading: &'a str) -> Self {
        let mut part = Self { level, heading, topic: None, body: &[] };
        part.topic = match topic(part.name()) {
            Some(topic) if topic.holds_steps() => part.qualified(topic),
            topic => topic,
        };
        part
    }

    /// The heading up to its remark.
    pub(super) fn name(&self) -> &'a str {
        self.split().0
    }

    /// What a heading says after its name, as in `Goal: ship it`.
    pub(super) fn remark(&self) -> &'a str {
        let (name, remark) = self.split();
        let closes_in_remark = name.matches("**").count() == 1;
        if closes_in_remark { remark.trim_matches('*') } else { remark }.trim()
    }

    /// Whether the heading calls its section history.
    pub(super) fn is_history(&self) -> bool {
        // In `Next: drop the old table`, the remark is the step.
        let is_step = self.topic.is_some_and(Topic::holds_steps) && Words::of(self.remark()).len() > 2;
        let bracketed = self.remark().split_once(['(', '（']).map_or("", |(_, bracketed)| bracketed);
        Words::of(if is_step { self.name() } else { self.heading }).contains(Sense::Past)
            || Words::of(bracketed).starts_with(Sense::Past)
    }

    fn split(&self) -> (&'a str, &'a str) {
        let cuts = [":", "：", " — ", " – ", " - ", "——"].into_iter();
        let cuts = cuts.filter(|mark| self.heading.contains(mark)).filter_map(|mark| self.heading.split_once(mark));
        let is_outside_brackets = |name: &str| name.rfind(['(', '（']) <= name.rfind([')', '）']);
        let cuts = cuts.filter(|(name, _)| is_outside_brackets(name));
        cuts.min_by_key(|(name, _)| name.len()).unwrap_or((self.heading, ""))
    }

    /// What is left of a heading for steps once all of it is read: `Next steps (done)` has none.
    fn qualified(&self, topic: Topic) -> Option<Topic> {
        // A tick before the name is decoration, and the name itself may be "What is not done".
        let name = self.name().trim_start_matches(|c: char| !c.is_alphabetic());
        let bracketed = name.find(['(', '（', '[', '【']).map_or("", |start| &name[start..]);
        let qualifier = format!("{bracketed}|{}", self.remark());
        let is_struck =
            self.heading.contains("~~") || name.trim_end_matches(['\u{fe0f}', ' ']).ends_with(['✅', '✔', '✓']);
        // "2026-03-02 follow-up: the export" is an entry of a log.
        let is_entry =
            topic == Topic::Later && (starts_with_date(self.heading) || (has_date(name) && !self.remark().is_empty()));
        if heads_prohibitions(&qualifier) {
            Some(Topic::Barred)
        } else if is_struck || is_entry || standing(&qualifier) != Standing::Open {
            None
        } else if Words::of(bracketed).contains(Sense::Waiting) || Words::of(self.remark()).starts_with(Sense::Waiting)
        {
            Some(Topic::Questions)
        } else {
            Some(topic)
        }
    }
}

/// The note's parts. Where no heading names the steps, ever plainer lines may act as one.
pub(super) fn parts<'a>(lines: &'a [Line<'a>]) -> Vec<Part<'a>> {
    let names_steps = |parts: &[Part]| parts.iter().any(|part| part.topic.is_some_and(Topic::holds_steps));
    let mut parts = cut(lines, |_, _| None);
    if !names_steps(&parts) {
        let is_headed = parts.iter().any(|part| part.topic.is_some_and(|topic| topic != Topic::Overview));
        parts = cut(lines, |text, current| label(text, current, is_headed));
    }
    if !names_steps(&parts) {
        parts.iter_mut().filter(|part| is_checklist(part)).for_each(|part| part.topic = Some(Topic::Later));
        parts = parts.into_iter().flat_map(with_listed_labels).collect();
    }
    parts
}

/// "Tasks" may head anything, but its unticked boxes say what it is.
fn is_checklist(part: &Part) -> bool {
    let words = Words::of(part.heading);
    let is_work = words.contains(Sense::Work) && words.has_only(&[Sense::Work, Sense::Padding]);
    let are_all_boxes = || items(part.body).all(|item| !item.is_listed || item.is_checked.is_some());
    part.level > 1 && part.topic.is_none() && is_work && part.body.iter().any(has_open_box) && are_all_boxes()
}

/// `part`, and if it sums up the work, a part for each of its items such as `- Next: port the chart`.
fn with_listed_labels(part: Part) -> Vec<Part> {
    let body = if part.level <= 1 || part.topic == Some(Topic::State) { part.body } else { &[] };
    let labelled = items(body).filter(|item| item.is_listed && item.first.text.contains([':', '：']));
    let labels = labelled.map(|item| Part { body: item.rest, ..Part::new(LABEL_LEVEL, item.first.text) });
    let says_next = |label: &Part| {
        // "Next session: Tuesday" names no work.
        let names_work = !label.body.is_empty() || !Words::of(label.remark()).is_generic();
        label.topic == Some(Topic::Next) && Words::of(label.name()).name().is_some() && names_work
    };
    std::iter::once(part).chain(labels.filter(says_next)).collect()
}

fn cut<'a>(lines: &'a [Line<'a>], label: impl Fn(&'a str, &Part) -> Option<Part<'a>>) -> Vec<Part<'a>> {
    let (mut parts, mut current, mut start) = (Vec::new(), Part::new(0, ""), 0);
    for (index, line) in lines.iter().enumerate() {
        if line.role != Role::Prose || indentation(line.text) >= 4 || line.is_blank() {
            continue;
        }
        current.body = &lines[start..index];
        let next = lines.get(index + 1).map_or("", |next| next.text);
        let is_wrapped = current.body.last().is_some_and(|previous| continues_sentence(previous.text, line.text));
        let may_be_label = !is_wrapped && indentation(line.text) < 2;
        let text = line.text.trim();
        if let Some(part) = formal_heading(text, next).or_else(|| may_be_label.then(|| label(text, &current))?) {
            parts.push(std::mem::replace(&mut current, part));
            start = index + 1;
        }
    }
    current.body = &lines[start..];
    parts.push(current);
    parts
}

fn formal_heading<'a>(text: &'a str, next: &str) -> Option<Part<'a>> {
    let after_hashes = text.trim_start_matches('#');
    let level = text.len() - after_hashes.len();
    if level == 0 {
        // People put `---` straight under a paragraph as a divider, so only a known name or a full underline counts.
        let is_underlined = is_rule(next) && next.starts_with(['-', '=']);
        let level = if next.starts_with('=') { 1 } else { 2 };
        let is_full = next.trim().len() > 3 && next.trim().len() >= text.chars().count();
        return is_underlined
            .then(|| Part::new(level, text))
            .filter(|part| level == 1 || ((part.topic.is_some() || is_full) && !text.starts_with(['-', '*'])));
    }
    let unclosed = after_hashes.trim_end_matches('#');
    let part = Part::new(level, if unclosed.ends_with(' ') { unclosed } else { after_hashes }.trim());
    let is_spaced = after_hashes.starts_with(char::is_whitespace);
    (level <= 6 && (is_spaced || (level > 1 && part.topic.is_some()))).then_some(part)
}

/// `**Next steps**` or `Next steps:`, in a note that has no real heading for its steps.
///
/// In a note that `is_headed` with other names that we know, only the steps are looked for in this way.
fn label<'a>(text: &'a str, current: &Part, is_headed: bool) -> Option<Part<'a>> {
    let is_marked = text.starts_with("**") || text.starts_with(['【', '■']) || text.contains([':', '：']);
    if !is_marked || after_bullet(text).is_some() || text.starts_with(['|', '>']) {
        return None;
    }
    let mut part = Part::new(LABEL_LEVEL, text);
    // "Check the logs and the status: …" is a sentence.
    if part.name().contains('`') || part.name().contains(COMMAS) || clauses(part.name()).len() > 3 {
        part.topic = None;
    }
    let follows_label = current.level == LABEL_LEVEL;
    match part.topic {
        // "Note: …" between two steps does not end their list.
        Some(Topic::Notes) if current.topic.is_some_and(Topic::holds_steps) && !part.remark().is_empty() => None,
        Some(topic) if topic.holds_steps() || !is_headed || follows_label => Some(part),
        _ => (follows_label && is_peer(text, current)).then_some(part),
    }
}

/// Whether a label that we do not know ends the one before it, and heads no group within it.
fn is_peer(text: &str, current: &Part) -> bool {
    let words = Words::of(text);
    let is_group =
        words.starts_with(Sense::Rank) || words.starts_with(Sense::Counter) || text.contains(char::is_numeric);
    let is_alike = text.starts_with("**") == current.heading.starts_with("**");
    let has_content = !current.remark().is_empty() || current.body.iter().rev().any(|line| !line.is_blank());
    stands_alone(text) && is_alike && !is_group && has_content
}

/// Whether a line is all bold, or ends with a colon.
pub(super) fn stands_alone(text: &str) -> bool {
    let is_bracketed = text.starts_with('【') && text.ends_with('】');
    is_bold(text) || is_bracketed || text.starts_with('■') || text.trim_end_matches('*').ends_with([':', '：'])
}

pub(super) fn is_bold(text: &str) -> bool {
    let text = text.trim_matches(|c: char| c != '*' && !c.is_alphanumeric());
    text.strip_prefix("**").and_then(|text| text.strip_suffix("**")).is_some_and(|inner| !inner.contains("**"))
}

/// The places of the parts that are the note's own, and no headings over text that it only passes on.
pub(super) fn own_parts(parts: &[Part]) -> impl Iterator<Item = usize> {
    let mut passes_on = None;
    (0..parts.len()).filter(move |&index| {
        let Part { level, topic, .. } = parts[index];
        let is_own = passes_on.is_none_or(|above| level <= above);
        if is_own {
            passes_on = matches!(topic, Some(Topic::KeptSections | Topic::Quotes)).then_some(level);
        }
        is_own
    })
}
