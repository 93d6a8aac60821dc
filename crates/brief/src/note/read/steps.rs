//! Reading a section of next steps by the headings and labels within it.

use super::block::{
    Kind, children, first_number, is_only_rank, is_sentence, kind, labels, lists_steps, may_head_no_steps,
    names_its_steps, states_one_step,
};
use super::dates::has_date;
use super::fill::grouped;
use super::items::{Item, items};
use super::lines::Line;
use super::list::ListReader;
use super::outline::{LABEL_LEVEL, Part};
use super::vocabulary::{Sense, Topic, Words};

/// Beside more finished headings than these, one with no number and no mark may be anything.
const MOST_FINISHED_HEADINGS: usize = 5;

/// Reads a section and the subsections `below` it into `list`.
pub(super) fn read(part: &Part, below: &[Part], list: &mut ListReader) {
    HeadingReader { list }.section(part, below);
}

struct HeadingReader<'l, 'f> {
    list: &'l mut ListReader<'f>,
}

impl HeadingReader<'_, '_> {
    fn section(&mut self, part: &Part, below: &[Part]) {
        self.list.filler.keep_qualifier(part);
        let remark = part.remark();
        let is_comment =
            is_only_rank(&Words::of(remark)) || has_date(remark) || Words::of(remark).starts_with(Sense::Link);
        if is_comment || lists_steps(part, below) {
            self.list.paragraph_beside_list(remark.into());
            self.group(part, below, None);
        } else if below.is_empty() {
            // In `Next: port the chart`, all that follows is about that step.
            self.list.item(&Item::titled(remark, part.body), None);
        } else if states_one_step(remark, below) {
            self.titled(&Part { heading: remark, ..*part }, below, None);
        } else {
            self.list.doubt();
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
        self.list.lead(lead, name, has_other_steps || has(Kind::Group) || has(Kind::Unknown));

        let last_steps = blocks.iter().rposition(|(_, _, kind)| matches!(kind, Kind::Group | Kind::Unknown));
        let is_label = |block: &Part| block.level == LABEL_LEVEL;
        let first_numbered = blocks.iter().position(|(block, ..)| is_label(block) && first_number(block) == Some(1));
        for (index, &(block, below, kind)) in blocks.iter().enumerate() {
            let follows_numbered = first_numbered.is_some_and(|first| first < index) && is_label(block);
            match kind {
                // With more to do after it, checking is a step in its turn.
                Kind::Field(Topic::Verify) if !has_other_steps && Some(index) < last_steps => {
                    self.titled(block, below, name)
                }
                Kind::Numbered => self.titled(block, below, name),
                Kind::Finished => self.titled(block, below, None),
                Kind::Group => self.named_group(block, below, name),
                Kind::Field(topic) => self.field(topic, block, below),
                Kind::Aside => self.keep(block, below),
                Kind::Doubtful => self.list.doubt(),
                Kind::Unknown if has_other_steps && first_number(block) <= Some(1) => {
                    // This may be what is left, or a second list in its own order.
                    let are_all_finished = self.list.says_none && self.list.filler.brief.remaining_steps.is_empty();
                    self.list.doubt_if(are_all_finished || first_number(block).is_some());
                    self.keep(block, below);
                }
                // After a numbered list, plain bullets under a label are about it.
                Kind::Unknown if follows_numbered && first_number(block).is_none() => self.keep(block, below),
                Kind::Unknown if is_no_list || may_head_no_steps(block) => self.list.doubt(),
                Kind::Unknown => self.unknown(block, below, name),
            }
        }
    }

    fn unknown(&mut self, block: &Part, below: &[Part], name: Option<&str>) {
        match items(block.body).next() {
            _ if is_sentence(block) => self.named_group(block, below, name),
            Some(first) if first.is_table() => self.list.doubt(),
            Some(first) if first.is_listed && names_its_steps(block) => self.named_group(block, below, name),
            None if !below.is_empty() => self.named_group(block, below, name),
            _ => self.titled(block, below, name),
        }
    }

    fn named_group(&mut self, block: &Part, below: &[Part], outer_name: Option<&str>) {
        let steps_before = self.list.filler.brief.remaining_steps.len();

        // "Optional: add a demo" with no list below it is a step, and heads none.
        let is_bare = below.is_empty() && !items(block.body).any(|item| item.is_listed || item.is_table());
        if is_bare && !is_only_rank(&Words::of(block.heading)) && block.topic.is_none() {
            return self.titled(block, below, outer_name);
        }
        self.group(block, below, if names_its_steps(block) { Some(block.heading) } else { outer_name });
        let name = grouped(Some(block.heading), String::new());
        if !self.list.filler.brief.remaining_steps[steps_before..].iter().any(|step| step.starts_with(&name)) {
            self.list.note(block.heading);
        }
    }

    /// A heading that is a step, with its body and subsections as the details.
    fn titled(&mut self, block: &Part, below: &[Part], name: Option<&str>) {
        let mut details = block.body.to_vec();
        for part in below {
            let is_finished = matches!(kind(part, &[]), Kind::Finished | Kind::Field(Topic::Done));
            if is_finished {
                self.list.finished(Item::titled(part.heading, part.body).text());
            } else {
                details.extend([Line::prose(part.heading)].iter().chain(part.body.iter()));
            }
        }
        // With all of its parts finished, the step may be so too.
        self.list.doubt_if(!below.is_empty() && details.len() == block.body.len());
        self.list.item(&Item::titled(block.heading, &details), name);
    }

    fn field(&mut self, topic: Topic, block: &Part, below: &[Part]) {
        match topic {
            Topic::Done | Topic::Barred | Topic::DoNotRedo | Topic::Decisions => self.list.filler.section(topic, block),
            // "One hour" says nothing without its heading.
            _ => self.list.filler.subsection(topic, block),
        }
        below.iter().for_each(|part| self.list.filler.subsection(topic, part));
    }

    fn keep(&mut self, block: &Part, below: &[Part]) {
        [block].into_iter().chain(below).for_each(|part| self.list.filler.keep(part));
    }
}
