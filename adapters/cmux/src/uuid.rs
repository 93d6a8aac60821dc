//! The only kind of id that is ever sent to the app.

use serde::{Deserialize, Serialize};

/// A UUID, in upper case as the app writes it. Refs such as `surface:3` are counted anew at each
/// launch, and the app reads an unknown or empty one as the focused tab.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[serde(try_from = "String")]
pub(crate) struct Uuid(String);

impl Uuid {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.parse::<uuid::fmt::Hyphenated>().ok().map(|id| Self(format!("{id:X}")))
    }
}

impl TryFrom<String> for Uuid {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a UUID"))
    }
}
