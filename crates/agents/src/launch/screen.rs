//! Telling from its screen what an agent is doing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::looks::Look;
use super::styles::Unstyled;
use super::{Config, Target};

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

/// One thing to look for on a screen.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "expected a text in quotes, or { regex = '...' }")]
pub(super) enum Pattern {
    Text(String),
    Regex {
        regex: String,
        #[serde(skip)]
        compiled: OnceLock<Option<Regex>>,
    },
}

impl Pattern {
    /// What is wrong with it, if anything.
    pub(super) fn fault(&self) -> Option<String> {
        let matches_all = match self {
            Self::Text(text) => text.trim().is_empty(),
            Self::Regex { regex, .. } => match compile(regex) {
                Ok(regex) => regex.is_match(""),
                Err(error) => return Some(format!("bad regex: {}", error.to_string().lines().last()?)),
            },
        };
        matches_all.then(|| "this would match an empty screen".to_owned())
    }

    fn is_on(&self, screen: &str) -> bool {
        match self {
            Self::Text(text) => flatten(screen).contains(&flatten(text)),
            Self::Regex { regex, compiled } => {
                compiled.get_or_init(|| compile(regex).ok()).as_ref().is_some_and(|regex| regex.is_match(screen))
            }
        }
    }
}

fn compile(regex: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(regex).multi_line(true).build()
}

/// Agents wrap their texts to the pane's width, and change their case between releases.
fn flatten(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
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
    fn state(&self, screen: &Unstyled) -> ScreenState {
        let input_box = self.input_box(&screen.all);
        // Above the box is the conversation, which may quote anything.
        let below = input_box.as_ref().map_or(screen.all.as_str(), |(_, end)| &screen.all[*end..]);
        let spins = || self.spinner.and_then(built_in).is_some_and(|spinner| spinner.is_match(&screen.all));
        let has_prompt_below =
            self.indents_footer && below.lines().any(|line| line.starts_with(|c: char| !c.is_whitespace()));
        match input_box {
            _ if has_any(self.dialog_words, below) => ScreenState::Dialog,
            _ if has_any(self.busy_words, &screen.all) || spins() => ScreenState::Busy,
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

impl Config {
    /// Classifies the visible screen of `target`'s tab. A dialog outranks busy, and busy outranks idle.
    ///
    /// Pass it with its SGR sequences where the host has them: without them, a suggestion in the input box is a draft.
    /// Pass no scrollback: a dialog that was answered long ago would still count.
    pub fn screen_state(&self, target: &Target, screen: &str) -> ScreenState {
        let screen = Unstyled::of(screen);
        // Wrappers and start-up files ask such questions in front of any agent.
        let last_line = flatten(screen.all.trim_end().lines().last().unwrap_or_default());
        if ["[y/n]", "(y/n)"].iter().any(|question| last_line.trim_end_matches([' ', ':', '?']).ends_with(question)) {
            return ScreenState::Dialog;
        }
        let Some(profile) = self.profiles.get(target.profile()) else { return ScreenState::Unknown };
        let built_in = profile.look.map_or(ScreenState::Unknown, |look| look.state(&screen));
        let lines = screen.all.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        let states = [
            (&profile.dialog, ScreenState::Dialog),
            (&profile.busy, ScreenState::Busy),
            (&profile.idle, ScreenState::Idle),
        ];
        let shown = |(own, state): &(&Vec<Pattern>, _)| built_in == *state || own.iter().any(|text| text.is_on(&lines));
        states.into_iter().find(shown).map_or(built_in, |(_, state)| state)
    }

    /// Whether an idle screen of `target` shows its input box itself, and not only some words of the user's choice.
    pub fn knows_input_box(&self, target: &Target) -> bool {
        self.profiles.get(target.profile()).is_some_and(|profile| profile.look.is_some() && profile.idle.is_empty())
    }
}
