//! Patterns, and waiting for one in the reply to a send.

use std::collections::BTreeMap;
use std::time::Duration;

use handover_display_core::{Asked, Error, Result};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Serialize;

use super::values::duration;

const DEFAULT_SECONDS: f64 = 30.0;

/// A pattern, and how long to wait for it.
pub(super) struct Awaited {
    pub(super) pattern: Regex,
    pub(super) timeout: Duration,
}

/// What `send --expect` adds to its result.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Answered {
    pub(crate) matched: bool,
    /// What the tab has printed since, without the echo of what was sent.
    pub(crate) text: String,
    #[serde(flatten)]
    found: Found,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
struct Found {
    /// The text that the pattern matched first.
    #[serde(rename = "match")]
    whole: Option<String>,
    /// Its groups, from the first on; null for one that took no part.
    groups: Vec<Option<String>>,
    /// Those that have a name.
    named_groups: BTreeMap<String, Option<String>>,
}

impl Awaited {
    pub(super) fn new(pattern: &str, seconds: Option<f64>) -> Result<Self> {
        let pattern = RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
            let hint = r"put a \ before any of ( ) [ ] { } . * + ? | ^ $ that is meant as text";
            Error::invalid(format!("the pattern is not valid: {error}"), hint)
        })?;
        Ok(Self { pattern, timeout: duration("timeout", seconds.unwrap_or(DEFAULT_SECONDS))? })
    }

    /// What was printed, and why the wait failed if it did.
    pub(super) async fn in_reply_to(&self, asked: &Asked<'_>) -> (Answered, Option<Error>) {
        match asked.reply(self.timeout, |text| self.find(text)).await {
            Ok(reply) => (Answered { matched: true, text: reply.text, found: reply.found }, None),
            Err(error) => {
                let text = error.screen().unwrap_or_default().to_owned();
                (Answered { matched: false, text, found: Found::default() }, Some(error))
            }
        }
    }

    fn find(&self, text: &str) -> Option<Found> {
        let captures = self.pattern.captures(text)?;
        let owned = |group: Option<regex::Match>| group.map(|group| group.as_str().to_owned());
        let names = self.pattern.capture_names().flatten();
        Some(Found {
            whole: owned(captures.get(0)),
            groups: captures.iter().skip(1).map(owned).collect(),
            named_groups: names.map(|name| (name.to_owned(), owned(captures.name(name)))).collect(),
        })
    }
}
