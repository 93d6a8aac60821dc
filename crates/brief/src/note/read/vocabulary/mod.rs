//! The words of a text, and what they mean in any of six languages.

mod chinese;
mod english;
mod german;
mod japanese;
mod korean;
mod sense;
mod spanish;
mod spelling;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

pub(super) use sense::{Sense, Topic};

use super::lines::ends;

/// No phrase of the vocabulary has more words, which keeps every search linear.
const LONGEST_PHRASE: usize = 10;
/// No heading that names a topic has more.
const LONGEST_NAME: usize = 32;

/// The senses of words that say nothing about the work.
pub(super) const GENERIC: [Sense; 3] = [Sense::Handoff, Sense::Generic, Sense::Padding];

static SENSES: LazyLock<HashMap<String, Vec<Sense>>> = LazyLock::new(|| {
    let languages =
        [english::PHRASES, german::PHRASES, spanish::PHRASES, chinese::PHRASES, japanese::PHRASES, korean::PHRASES];
    let mut senses: HashMap<_, Vec<_>> = HashMap::new();
    for (sense, phrases) in languages.into_iter().flatten() {
        for phrase in phrases.split(',') {
            senses.entry(Words::of(phrase).text).or_default().push(*sense);
        }
    }
    senses
});

/// A text without its numbers, punctuation and emoji. Each character of Chinese, Japanese and Korean is a word.
pub(super) struct Words {
    /// Every word, with a space before it.
    text: String,
    /// Where each of those spaces is.
    starts: Vec<usize>,
}

impl Words {
    /// Those of its [`ends`].
    pub(super) fn of(text: &str) -> Self {
        let text = ends(text);
        let mut words = Self { text: String::with_capacity(text.len() + 1), starts: Vec::new() };
        let mut is_in_word = false;
        for (at, letter) in text.char_indices() {
            // "Next.js" is one word, and so is a file's name.
            let is_inner_dot = letter == '.' && text[at + 1..].starts_with(|c: char| c.is_ascii_lowercase());
            if is_in_word && (matches!(letter, '\'' | '’') || (is_inner_dot && !text[at..].starts_with(".md"))) {
                continue;
            }
            if !letter.is_alphabetic() || letter == 'ℹ' {
                is_in_word = false;
                continue;
            }
            if !is_in_word || spelling::stands_alone(letter) {
                words.starts.push(words.text.len());
                words.text.push(' ');
            }
            spelling::push_folded(&mut words.text, letter);
            is_in_word = !spelling::stands_alone(letter);
        }
        words
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// The words in `range`.
    pub(super) fn part(&self, range: Range<usize>) -> Self {
        Self::of(self.phrase(range))
    }

    pub(super) fn is(&self, sense: Sense) -> bool {
        self.senses(0..self.len()).contains(&sense)
    }

    pub(super) fn starts_with(&self, sense: Sense) -> bool {
        self.end_of(sense, 0).is_some()
    }

    pub(super) fn ends_with(&self, sense: Sense) -> bool {
        self.start_of(sense, self.len()).is_some()
    }

    /// The same, where padding may follow.
    pub(super) fn closes_with(&self, sense: Sense) -> bool {
        self.padded_ends().into_iter().any(|end| self.start_of(sense, end).is_some())
    }

    pub(super) fn contains(&self, sense: Sense) -> bool {
        (0..self.len()).any(|start| self.end_of(sense, start).is_some())
    }

    /// Where the longest phrase with this sense ends, of those that begin at `start`.
    pub(super) fn end_of(&self, sense: Sense, start: usize) -> Option<usize> {
        (start + 1..=self.len().min(start + LONGEST_PHRASE)).rfind(|&end| self.senses(start..end).contains(&sense))
    }

    /// Where the longest phrase with this sense begins, of those that stop at `end`.
    pub(super) fn start_of(&self, sense: Sense, end: usize) -> Option<usize> {
        (end.saturating_sub(LONGEST_PHRASE)..end).find(|&start| self.senses(start..end).contains(&sense))
    }

    /// How many words at the start have one of these senses.
    pub(super) fn leading(&self, senses: &[Sense]) -> usize {
        self.openings(senses).pop().unwrap_or_default()
    }

    pub(super) fn has_only(&self, senses: &[Sense]) -> bool {
        self.leading(senses) == self.len()
    }

    /// Whether the words could stand on any note, as "Session handoff" could.
    pub(super) fn is_generic(&self) -> bool {
        self.has_only(&GENERIC)
    }

    /// The topic that the words name, with as little as possible taken for padding.
    pub(super) fn name(&self) -> Option<Topic> {
        if self.len() > LONGEST_NAME {
            return None;
        }
        let ends = self.padded_ends();
        let starts = self.openings(&[Sense::Padding]).into_iter();
        let cores = starts.flat_map(|start| ends.iter().map(move |&end| start..end));
        let named = cores.filter_map(|core| Some((core.len(), self.topic_of(core)?)));
        // Of two as long, the first has the second for padding: 剩余任务 is what remains, and not the task.
        named.min_by_key(|(length, _)| std::cmp::Reverse(*length)).map(|(_, topic)| topic)
    }

    /// The topic that the last words name.
    pub(super) fn closing_name(&self) -> Option<Topic> {
        (self.len().saturating_sub(LONGEST_PHRASE)..self.len()).find_map(|start| self.topic_of(start..self.len()))
    }

    /// Each place up to which all phrases have one of these senses. The longest phrase is not always the right one:
    /// 还需要做 is 还, 需 and 要做, though 需要 is a phrase too.
    fn openings(&self, senses: &[Sense]) -> Vec<usize> {
        let mut places = vec![0];
        for end in 1..=self.len() {
            let mut starts = places.iter().rev().take_while(|&&start| end - start <= LONGEST_PHRASE);
            if starts.any(|&start| self.senses(start..end).iter().any(|sense| senses.contains(sense))) {
                places.push(end);
            }
        }
        places
    }

    /// Each place from which only padding follows.
    fn padded_ends(&self) -> Vec<usize> {
        let mut places = vec![self.len()];
        for start in (0..self.len()).rev().take(LONGEST_NAME) {
            let mut ends = places.iter().rev().take_while(|&&end| end - start <= LONGEST_PHRASE);
            if ends.any(|&end| self.senses(start..end).contains(&Sense::Padding)) {
                places.push(start);
            }
        }
        places
    }

    fn topic_of(&self, range: Range<usize>) -> Option<Topic> {
        self.senses(range).iter().find_map(|sense| match sense {
            Sense::Names(topic) => Some(*topic),
            _ => None,
        })
    }

    fn senses(&self, range: Range<usize>) -> &'static [Sense] {
        SENSES.get(self.phrase(range)).map_or(&[], Vec::as_slice)
    }

    fn phrase(&self, range: Range<usize>) -> &str {
        let offset = |word: usize| self.starts.get(word).copied().unwrap_or(self.text.len());
        self.text.get(offset(range.start)..offset(range.end)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_can_be_found_and_names_one_topic_at_most() {
        for (phrase, senses) in SENSES.iter() {
            assert!((1..=LONGEST_PHRASE).contains(&Words::of(phrase).len()), "{phrase:?}");
            let mut topics: Vec<_> = senses.iter().filter(|sense| matches!(sense, Sense::Names(_))).collect();
            topics.dedup();
            assert!(topics.len() <= 1, "{phrase}: {topics:?}");
        }
    }

    #[test]
    fn spellings_of_one_word_are_the_same() {
        for (one, other) in
            [("後續步驟", "后续步骤"), ("NÄCHSTE", "naechste"), ("Próximo", "proximo"), ("할 일", "할일")]
        {
            assert_eq!(Words::of(one).text, Words::of(other).text);
        }
    }
}
