//! A rebase, a merge or the like that has stopped half-way.

use handover_sys::files;
use handover_sys::git::Git;

use super::snapshot::name_files;
use super::status::Status;
use crate::markdown::inline_code;

/// One sentence on what is in progress and which files are conflicted, if either is so.
pub(crate) fn in_progress(git: &Git, status: &Status) -> Option<String> {
    let conflicted: Vec<_> = status.changes.iter().filter(|change| change.is_conflicted).map(|c| &*c.path).collect();
    match (operation(git), conflicted.is_empty()) {
        (None, true) => None,
        (None, false) => Some(format!("There are unresolved conflicts in {}.", name_files(&conflicted))),
        (Some(what), true) => Some(format!("{what} is in progress, with no conflicted file.")),
        (Some(what), false) => Some(format!("{what} is in progress, with conflicts in {}.", name_files(&conflicted))),
    }
}

/// `git status` tells this only in prose, so it is read where git's own shell prompt reads it.
fn operation(git: &Git) -> Option<String> {
    let folder = git.own_folder()?;
    let has = |name: &str| folder.join(name).exists();
    let read = |name: &str| files::read_regular(&folder.join(name), 1 << 20).unwrap_or_default();
    let has_ref = |name| has(name) || has("reftable") && git.start("rev-parse", &["--verify", name]).finish().is_ok();
    let what = if has("rebase-apply/applying") {
        "A `git am`"
    } else if let Some(state) = ["rebase-merge", "rebase-apply"].into_iter().find(|state| has(state)) {
        return Some(match read(&format!("{state}/head-name")).trim_end().strip_prefix("refs/heads/") {
            Some(branch) => format!("A rebase of {}", inline_code(branch)),
            None => "A rebase".into(),
        });
    } else if has("MERGE_HEAD") {
        "A merge"
    } else if has_ref("CHERRY_PICK_HEAD") || read("sequencer/todo").starts_with("pick") {
        "A cherry-pick"
    } else if has_ref("REVERT_HEAD") || read("sequencer/todo").starts_with("revert") {
        "A revert"
    } else if has("BISECT_LOG") {
        "A bisect"
    } else {
        return None;
    };
    Some(what.into())
}
