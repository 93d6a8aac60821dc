//! Putting a section's content into the brief.

use std::collections::HashSet;

use handover_sys::text::shortened;

use super::items::{Item, after_bullet, is_filler, items};
use super::lines::{Line, Role, fence_content, is_rule, verbatim};
use super::marks::Standing;
use super::outline::Part;
use super::step::Step;
use super::vocabulary::Topic;
use crate::brief::QUOTE_WARNING;
use crate::markdown::unescape;
use crate::note::label;
use crate::{Brief, Quote, Section};

/// A group's name is repeated on each of its items.
pub(super) const LONGEST_GROUP_NAME: usize = 60;

/// A brief that is being filled.
#[derive(Default)]
pub(super) struct Filler {
    pub(super) brief: Brief,
    /// Whether an unticked item in the section at hand is still to do.
    pub(super) takes_unticked: bool,
    /// Unfinished work from other sections, which goes after the stated next steps.
    later: Vec<String>,
}

impl Filler {
    pub(super) fn new(brief: Brief) -> Self {
        Self { brief, ..Self::default() }
    }

    pub(super) fn finish(mut self) -> Brief {
        let later = std::mem::take(&mut self.later);
        self.add_steps(later);
        self.brief
    }

    /// Appends those of `steps` that an earlier list does not have.
    pub(super) fn add_steps(&mut self, mut steps: Vec<String>) {
        if self.brief.remaining_steps.is_empty() {
            self.brief.remaining_steps = steps;
        } else if !steps.is_empty() {
            let stated: HashSet<_> = self.brief.remaining_steps.iter().collect();
            steps.retain(|step| !stated.contains(step));
            self.brief.remaining_steps.append(&mut steps);
        }
    }

    pub(super) fn keep(&mut self, part: &Part) {
        self.brief.other_sections.push(Section::new(part.heading, verbatim(part.body)));
    }

    /// A section whose own heading names `topic`.
    pub(super) fn section(&mut self, topic: Topic, part: &Part) {
        let remark = [Line::prose(part.remark())];
        match topic {
            Topic::Goal if part.remark().is_empty() => self.goal(part.body),
            Topic::Goal => self.goal(&[&remark[..], &[Line::prose("")], part.body].concat()),
            Topic::Overview => return self.keep(part),
            Topic::KeptSections | Topic::Quotes => {
                let text = verbatim(part.body);
                if !text.is_empty() && text != QUOTE_WARNING {
                    self.keep(part);
                }
                return;
            }
            // Without its heading, a prohibition reads as a request.
            Topic::Barred => return self.list(topic, Some(part.name()), items(&remark).chain(items(part.body))),
            _ => self.list(topic, None, items(&remark).chain(items(part.body))),
        }
        self.keep_qualifier(part);
    }

    /// Keeps a heading that says more in brackets than the name of its field does.
    pub(super) fn keep_qualifier(&mut self, part: &Part) {
        if part.name().split_once(['(', '（']).is_some_and(|(name, _)| name.contains(char::is_alphabetic)) {
            self.brief.notes.push(format!("A heading says: {}", part.name()));
        }
    }

    /// A section that is only a part of `topic`, and whose heading is content.
    pub(super) fn subsection(&mut self, topic: Topic, part: &Part) {
        let content = || fence_content(part.body).unwrap_or_else(|| verbatim(part.body));
        match topic {
            Topic::KeptSections => return self.brief.other_sections.push(Section::new(part.heading, content())),
            Topic::Quotes => return self.brief.quotes.push(Quote::new(part.heading, content())),
            Topic::Goal => return self.goal(&[&[Line::prose(part.heading)], part.body].concat()),
            Topic::Overview | Topic::Barred => return self.keep(part),
            _ => {}
        }
        // "Backend" heads a group of items, whereas "Task 2" is one item with its details.
        let names_group = part.heading.len() <= LONGEST_GROUP_NAME && !part.heading.contains(char::is_numeric);
        let has_open_box = items(part.body).any(|item| item.is_checked == Some(false));
        let is_list = items(part.body).next().is_some_and(|item| item.is_listed && !is_filler(&item.text()));
        if (names_group && is_list) || (has_open_box && part.heading.len() <= LONGEST_GROUP_NAME) {
            return self.list(topic, Some(part.heading), items(part.body));
        }
        let mut text = after_bullet(part.heading).unwrap_or(part.heading).trim().to_owned();
        for item in items(part.body) {
            let bullet = match item.is_checked {
                Some(false) => "- [ ] ",
                _ if item.is_listed => "- ",
                _ => "",
            };
            text += &format!("\n{bullet}{}", item.text());
        }
        if !is_filler(&text) {
            self.field(topic).push(text);
        }
    }

    fn goal(&mut self, body: &[Line]) {
        let is_criterion = |line: &Line| {
            line.role == Role::Prose
                && line.text.strip_prefix("- ").is_some_and(|item| item.starts_with(label::SUCCESS))
        };
        let (goal, criteria) = body.split_at(body.iter().position(is_criterion).unwrap_or(body.len()));
        self.list(Topic::Success, None, items(criteria));

        let mut text = String::new();
        for line in goal {
            match line.role {
                Role::Prose if is_rule(line.text) => continue,
                Role::Prose => text += &unescape(line.text.trim_end()),
                _ => text += line.text,
            }
            text.push('\n');
        }
        let goal = text.trim();
        let goal = goal.strip_prefix("- ").filter(|_| !goal.contains('\n')).unwrap_or(goal);
        if !is_filler(goal) {
            self.brief.task += if self.brief.task.is_empty() { "" } else { "\n\n" };
            self.brief.task += goal;
        }
    }

    fn list<'a>(&mut self, topic: Topic, group: Option<&str>, items: impl Iterator<Item = Item<'a>>) {
        for item in items {
            let text = item.text();
            if is_filler(&text) {
                continue;
            }
            let text = grouped(group, text);
            match (topic, item.is_checked) {
                (Topic::State, Some(true)) => self.brief.completed_steps.push(text),
                (Topic::Done, Some(false)) => {
                    if !self.take_unticked(&item, group) {
                        self.brief.current_state.push(format!("Not ticked: {text}"));
                    }
                }
                (Topic::State, Some(false)) => {
                    self.take_unticked(&item, group);
                    self.brief.current_state.push(text);
                }
                (Topic::DoNotRedo, _) => self.brief.notes.push(format!("{}{text}", label::DO_NOT_REDO)),
                _ => {
                    let (topic, text) = relabel(topic, &text);
                    self.field(topic).push(text.into());
                }
            }
        }
    }

    /// Makes a later step of `item` if it is still to do, and says whether it did.
    fn take_unticked(&mut self, item: &Item, group: Option<&str>) -> bool {
        let Step { standing, text, finished_parts } = Step::of(item);
        let is_step = self.takes_unticked && standing == Standing::Open;
        if is_step {
            self.later.push(grouped(group, text));
            self.brief.completed_steps.extend(finished_parts);
        }
        is_step
    }

    fn field(&mut self, topic: Topic) -> &mut Vec<String> {
        match topic {
            Topic::Success => &mut self.brief.success_criteria,
            Topic::Done => &mut self.brief.completed_steps,
            Topic::State => &mut self.brief.current_state,
            Topic::Decisions => &mut self.brief.decisions,
            Topic::Files => &mut self.brief.artifacts,
            Topic::Risks => &mut self.brief.risks,
            Topic::Questions => &mut self.brief.open_questions,
            Topic::Verify => &mut self.brief.how_to_verify,
            _ => &mut self.brief.notes,
        }
    }
}

/// `text` after the name of its group, or as much of that as is worth repeating.
pub(super) fn grouped(group: Option<&str>, text: String) -> String {
    let Some(group) = group else { return text };
    format!("{}: {text}", shortened(group.trim_matches(['*', ':', '：', ' ']), LONGEST_GROUP_NAME))
}

/// Sends a bullet that a template had to label back to its own field.
fn relabel(topic: Topic, text: &str) -> (Topic, &str) {
    let labels: &[_] = match topic {
        Topic::Success => &[(label::SUCCESS, Topic::Success)],
        Topic::State => &[(label::DECISION, Topic::Decisions)],
        Topic::Questions | Topic::Notes => &[
            (label::DECISION, Topic::Decisions),
            (label::FILE, Topic::Files),
            (label::RISK, Topic::Risks),
            (label::QUESTION, Topic::Questions),
            (label::NOTE, Topic::Notes),
        ],
        _ => &[],
    };
    labels.iter().find_map(|(label, topic)| Some((*topic, text.strip_prefix(label)?))).unwrap_or((topic, text))
}
