//! Run ids, and the file names that stand for them.

use crate::entry::random_hex;
use crate::{Result, State};

const LONGEST_ID: usize = 100;

/// A run id that is safe in a file name and in a shell line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunId(String);

impl RunId {
    pub(crate) fn parse(id: &str) -> Result<Self> {
        if id.eq_ignore_ascii_case("default") {
            let detail = "The run id `default` is refused, because unrelated work would pile up in it. \
                Leave out --run to use this project's current run.";
            return Err(State::PoisonedRun.error(detail));
        }
        let well_formed = id.len() <= LONGEST_ID
            && id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        if !well_formed {
            let detail = format!(
                "{id:?} is not a run id. Use up to {LONGEST_ID} of A-Z a-z 0-9 . _ -, starting with a letter or digit."
            );
            return Err(State::InvalidRequest.error(detail));
        }
        Ok(Self(id.into()))
    }

    pub(crate) fn random() -> Result<Self> {
        Ok(Self(format!("run-{}", random_hex(8)?)))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Capitals are marked, so that `A` and `a` stay separate runs on a file system that ignores case.
    pub(crate) fn file_name(&self) -> String {
        let marked = self.0.chars().flat_map(|c| c.is_ascii_uppercase().then_some('+').into_iter().chain([c]));
        marked.chain(".jsonl".chars()).collect()
    }

    pub(crate) fn from_file_name(name: &str) -> Option<Self> {
        Self::parse(&name.strip_suffix(".jsonl")?.replace('+', "")).ok()
    }
}
