//! Verdicts, and what a report says of them.

use std::collections::BTreeMap;
use std::str::FromStr;

use handover_sys::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a reviewer or a verifier makes of the work, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ReviewVerdict", inline))]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing must change.
    Approve,
    /// The findings must be mended.
    RequestChanges,
    /// The work must not go on until a person has decided.
    Block,
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let word = text.trim().to_lowercase().replace(['-', ' '], "_");
        let known = [Self::Approve, Self::RequestChanges, Self::Block].into_iter().find(|it| it.to_string() == word);
        known.ok_or_else(|| {
            Error::invalid(format!("{text:.80?} is no verdict"), "give approve, request_changes or block")
        })
    }
}

/// The verdicts on a run's work.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reviewed {
    /// The sternest verdict of the last round, once there is no further one. It is `approve` only of the present tree.
    pub verdict: Option<Verdict>,
    /// Why there is no further round.
    pub ending: Option<Ending>,
    /// Each round that has begun. A run without rounds has none.
    pub rounds: Vec<RoundReport>,
}

/// One round of changes and their review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RoundReport {
    /// Its number, from 1.
    pub round: u32,
    /// The verdicts that are in, by target.
    pub verdicts: BTreeMap<String, Verdict>,
    /// Whether the tree changed while it was reviewed, which leaves the round with no approval.
    pub tree_changed: bool,
}

/// Why there is no further round.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// Every reviewer and verifier has approved the present tree.
    Approved,
    /// One of them has said `block`.
    Block,
    /// Changes were asked of the caller.
    ChangesRequested,
    /// The tree is no longer the one that was reviewed.
    TreeChanged,
    /// Changes were asked twice of the same tree.
    SameTree,
    /// Changes were asked in the last round that is allowed.
    OutOfRounds,
}
