//! Telling from its screen what a built-in agent is doing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use regex::Regex;

use super::pattern::{compile, flatten};
use super::styles::Unstyled;

/// What an agent's screen shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScreenState {
    /// A question for a person. It must get no key.
    Dialog,
    /// The agent is working.
    Busy,
    /// An empty input box, and nothing else going on: the only state in which a paste is safe.
    Idle,
    /// Text stands in the input box, and nothing else is going on. A paste would be joined to it.
    Draft,
    /// None of the profile's texts.
    Unknown,
}

/// One agent's screens. Its words are found whatever their case and however they wrap.
#[derive(Debug)]
pub(crate) struct Look {
    /// A regex whose last match is the input box, with what it holds as `text`.
    pub(crate) input_box: &'static str,
    /// A regex for what the agent itself shows in an empty box.
    pub(crate) placeholder: Option<&'static str>,
    /// Nothing that it draws below the box starts in the first column, as a shell's prompt does.
    pub(crate) indents_footer: bool,
    pub(crate) dialog_words: &'static [&'static str],
    pub(crate) busy_words: &'static [&'static str],
    /// A regex, for where a narrow pane cuts the words short.
    pub(crate) spinner: Option<&'static str>,
    /// A regex for a menu that is drawn over the conversation, and leaves the box in sight.
    pub(crate) menu: Option<&'static str>,
}

/// A built-in regex. It is compiled at its first use, as most commands never look at a screen.
fn built_in(regex: &'static str) -> Option<Regex> {
    static COMPILED: Mutex<BTreeMap<&str, Option<Regex>>> = Mutex::new(BTreeMap::new());
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry(regex).or_insert_with(|| compile(regex).ok()).clone()
}

fn has_any(words: &[&str], text: &str) -> bool {
    let text = flatten(text);
    words.iter().any(|words| text.contains(&flatten(words)))
}

impl Look {
    pub(crate) fn state(&self, screen: &Unstyled) -> ScreenState {
        let input_box = self.input_box(&screen.all);
        // Above the box is the conversation, which may quote anything.
        let below = input_box.as_ref().map_or(screen.all.as_str(), |(_, end)| &screen.all[*end..]);
        let shows = |regex: Option<&'static str>| regex.and_then(built_in).is_some_and(|it| it.is_match(&screen.all));
        let has_prompt_below =
            self.indents_footer && below.lines().any(|line| line.starts_with(|c: char| !c.is_whitespace()));
        match input_box {
            _ if has_any(self.dialog_words, below) || shows(self.menu) => ScreenState::Dialog,
            _ if has_any(self.busy_words, &screen.all) || shows(self.spinner) => ScreenState::Busy,
            Some((text, _)) if !has_prompt_below && self.is_empty(&screen.bright[text.clone()]) => ScreenState::Idle,
            Some(_) if !has_prompt_below => ScreenState::Draft,
            _ => ScreenState::Unknown,
        }
    }

    /// Where the text of the input box is, and where the box ends.
    fn input_box(&self, screen: &str) -> Option<(Range<usize>, usize)> {
        let found = built_in(self.input_box)?.captures_iter(screen).last()?;
        let text = found.name("text")?;
        // A menu marks its chosen row with the box's own sign.
        let is_menu =
            text.as_str().trim_start().split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        (!is_menu).then(|| (text.range(), found.get_match().end()))
    }

    fn is_empty(&self, text: &str) -> bool {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "─│┃".contains(c));
        let is_placeholder = |regex: Regex| regex.find(text).is_some_and(|found| found.len() == text.len());
        text.is_empty() || self.placeholder.and_then(built_in).is_some_and(is_placeholder)
    }
}
