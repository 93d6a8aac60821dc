//! The six strings that a run stores of its repository.

use handover_sys::text::printable_line;
use serde::{Deserialize, Serialize};

use crate::markdown::{fenced, inline_code};

/// How many files the status and the diff summary each name.
pub(super) const LISTED_FILES: usize = 50;

/// The `git` object of schema 1: exactly these six strings, each empty when unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GitSnapshot {
    /// The current branch; empty on a detached HEAD.
    pub branch: String,
    /// The short hash of the current commit; empty before the first commit.
    pub head: String,
    /// The branch that this one tracks.
    pub upstream: String,
    /// Commits ahead of and behind the upstream, with a tab between.
    pub ahead_behind: String,
    /// Changed files as `git status --short` shows them from the top of the work tree.
    /// A long list is cut, and its last line says by how much.
    pub status_short: String,
    /// A summary of staged and unstaged changes against the current commit.
    pub diff_stat: String,
}

impl GitSnapshot {
    /// Whether git described a repository at all.
    pub fn is_repository(&self) -> bool {
        !(self.branch.is_empty() && self.head.is_empty())
    }

    /// The body of the "Git snapshot" section, without its heading, ending in a newline.
    pub fn to_markdown(&self) -> String {
        if !self.is_repository() {
            return "- Not a git repository, or git could not read it: the state of the files is unknown.\n".into();
        }
        let code_or = |value: &str, absent: &str| if value.is_empty() { absent.to_owned() } else { inline_code(value) };
        let mut text = format!(
            "- Branch: {}\n- Commit: {}\n- Upstream: {}",
            code_or(&self.branch, "none (detached HEAD)"),
            code_or(&self.head, "none yet"),
            code_or(&self.upstream, "none"),
        );
        if let Some((ahead, behind)) = self.ahead_behind.split_once('\t')
            && let (Ok(ahead), Ok(behind)) = (ahead.parse::<u64>(), behind.parse::<u64>())
        {
            text += &format!(" ({ahead} ahead, {behind} behind)");
        }
        text += if self.status_short.is_empty() { "\n- Working tree: clean\n" } else { "\n" };
        for (label, block) in [("Status", &self.status_short), ("Staged and unstaged changes", &self.diff_stat)] {
            if !block.is_empty() {
                text += &format!("\n{label}:\n\n{}", fenced("text", block));
            }
        }
        text
    }
}

/// The first of `paths` as code, and a count of the rest.
pub(super) fn name_files(paths: &[&str]) -> String {
    let mut names: Vec<_> = paths.iter().take(LISTED_FILES).map(|path| inline_code(&printable_line(path))).collect();
    names.extend((paths.len() > LISTED_FILES).then(|| format!("and {} more", paths.len() - LISTED_FILES)));
    names.join(", ")
}
