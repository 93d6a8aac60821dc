//! Roles, for several agents on one task.

use std::str::FromStr;

use handover_agents::launch::Target;
use handover_display_core::{Error, Result};
use serde::{Deserialize, Serialize};

const MAX_SCOPE_BYTES: usize = 2000;

/// What a target is there to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[display(rename_all = "lowercase")]
pub enum Role {
    /// Makes the changes.
    Executor,
    /// Reads the changes, and makes none.
    Reviewer,
    /// Runs the checks, and makes no changes.
    Verifier,
    /// Finds things out, and makes no changes.
    Researcher,
}

impl Role {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Executor, Self::Reviewer, Self::Verifier, Self::Researcher];

    /// Whether it gives a verdict.
    pub(crate) fn judges(self) -> bool {
        matches!(self, Self::Reviewer | Self::Verifier)
    }

    /// What its prompt says that it may and may not do.
    pub(crate) fn bounds(self) -> &'static str {
        match self {
            Self::Executor => "Make the changes, and check them.",
            Self::Reviewer => "Read the changes and report what is wrong, with file and line. Change no project file.",
            Self::Verifier => {
                "Run the checks against the success criteria and report what you saw. Change no project file."
            }
            Self::Researcher => "Find out what is asked and report it with its sources. Change no project file.",
        }
    }
}

/// One target's role. Its string form is `NAME=ROLE[:scope]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub(crate) target: String,
    pub(crate) role: Role,
    pub(crate) scope: Option<String>,
}

impl FromStr for Assignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hint = "write NAME=ROLE[:scope], where ROLE is executor, reviewer, verifier or researcher";
        let (target, rest) =
            text.split_once('=').ok_or_else(|| Error::invalid(format!("{text:.80?} assigns no role"), hint))?;
        let (name, scope) = rest.split_once(':').unwrap_or((rest, ""));
        let role = Role::ALL.into_iter().find(|role| name.trim().eq_ignore_ascii_case(&role.to_string()));
        let role = role.ok_or_else(|| Error::invalid(format!("unknown role {name:.80?}"), hint))?;
        if scope.contains(char::is_control) || scope.len() > MAX_SCOPE_BYTES {
            let message = format!("a scope is one line of at most {MAX_SCOPE_BYTES} bytes");
            return Err(Error::invalid(message, "put longer instructions in the brief"));
        }
        let target = Target::parse(target)?.name().to_owned();
        Ok(Self { target, role, scope: Some(scope.trim().to_owned()).filter(|scope| !scope.is_empty()) })
    }
}
