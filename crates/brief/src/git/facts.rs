//! All that a brief says of a repository.

use std::path::Path;

use handover_sys::git::Git;
use handover_sys::text::printable;

use super::operation::in_progress;
use super::snapshot::{GitSnapshot, LISTED_FILES};
use super::status::{Status, Untracked};
use crate::markdown::{bullets, inline_code};
use crate::{Result, Vars};

/// A snapshot, and what its six keys have no place for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GitFacts {
    /// The branch, the commit and the changed files.
    pub snapshot: GitSnapshot,
    /// One sentence on a rebase, merge, cherry-pick, revert, am or bisect that is under way, with the conflicted files.
    pub in_progress: Option<String>,
    /// Why the snapshot is empty or in doubt: git's own words if it refused or failed. A folder that is simply no
    /// repository gives none.
    pub warning: Option<String>,
}

impl GitFacts {
    /// Asks the `git` on the `PATH` of `vars` about `directory`, for at most 20 seconds.
    ///
    /// It takes no lock, writes nothing, and runs no program that the repository names.
    pub fn take(directory: &Path, vars: &Vars) -> Self {
        let facts = Git::open(directory, vars).and_then(|git| git.map_or(Ok(Self::default()), |git| Self::ask(&git)));
        facts.unwrap_or_else(|error| Self { warning: Some(error.message().into()), ..Self::default() })
    }

    fn ask(git: &Git) -> Result<Self> {
        // Plumbing, because `git diff` rewrites the index even when told to take no optional locks.
        let count = format!("--stat-count={LISTED_FILES}");
        let diff = |base: &str| git.start("diff-index", &["-M", "--stat=120", &count, base, "--"]);
        let against_head = diff("HEAD");
        let status = Status::take(git, Untracked::ByFolder)?;
        let diff_stat = if status.commit.is_empty() {
            let empty_tree = git.start("hash-object", &["-t", "tree", "/dev/null"]).finish();
            empty_tree.and_then(|tree| diff(tree.trim()).finish())
        } else {
            against_head.finish()
        };
        let warning = status.warning.clone().or_else(|| diff_stat.as_ref().err().map(|error| error.message().into()));
        let snapshot =
            GitSnapshot { diff_stat: printable(diff_stat.unwrap_or_default().trim_end()), ..status.snapshot() };
        Ok(Self { snapshot, in_progress: in_progress(git, &status), warning })
    }

    /// The body of the "Git snapshot" section, without its heading, ending in a newline.
    pub fn to_markdown(&self) -> String {
        let warning = self.warning.iter().map(|warning| format!("Warning: {}", inline_code(warning)));
        let remarks: Vec<_> = self.in_progress.iter().cloned().chain(warning).collect();
        bullets(&remarks) + &self.snapshot.to_markdown()
    }
}
