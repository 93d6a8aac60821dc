//! Which agent a command starts.

use handover_sys::is_variable_name;

use crate::Kind;
use crate::programs::file_name;

/// Later words do not count: `ssh box claude` starts no agent in this tab.
pub(super) fn agent_of(words: &[String]) -> Option<Kind> {
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_variable_name(name));
    let program = file_name(words.iter().find(|word| !is_assignment(word))?);
    Kind::all().find(|kind| kind.about().programs.contains(&program))
}
