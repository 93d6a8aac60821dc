//! Putting a section's content into the brief.

use std::collections::HashSet;

use super::items::{Item, after_bullet, is_filler, is_rule, items};
use super::lines::{Line, Role, fence_content, verbatim};
use super::outline::Part;
use super::vocabulary::Topic;
use crate::brief::QUOTE_WARNING;
use crate::markdown::unescape;
use crate::note::label;
use crate::{Brief, Quote, Section};

/// A group's name is repeated on each of its items.
const LONGEST_GROUP_NAME: usize = 60;

/// A brief that is being filled.
pub(super) struct Filler {
    pub(super) brief: Brief,
    /// Unfinished work from other sections, which goes after the stated next steps.
    pub(super) later: Vec<String>,
}

impl Filler {
    pub(super) fn finish(mut self) -> Brief {
        let stated: HashSet<_> = self.brief.remaining_steps.iter().collect();
        self.later.retain(|step| !stated.contains(step));
        self.brief.remaining_steps.append(&mut self.later);
        self.brief
    }

    pub(super) fn keep(&mut self, heading: &str, text: String) {
        self.brief.other_sections.push(Section::new(heading, text));
    }

    /// A section whose own heading names `topic`.
    pub(super) fn section(&mut self, topic: Topic, part: &Part) {
        let remark = (!part.remark.is_empty()).then(|| [Line::prose(part.remark), Line::prose("")]);
        let body: Vec<_> = remark.into_iter().flatten().chain(part.body.iter().copied()).collect();
        match topic {
            Topic::Goal => self.goal(&body),
            Topic::KeptSections | Topic::Quotes => match verbatim(&body) {
                text if text.is_empty() || text == QUOTE_WARNING => {}
                text => self.keep(part.heading, text),
            },
            _ => self.list(topic, items(&body)),
        }
    }

    /// A section that is only a part of `topic`, and whose heading is content.
    pub(super) fn subsection(&mut self, topic: Topic, part: &Part) {
        let content = || fence_content(&part.body).unwrap_or_else(|| verbatim(&part.body));
        match topic {
            Topic::KeptSections => return self.keep(part.heading, content()),
            Topic::Quotes => return self.brief.quotes.push(Quote::new(part.heading, content())),
            Topic::Goal => return self.goal(&[&[Line::prose(part.heading)], &part.body[..]].concat()),
            _ => {}
        }
        let (numbered, mut items) = (after_bullet(part.heading), items(&part.body));
        // "Urgent" heads a group of steps, whereas "Task 2" is one step with its details.
        let names_group = part.heading.len() <= LONGEST_GROUP_NAME && !part.heading.contains(char::is_numeric);
        if names_group && items.first().is_some_and(|item| item.is_listed) {
            let group = part.heading.trim_end_matches([':', '：']);
            items.iter_mut().for_each(|item| item.text = format!("{group}: {}", item.text));
            return self.list(topic, items);
        }
        let mut text = numbered.unwrap_or(part.heading).trim().to_owned();
        text.extend(items.iter().map(|item| format!("\n{}{}", if item.is_listed { "- " } else { "" }, item.text)));
        if let Some(item) = Item::new(&text, true, None) {
            self.list(topic, vec![item]);
        }
    }

    fn goal(&mut self, body: &[Line]) {
        let is_criterion = |line: &Line| {
            line.role == Role::Prose
                && line.text.strip_prefix("- ").is_some_and(|item| item.starts_with(label::SUCCESS))
        };
        let (goal, criteria) = body.split_at(body.iter().position(is_criterion).unwrap_or(body.len()));
        self.list(Topic::Success, items(criteria));

        let goal = goal.iter().filter_map(|line| match line.role {
            Role::Prose if is_rule(line.text) => None,
            Role::Prose => Some(unescape(line.text.trim_end())),
            _ => Some(line.text.to_owned()),
        });
        let goal = goal.collect::<Vec<_>>().join("\n");
        let goal = goal.trim();
        let goal = goal.strip_prefix("- ").filter(|_| !goal.contains('\n')).unwrap_or(goal);
        if !is_filler(goal) {
            self.brief.task += if self.brief.task.is_empty() { "" } else { "\n\n" };
            self.brief.task += goal;
        }
    }

    fn list(&mut self, topic: Topic, items: Vec<Item>) {
        let has_list = items.iter().any(|item| item.is_listed);
        for Item { text, is_listed, is_checked } in items {
            let is_step = matches!(topic, Topic::Next | Topic::Later);
            match (topic, is_checked) {
                // "Do these in order:" is not the first thing to do.
                _ if is_step && has_list && !is_listed => self.brief.notes.push(format!("On the next steps: {text}")),
                (Topic::Next | Topic::Later | Topic::State, Some(true)) => self.brief.completed_steps.push(text),
                (Topic::Done, Some(false)) => self.later.push(text),
                (Topic::State, Some(false)) => {
                    self.later.push(text.clone());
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

    fn field(&mut self, topic: Topic) -> &mut Vec<String> {
        match topic {
            Topic::Success => &mut self.brief.success_criteria,
            Topic::Done => &mut self.brief.completed_steps,
            Topic::State => &mut self.brief.current_state,
            Topic::Next => &mut self.brief.remaining_steps,
            Topic::Later => &mut self.later,
            Topic::Decisions => &mut self.brief.decisions,
            Topic::Files => &mut self.brief.artifacts,
            Topic::Risks => &mut self.brief.risks,
            Topic::Questions => &mut self.brief.open_questions,
            Topic::Verify => &mut self.brief.how_to_verify,
            _ => &mut self.brief.notes,
        }
    }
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
