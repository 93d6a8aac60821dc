//! One finding.

use serde::Serialize;

use crate::Error;

/// How a check came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CheckOutcome"))]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing needs doing.
    Ok,
    /// Something may not work, or works less well than it could.
    Warning,
    /// Something does not work.
    Failed,
}

/// One thing that was checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Check {
    /// What was checked, such as `config` or `claude.hooks`.
    pub name: String,
    /// How it came out.
    pub outcome: Outcome,
    /// What was found.
    pub detail: String,
    /// The remedy, unless the outcome is `ok`.
    pub hint: Option<String>,
}

impl Check {
    /// Nothing needs doing.
    pub fn ok(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), outcome: Outcome::Ok, detail: detail.into(), hint: None }
    }

    /// Something may not work.
    pub fn warning(name: impl Into<String>, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { outcome: Outcome::Warning, hint: Some(hint.into()), ..Self::ok(name, detail) }
    }

    /// Something does not work.
    pub fn failed(name: impl Into<String>, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { outcome: Outcome::Failed, ..Self::warning(name, detail, hint) }
    }

    /// An error's cause and remedy. The words of a host or a screen are left out, as they may hold anything.
    pub fn of_error(name: impl Into<String>, outcome: Outcome, error: &Error) -> Self {
        let hint = error.hint().unwrap_or("correct that, and check again");
        Self { outcome, ..Self::warning(name, error.message(), hint) }
    }

    /// Passes its detail and its hint through `change`.
    #[must_use]
    pub fn map_text(self, change: impl Fn(&str) -> String) -> Self {
        Self { detail: change(&self.detail), hint: self.hint.as_deref().map(change), ..self }
    }
}

/// `text` without all that stands from the first of `quotes` to the last. A message quotes what its user wrote.
pub fn without_quoted(text: &str, quotes: &[char]) -> String {
    match text.split_once(quotes) {
        Some((before, rest)) => format!("{before}…{}", rest.rsplit_once(quotes).map_or("", |(_, after)| after)),
        None => text.to_owned(),
    }
}
