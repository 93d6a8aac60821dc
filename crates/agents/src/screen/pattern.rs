//! What a profile looks for on a screen.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// One thing to look for on a screen.
#[derive(Clone, Debug, Deserialize, derive_more::From)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "expected a text in quotes, or { regex = '...' }")]
pub enum Pattern {
    /// Found anywhere, whatever its case and however it wraps.
    #[from(&str)]
    Text(String),
    /// `^` and `$` match at every line.
    #[non_exhaustive]
    Regex {
        /// The expression.
        regex: String,
        /// Made at its first use.
        #[serde(skip)]
        compiled: OnceLock<Option<Regex>>,
    },
}

impl Pattern {
    /// A regular expression.
    pub fn regex(regex: impl Into<String>) -> Self {
        Self::Regex { regex: regex.into(), compiled: OnceLock::new() }
    }

    /// What is wrong with it, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        let matches_all = match self {
            Self::Text(text) => text.trim().is_empty(),
            Self::Regex { regex, .. } => match compile(regex) {
                Ok(regex) => regex.is_match(""),
                Err(error) => return Some(format!("bad regex: {}", error.to_string().lines().last()?)),
            },
        };
        matches_all.then(|| "this would match an empty screen".to_owned())
    }

    pub(crate) fn is_on(&self, screen: &str) -> bool {
        match self {
            Self::Text(text) => flatten(screen).contains(&flatten(text)),
            Self::Regex { regex, compiled } => {
                compiled.get_or_init(|| compile(regex).ok()).as_ref().is_some_and(|regex| regex.is_match(screen))
            }
        }
    }
}

pub(super) fn compile(regex: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(regex).multi_line(true).build()
}

/// Agents wrap their texts to the pane's width, and change their case between releases.
pub(crate) fn flatten(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
