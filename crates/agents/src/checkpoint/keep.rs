//! Choosing what to keep of more text than a brief can hold.

use std::collections::VecDeque;

use handover_sys::{Redactor, is_among};
use regex::{RegexSet, RegexSetBuilder};

use crate::clip::clip_unredacted;

/// Limits in bytes.
pub(super) const REQUEST: usize = 12_000;
pub(super) const MESSAGE: usize = 3_000;
pub(super) const OUTPUT: usize = 2_000;
pub(super) const LINE: usize = 400;

/// Words of a focus that say nothing about its subject.
const FILLERS: &str = "a about all an and are as at be by do focus for from how in is it keep my of on only or our \
    please that the this to we what with";

/// Cuts texts to size, and scores them for the subject that the user wants kept first.
#[derive(Clone, Default)]
pub(super) struct Sieve {
    focus: Option<RegexSet>,
    redactor: Redactor,
}

impl Sieve {
    pub(super) fn new(focus: &str, redactor: Redactor) -> Self {
        let focus = focus.to_lowercase();
        let words = focus.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|word| word.len() > 1 && !is_among(FILLERS, word)).take(32).collect();
        let focus = (!words.is_empty()).then(|| RegexSetBuilder::new(words).case_insensitive(true).build().ok());
        Self { focus: focus.flatten(), redactor }
    }

    /// How many words of the focus `text` holds.
    pub(super) fn score(&self, text: &str) -> usize {
        self.focus.as_ref().map_or(0, |words| words.matches(text).iter().count())
    }

    pub(super) fn clip(&self, text: &str, limit: usize) -> String {
        clip_unredacted(text, limit, &self.redactor)
    }
}

/// The newest items that fit a budget, and the best few of the older ones that the focus names.
pub(super) struct Kept<T> {
    budget: usize,
    used: usize,
    recent: VecDeque<Entry<T>>,
    focused: Vec<Entry<T>>,
    pub(super) left_out: usize,
}

struct Entry<T> {
    item: T,
    cost: usize,
    score: usize,
}

impl<T> Kept<T> {
    const FOCUSED: usize = 8;

    pub(super) fn new(budget: usize) -> Self {
        Self { budget, used: 0, recent: VecDeque::new(), focused: Vec::new(), left_out: 0 }
    }

    pub(super) fn push(&mut self, item: T, cost: usize, score: usize) {
        self.used += cost;
        self.recent.push_back(Entry { item, cost, score });
        while self.used > self.budget
            && let Some(oldest) = self.recent.pop_front()
        {
            self.used -= oldest.cost;
            self.focused.push(oldest);
            let worst = self.focused.iter().enumerate().min_by_key(|(_, entry)| entry.score);
            if let Some((index, worst)) = worst
                && (worst.score == 0 || self.focused.len() > Self::FOCUSED)
            {
                self.focused.remove(index);
                self.left_out += 1;
            }
        }
    }

    /// Forgets the items that a newer one replaces.
    pub(super) fn remove(&mut self, replaced: impl Fn(&T) -> bool) {
        self.focused.retain(|entry| !replaced(&entry.item));
        let at = self.recent.iter().position(|entry| replaced(&entry.item));
        self.used -= at.and_then(|at| self.recent.remove(at)).map_or(0, |entry| entry.cost);
    }

    pub(super) fn into_items(self) -> impl Iterator<Item = T> {
        self.focused.into_iter().chain(self.recent).map(|entry| entry.item)
    }

    /// Oldest first.
    pub(super) fn in_order(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.focused.iter().chain(&self.recent).map(|entry| &entry.item)
    }

    /// What the focus names first, and otherwise oldest first.
    pub(super) fn focus_first(&self) -> impl Iterator<Item = &T> {
        let mut entries: Vec<_> = self.focused.iter().chain(&self.recent).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.score));
        entries.into_iter().map(|entry| &entry.item)
    }
}
