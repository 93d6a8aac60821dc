//! The changes that a run's reviewers are to look at.

use std::path::Path;

use handover_brief::{Changes, GitFacts};
use handover_sys::{Error, Result, Vars};

use crate::Request;
use crate::directory::OfferedTarget;

/// Those since the base that was asked for or, where somebody is to check the work, since the default branch.
pub(super) async fn changes(
    request: &Request,
    targets: &[OfferedTarget],
    cwd: &Path,
    vars: &Vars,
) -> Result<Option<Changes>> {
    if request.base.is_none() && !targets.iter().any(OfferedTarget::judges) {
        return Ok(None);
    }
    let (base, cwd, vars) = (request.base.clone(), cwd.to_owned(), vars.clone());
    let asked = tokio::task::spawn_blocking(move || match base {
        Some(base) => Changes::since(&base, &cwd, &vars),
        None => Ok(Changes::since_default_branch(&cwd, &vars)),
    });
    asked.await.map_err(|error| Error::io("ask git for the changes", &error.into()))?.map(Some)
}

/// Beside an executor, a reviewer's changes are yet to be made, so their lack is no mistake.
pub(super) fn warning(
    changes: &Changes,
    git: &GitFacts,
    request: &Request,
    targets: &[OfferedTarget],
) -> Option<String> {
    let has_executor = targets.iter().any(OfferedTarget::executes);
    if has_executor && request.base.is_none() {
        return None;
    }
    let is_empty = !has_executor && changes.commits == 0 && git.snapshot.status_short.is_empty();
    let nothing = "there are no changes to look at: none since the base, and none uncommitted; --base names another";
    changes.gap.clone().or_else(|| is_empty.then(|| nothing.to_owned()))
}

/// A review of nothing would approve anything.
pub(super) fn refuse_if_empty(changes: &Changes, git: &GitFacts) -> Result<()> {
    if changes.commits > 0 || !git.snapshot.status_short.is_empty() {
        return Ok(());
    }
    let why = changes.gap.as_deref().unwrap_or("there is no commit since the base");
    let message = format!("there is nothing to review: nothing is uncommitted, and {why}");
    Err(Error::invalid(message, "make a change first, or name an earlier commit with --base, such as HEAD~1"))
}
