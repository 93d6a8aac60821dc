//! Reading the items, rows and paragraphs that stand under one heading of steps.

use super::dates::starts_with_date;
use super::fill::{Filler, grouped};
use super::items::{Item, is_filler, items};
use super::lines::{Line, Role};
use super::marks::{Standing, standing, starts_with_sign};
use super::outline::{LABEL_LEVEL, Part, stands_alone};
use super::prose::{
    disowns_what_follows, disowns_what_precedes, is_placeholder, is_remark, is_report, says_nothing_is_left,
};
use super::step::Step;
use super::table::{Row, rows};
use super::vocabulary::Topic;
use crate::brief::STEPS_UNCLEAR;
use crate::note::label;

/// More paragraphs than these tell a story, in which the steps may be anywhere.
const MOST_PARAGRAPHS: usize = 3;

/// Puts steps into a brief, and remembers what their section says besides.
pub(super) struct ListReader<'f> {
    pub(super) filler: &'f mut Filler,
    /// It says that nothing is left, or has finished items.
    pub(super) says_none: bool,
    /// Some of it may or may not be a step.
    pub(super) has_doubt: bool,
}

impl<'f> ListReader<'f> {
    pub(super) fn new(filler: &'f mut Filler) -> Self {
        Self { filler, says_none: false, has_doubt: false }
    }

    /// A section of a brief that only a program writes, so that each bullet is a step whatever it says.
    pub(super) fn literal(&mut self, part: &Part) {
        for item in items(part.body) {
            match item.text() {
                text if !item.is_listed => self.paragraph_beside_list(text),
                text if text == "(none)" => self.says_none = true,
                // What `handover.py` writes when it was given no step.
                text if text == "Continue from the task/next action." => {}
                text if item.is_checked == Some(true) => self.finished(text),
                text => self.filler.brief.remaining_steps.push(text),
            }
        }
    }

    /// The items that stand directly under a heading. If `steps_follow`, its prose only leads into those.
    pub(super) fn lead(&mut self, lines: &[Line], name: Option<&str>, steps_follow: bool) {
        let has_list = items(lines).any(|item| item.is_listed);
        let has_table = items(lines).any(|item| item.is_table());
        let is_prose = !has_list && !has_table && !steps_follow;
        self.doubt_if(is_prose && items(lines).count() > MOST_PARAGRAPHS);
        let (mut is_disowned, mut follows_list) = (false, false);
        for item in items(lines) {
            if item.is_listed {
                self.doubt_if(is_disowned || (heads_the_steps(&item) && name.is_none()));
                self.item(&item, name);
                follows_list = true;
            } else if item.is_table() && !has_list && !steps_follow {
                self.doubt_if(is_disowned);
                self.table(&item, name);
            } else if let Some(signed) = signed_lines(&item).filter(|_| !has_list) {
                self.doubt_if(is_disowned);
                signed.iter().for_each(|item| self.item(item, name));
            } else if is_prose {
                self.paragraph(&item, name);
            } else {
                let text = item.text();
                self.doubt_if(follows_list && disowns_what_precedes(&text));
                is_disowned |= !item.is_table() && disowns_what_follows(&text);
                self.paragraph_beside_list(text);
            }
        }
        self.doubt_if(is_disowned && !has_list && steps_follow);
    }

    fn paragraph(&mut self, item: &Item, name: Option<&str>) {
        let text = item.text();
        if text == STEPS_UNCLEAR || is_placeholder(&text) {
            self.paragraph_beside_list(text);
        } else if has_marked_line(item) || (!self.says_none && is_report(item.first.text)) {
            self.doubt();
        } else if self.says_none {
            // What follows "None." explains it.
            self.doubt_if(!self.filler.brief.remaining_steps.is_empty());
            self.note(&text);
        } else {
            self.item(item, name);
        }
    }

    pub(super) fn paragraph_beside_list(&mut self, text: String) {
        if text != STEPS_UNCLEAR && !is_filler(&text) {
            self.note(&text);
        }
    }

    /// Each row is a step.
    fn table(&mut self, table: &Item, name: Option<&str>) {
        let Some(rows) = rows(table) else { return self.doubt() };
        self.note(table.first.text.trim());
        for Row { text, is_ticked } in rows {
            if is_ticked {
                self.finished(text);
            } else {
                self.item(&Item::titled(&text, &[]), name);
            }
        }
    }

    pub(super) fn item(&mut self, item: &Item, name: Option<&str>) {
        if item.is_checked != Some(true) && item.first.text.starts_with(label::AS_WRITTEN) {
            return self.filler.brief.remaining_steps.push(item.text().replacen(label::AS_WRITTEN, "", 1));
        }
        let Step { standing, text, finished_parts } = Step::of(item);
        let says_none = says_nothing_is_left(item.first.text);
        self.says_none |= says_none;
        match standing {
            _ if is_filler(&text) => {}
            _ if says_none => self.note(&text),
            Standing::Finished => self.finished(text),
            Standing::Barred => self.filler.brief.notes.push(text),
            Standing::Mixed => self.doubt(),
            // A day may be a deadline, or the day on which it was done.
            Standing::Open if item.is_checked.is_none() && starts_with_date(item.first.text) => self.doubt(),
            Standing::Open if item.is_checked.is_none() && is_remark(item.first.text) => self.note(&text),
            Standing::Open => {
                self.filler.brief.completed_steps.extend(finished_parts);
                self.filler.brief.remaining_steps.push(grouped(name, text));
            }
        }
    }

    pub(super) fn finished(&mut self, text: String) {
        self.says_none = true;
        self.filler.brief.completed_steps.push(text);
    }

    pub(super) fn note(&mut self, text: &str) {
        self.filler.brief.notes.push(format!("On the next steps: {text}"));
    }

    pub(super) fn doubt(&mut self) {
        self.doubt_if(true);
    }

    pub(super) fn doubt_if(&mut self, is_doubtful: bool) {
        self.has_doubt |= is_doubtful;
    }
}

/// Whether an item is a label such as "Next actions:" over a list, so that those beside it may be anything.
fn heads_the_steps(item: &Item) -> bool {
    let label = item.first.text.trim();
    !item.rest.is_empty() && stands_alone(label) && Part::new(LABEL_LEVEL, label).topic == Some(Topic::Next)
}

/// The lines of a paragraph as items, if each starts with a box or a sign in place of a bullet.
fn signed_lines<'a>(paragraph: &Item<'a>) -> Option<Vec<Item<'a>>> {
    let is_list = !paragraph.rest.is_empty() && paragraph.lines().all(|line| starts_with_sign(line.text.trim_start()));
    is_list.then(|| paragraph.lines().map(|line| Item::titled(line.text, &[])).collect())
}

/// Whether a paragraph of several lines has a mark, which may be for any part of it.
fn has_marked_line(paragraph: &Item) -> bool {
    let mut prose = paragraph.lines().filter(|line| line.role == Role::Prose);
    !paragraph.rest.is_empty() && prose.any(|line| standing(line.text) != Standing::Open || line.text.contains("[x]"))
}
