//! Telling from its screen what an agent is doing.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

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
        // Compiled at first use, as most commands never look at a screen.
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

impl Config {
    /// Classifies the visible screen of `target`'s tab. A dialog outranks busy, and busy outranks idle.
    ///
    /// Pass no scrollback: a dialog that was answered long ago would still count.
    pub fn screen_state(&self, target: &Target, screen: &str) -> ScreenState {
        // Wrappers and start-up files ask such questions in front of any agent.
        let last_line = flatten(screen.trim_end().lines().last().unwrap_or_default());
        if ["[y/n]", "(y/n)"].iter().any(|question| last_line.trim_end_matches([' ', ':', '?']).ends_with(question)) {
            return ScreenState::Dialog;
        }
        let Some(profile) = self.profiles.get(target.profile()) else { return ScreenState::Unknown };
        [(&profile.dialog, ScreenState::Dialog), (&profile.busy, ScreenState::Busy), (&profile.idle, ScreenState::Idle)]
            .into_iter()
            .find(|(patterns, _)| patterns.iter().any(|pattern| pattern.is_on(screen)))
            .map_or(ScreenState::Unknown, |(_, state)| state)
    }
}
