//! Reading a section of next steps, with all that is below it.

use super::block::{
    Kind, children, ends_as_another_topic, first_number, is_only_rank, is_sentence, kind, labels, lists_steps,
    names_its_steps,
};
use super::dates::{has_date, starts_with_date};
use super::fill::{Filler, grouped};
use super::items::{Item, is_filler, items};
use super::lines::{Line, Role};
use super::marks::{Standing, disowns_what_follows, is_remark, mentions_finished, says_nothing_is_left, standing};
use super::outline::Part;
use super::step::Step;
use super::table::{Row, rows};
use super::vocabulary::{Sense, Topic, Words};
use crate::brief::STEPS_UNCLEAR;
use crate::note::label;

/// More paragraphs than these tell a story, in which the steps may be anywhere.
const MOST_PARAGRAPHS: usize = 3;

/// Beside more finished headings than these, one with no number and no mark may be anything.
const MOST_FINISHED_HEADINGS: usize = 5;

/// What a section says besides its steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    /// It says that nothing is left, or has finished items.
    pub(super) says_none: bool,
    /// Some of it may or may not be a step.
    pub(super) has_doubt: bool,
}

pub(super) struct StepReader<'f> {
    filler: &'f mut Filler,
    pub(super) findings: Findings,
}

impl<'f> StepReader<'f> {
    pub(super) fn new(filler: &'f mut Filler) -> Self {
        Self { filler, findings: Findings::default() }
    }

    /// A section of a brief that only a program writes, so that each bullet is a step whatever it says.
    pub(super) fn literal(&mut self, part: &Part) {
        for item in items(part.body) {
            match item.text() {
                text if !item.is_listed => self.paragraph_beside_list(text),
                text if text == "(none)" => self.findings.says_none = true,
                // What `handover.py` writes when it was given no step.
                text if text == "Continue from the task/next action." => {}
                text if item.is_checked == Some(true) => self.finished(text),
                text => self.filler.brief.remaining_steps.push(text),
            }
        }
    }

    /// A section and the subsections `below` it.
    pub(super) fn section(&mut self, part: &Part, below: &[Part]) {
        self.filler.keep_qualifier(part);
        let remark = part.remark();
        let is_comment =
            is_only_rank(&Words::of(remark)) || has_date(remark) || Words::of(remark).starts_with(Sense::Link);
        if is_comment || lists_steps(part, below) {
            self.paragraph_beside_list(remark.into());
            self.group(part, below, None);
        } else if below.is_empty() {
            // In `Next: port the chart`, all that follows is about that step.
            self.item(&Item::titled(remark, part.body), None);
        } else {
            self.findings.has_doubt = true;
        }
    }

    /// Reads what `part` heads as a list of steps, each of which gets `name` before it.
    fn group(&mut self, part: &Part, below: &[Part], name: Option<&str>) {
        let (lead, labelled) = labels(part.body);
        let blocks = labelled.iter().map(|label| (label, &[][..])).chain(children(below));
        let blocks: Vec<_> = blocks.map(|(part, below)| (part, below, kind(part, below))).collect();
        let count = |wanted: Kind| blocks.iter().filter(|(_, _, kind)| *kind == wanted).count();
        let has = |wanted: Kind| count(wanted) > 0;
        let has_own_list = items(lead).any(|item| item.is_listed);
        // Beside steps that are listed or numbered, a heading that is neither is about them.
        let has_other_steps = has_own_list || has(Kind::Numbered);
        // With criteria among them, the headings describe one task. With so much finished, they are a diary.
        let is_no_list = has(Kind::Field(Topic::Success)) || count(Kind::Finished) > MOST_FINISHED_HEADINGS;
        self.lead(lead, name, has_other_steps || has(Kind::Group) || has(Kind::Unknown));

        for &(block, below, kind) in &blocks {
            match kind {
                Kind::Numbered => self.titled(block, below, name),
                Kind::Finished => self.titled(block, below, None),
                Kind::Group => self.named_group(block, below, name),
                Kind::Field(topic) => self.field(topic, block, below),
                Kind::Aside => self.keep(block, below),
                Kind::Doubtful => self.findings.has_doubt = true,
                Kind::Unknown if has_other_steps && first_number(block) <= Some(1) => {
                    // This may be what is left, or a second list in its own order.
                    let are_all_finished = self.findings.says_none && self.filler.brief.remaining_steps.is_empty();
                    self.findings.has_doubt |= are_all_finished || first_number(block).is_some();
                    self.keep(block, below);
                }
                Kind::Unknown if is_no_list || ends_as_another_topic(block) => self.findings.has_doubt = true,
                Kind::Unknown => self.unknown(block, below, name),
            }
        }
    }

    fn unknown(&mut self, block: &Part, below: &[Part], name: Option<&str>) {
        match items(block.body).next() {
            _ if is_sentence(block) => self.named_group(block, below, name),
            Some(first) if first.is_table() => self.findings.has_doubt = true,
            Some(first) if first.is_listed && names_its_steps(block) => self.named_group(block, below, name),
            None if !below.is_empty() => self.named_group(block, below, name),
            _ => self.titled(block, below, name),
        }
    }

    fn named_group(&mut self, block: &Part, below: &[Part], outer_name: Option<&str>) {
        let steps_before = self.filler.brief.remaining_steps.len();

        // "Optional: add a demo" with no list below it is a step, and heads none.
        let is_bare = below.is_empty() && !items(block.body).any(|item| item.is_listed || item.is_table());
        if is_bare && !is_only_rank(&Words::of(block.heading)) && block.topic.is_none() {
            return self.titled(block, below, outer_name);
        }
        self.group(block, below, if names_its_steps(block) { Some(block.heading) } else { outer_name });
        let name = grouped(Some(block.heading), String::new());
        if !self.filler.brief.remaining_steps[steps_before..].iter().any(|step| step.starts_with(&name)) {
            self.note(block.heading);
        }
    }

    /// The items that stand directly under a heading. If `steps_follow`, its prose only leads into those.
    fn lead(&mut self, lines: &[Line], name: Option<&str>, steps_follow: bool) {
        let has_list = items(lines).any(|item| item.is_listed);
        let has_table = items(lines).any(|item| item.is_table());
        let is_prose = !has_list && !has_table && !steps_follow;
        self.findings.has_doubt |= is_prose && items(lines).count() > MOST_PARAGRAPHS;
        let mut is_disowned = false;
        for item in items(lines) {
            if item.is_listed {
                self.findings.has_doubt |= is_disowned;
                self.item(&item, name);
            } else if item.is_table() && !has_list && !steps_follow {
                self.findings.has_doubt |= is_disowned;
                self.table(&item, name);
            } else if is_prose {
                self.paragraph(&item, name);
            } else {
                let text = item.text();
                is_disowned |= !item.is_table() && disowns_what_follows(&text);
                self.paragraph_beside_list(text);
            }
        }
        self.findings.has_doubt |= is_disowned && !has_list && steps_follow;
    }

    fn paragraph(&mut self, item: &Item, name: Option<&str>) {
        let text = item.text();
        let is_placeholder = text.trim_start_matches(['_', '*']).starts_with(['(', '（', '[', '<', '{'])
            && text.trim_end_matches(['_', '*']).ends_with([')', '）', ']', '>', '}']);
        let is_marked = |line: &Line| line.role == Role::Prose && standing(line.text) != Standing::Open;
        let has_marked_line = !item.rest.is_empty() && (is_marked(&item.first) || item.rest.iter().any(is_marked));
        let is_report = !self.findings.says_none
            && !says_nothing_is_left(&text)
            && standing(item.first.text) == Standing::Open
            && (mentions_finished(item.first.text) || Words::of(item.first.text).starts_with(Sense::Nothing));
        if text == STEPS_UNCLEAR || (is_placeholder && !says_nothing_is_left(&text)) {
            self.paragraph_beside_list(text);
        } else if has_marked_line || is_report {
            self.findings.has_doubt = true;
        } else if self.findings.says_none {
            // What follows "None." explains it.
            self.findings.has_doubt |= !self.filler.brief.remaining_steps.is_empty();
            self.note(&text);
        } else {
            self.item(item, name);
        }
    }

    fn paragraph_beside_list(&mut self, text: String) {
        if text != STEPS_UNCLEAR && !is_filler(&text) {
            self.note(&text);
        }
    }

    /// Each row is a step.
    fn table(&mut self, table: &Item, name: Option<&str>) {
        let Some(rows) = rows(table) else {
            self.findings.has_doubt = true;
            return;
        };
        self.note(table.first.text.trim());
        for Row { text, is_ticked } in rows {
            if is_ticked {
                self.finished(text);
            } else {
                self.item(&Item::titled(&text, &[]), name);
            }
        }
    }

    /// A heading that is a step, with its body and subsections as the details.
    fn titled(&mut self, block: &Part, below: &[Part], name: Option<&str>) {
        let mut details = block.body.to_vec();
        for part in below {
            let is_finished = matches!(kind(part, &[]), Kind::Finished | Kind::Field(Topic::Done));
            if is_finished {
                self.finished(Item::titled(part.heading, part.body).text());
            } else {
                details.extend([Line::prose(part.heading)].iter().chain(part.body.iter()));
            }
        }
        // With all of its parts finished, the step may be so too.
        self.findings.has_doubt |= !below.is_empty() && details.len() == block.body.len();
        self.item(&Item::titled(block.heading, &details), name);
    }

    fn item(&mut self, item: &Item, name: Option<&str>) {
        if item.is_checked != Some(true) && item.first.text.starts_with(label::AS_WRITTEN) {
            return self.filler.brief.remaining_steps.push(item.text().replacen(label::AS_WRITTEN, "", 1));
        }
        let Step { standing, text, finished_parts } = Step::of(item);
        let says_none = says_nothing_is_left(item.first.text);
        self.findings.says_none |= says_none;
        match standing {
            _ if is_filler(&text) => {}
            _ if says_none => self.note(&text),
            Standing::Finished => self.finished(text),
            Standing::Barred => self.filler.brief.notes.push(text),
            Standing::Mixed => self.findings.has_doubt = true,
            // A day may be a deadline, or the day on which it was done.
            Standing::Open if item.is_checked.is_none() && starts_with_date(item.first.text) => {
                self.findings.has_doubt = true;
            }
            Standing::Open if item.is_checked.is_none() && is_remark(item.first.text) => self.note(&text),
            Standing::Open => {
                self.filler.brief.completed_steps.extend(finished_parts);
                self.filler.brief.remaining_steps.push(grouped(name, text));
            }
        }
    }

    fn field(&mut self, topic: Topic, block: &Part, below: &[Part]) {
        match topic {
            Topic::Done | Topic::Barred | Topic::DoNotRedo | Topic::Decisions => self.filler.section(topic, block),
            // "One hour" says nothing without its heading.
            _ => self.filler.subsection(topic, block),
        }
        below.iter().for_each(|part| self.filler.subsection(topic, part));
        // "In progress" lists work that is neither finished nor plainly next.
        self.findings.has_doubt |=
            topic == Topic::State && items(block.body).any(|item| item.is_checked == Some(false));
    }

    fn keep(&mut self, block: &Part, below: &[Part]) {
        [block].into_iter().chain(below).for_each(|part| self.filler.keep(part));
    }

    fn finished(&mut self, text: String) {
        self.findings.says_none = true;
        self.filler.brief.completed_steps.push(text);
    }

    fn note(&mut self, text: &str) {
        self.filler.brief.notes.push(format!("On the next steps: {text}"));
    }
}
