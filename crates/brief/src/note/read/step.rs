//! One item of a list of steps: whether it is still to do, and which parts of it are.

use super::items::{Item, after_bullet, has_open_box};
use super::lines::{Line, Role};
use super::marks::{Standing, is_finished_status, standing};
use super::outline::{LABEL_LEVEL, Part, stands_alone};
use super::vocabulary::{Sense, Topic, Words};

/// Items below this depth are judged by their first line, so that no line is read more often than this.
const DEEPEST: usize = 12;

/// An item, with its finished parts taken out.
pub(super) struct Step {
    pub(super) standing: Standing,
    pub(super) text: String,
    pub(super) finished_parts: Vec<String>,
}

impl Step {
    pub(super) fn of(item: &Item) -> Self {
        let mut details = Details::default();
        let sifted = details.sift(item, 0);
        let standing = if details.has_contradiction { Standing::Mixed } else { sifted };
        if standing == Standing::Open {
            Self { standing, text: item.text_with(&details.open_lines), finished_parts: details.finished }
        } else {
            Self { standing, text: item.text(), finished_parts: Vec::new() }
        }
    }
}

#[derive(Default)]
struct Details<'a> {
    open_lines: Vec<Line<'a>>,
    finished: Vec<String>,
    /// Whether something that is finished has an unticked box below it.
    has_contradiction: bool,
}

/// What the items directly below an item add up to.
#[derive(Default)]
struct Tally {
    open: usize,
    finished: usize,
    has_prose: bool,
}

impl<'a> Details<'a> {
    /// Sorts the lines below an item's first into open and finished ones, and says how the item stands.
    fn sift(&mut self, item: &Item<'a>, depth: usize) -> Standing {
        let own = own_standing(item);
        if own == Standing::Finished && item.rest.iter().any(has_open_box) {
            self.has_contradiction = true;
            return Standing::Mixed;
        }
        if own == Standing::Finished || depth == DEEPEST || introduces(item.first.text) == Some(Topic::Success) {
            self.open_lines.extend(item.rest);
            return own;
        }
        let (mut tally, mut rest, mut under) = (Tally::default(), item.rest, None);
        while let Some(line) = rest.first() {
            let bullet = after_bullet(line.text.trim_start());
            let is_prose = line.role == Role::Prose && !line.is_blank() && !line.is_divider();
            if is_prose && under.is_none() && is_finished_status(bullet.unwrap_or(line.text)) {
                return Standing::Finished;
            }
            // Measuring a paragraph afresh at each of its lines would take quadratic time.
            let child = if is_prose && bullet.is_some() { Item::at_start(rest) } else { None };
            let Some((child, length)) = child else {
                if is_prose && stands_alone(line.text.trim()) {
                    under = introduces(line.text);
                }
                tally.has_prose |= is_prose;
                self.add_line(*line, under);
                rest = &rest[1..];
                continue;
            };
            match under {
                Some(Topic::Success) => self.open_lines.extend(&rest[..length]),
                Some(_) => self.finished.push(child.text()),
                None => self.add_child(*line, &child, depth, &mut tally),
            }
            rest = &rest[length..];
        }
        match tally {
            Tally { open: 0, finished: 1.., .. } if own == Standing::Open && item.is_checked.is_none() => {
                // One finished detail may be all that was done, unless it is all that a heading has.
                if (tally.finished > 1 || item.is_heading) && !tally.has_prose {
                    Standing::Finished
                } else {
                    Standing::Mixed
                }
            }
            _ => own,
        }
    }

    fn add_line(&mut self, line: Line<'a>, under: Option<Topic>) {
        let is_row = line.role == Role::Prose && line.text.trim_start().starts_with('|');
        if is_row
            && under.is_none()
            && line.text.contains(['✅', '✔', '✓', '~'])
            && standing(line.text) == Standing::Finished
        {
            self.finished.push(line.text.trim().into());
        } else if !(under == Some(Topic::Done) && stands_alone(line.text.trim())) {
            self.open_lines.push(line);
        }
    }

    fn add_child(&mut self, line: Line<'a>, child: &Item<'a>, depth: usize, tally: &mut Tally) {
        let (lines_before, finished_before) = (self.open_lines.len(), self.finished.len());
        self.open_lines.push(line);
        if self.sift(child, depth + 1) == Standing::Finished {
            self.open_lines.truncate(lines_before);
            self.finished.truncate(finished_before);
            self.finished.push(child.text());
            tally.finished += 1;
        } else {
            // A detail that is forbidden or partly done keeps its own marks, which say so.
            tally.open += 1;
        }
    }
}

/// By its checkbox, or by the marks in its first paragraph.
fn own_standing(item: &Item) -> Standing {
    if item.is_checked == Some(true) {
        return Standing::Finished;
    }
    let is_wrapped = |line: &&Line| {
        let text = line.text.trim_start();
        let starts_block = text.starts_with(['|', '>']) || after_bullet(text).is_some() || stands_alone(text);
        line.role == Role::Prose && !line.is_blank() && !starts_block
    };
    let mut paragraph = item.first.text.to_owned();
    if !item.is_heading {
        item.rest.iter().take_while(is_wrapped).for_each(|line| paragraph.extend([" ", line.text.trim()]));
    }
    match standing(&paragraph) {
        // Whatever part is finished, the writer has left the box empty.
        Standing::Mixed if item.is_checked == Some(false) => Standing::Open,
        standing => standing,
    }
}

/// `Done` for a label over finished work, and `Success` for one over what to expect, where ticks are decoration.
fn introduces(text: &str) -> Option<Topic> {
    if !stands_alone(text.trim()) {
        return None;
    }
    match Part::new(LABEL_LEVEL, text.trim()).topic {
        Some(topic @ (Topic::Done | Topic::Success)) => Some(topic),
        _ => Words::of(text).starts_with(Sense::Explains).then_some(Topic::Success),
    }
}
