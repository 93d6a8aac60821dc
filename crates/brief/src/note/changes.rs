//! A repository as seen from a note: what to record, and what has drifted since.

use std::path::{Path, PathBuf};

use handover_sys::git::Git;
use handover_sys::text::printable_line;
use handover_sys::token::short_digest;

use super::mentions::Mentions;
use super::{Note, file, label};
use crate::git::{Change, Status, Untracked, in_progress};
use crate::markdown::inline_code;
use crate::{Drift, GitSnapshot, Result, Vars};

/// How many files a note lists, and how many a report of drift names.
const LISTED_FILES: usize = 100;

pub(super) struct Repository<'a> {
    git: Git<'a>,
    status: Status,
    note_path: PathBuf,
}

impl<'a> Repository<'a> {
    /// `None` outside a repository. An error has git's words.
    pub(super) fn open(directory: &Path, vars: &'a Vars, note_path: &Path) -> Result<Option<Self>> {
        let Some(git) = Git::open(directory, vars)? else { return Ok(None) };
        let status = Status::take(&git, Untracked::ByName)?;
        // Git names files from the real top, whatever links and `..` the caller went through.
        let folder = note_path.parent().and_then(|folder| folder.canonicalize().ok());
        let note_path = folder.zip(note_path.file_name()).map_or(note_path.into(), |(folder, name)| folder.join(name));
        Ok(Some(Self { git, status, note_path }))
    }

    pub(super) fn warning(&self) -> Option<String> {
        self.status.warning.clone()
    }

    pub(super) fn in_progress(&self) -> Option<String> {
        in_progress(&self.git, &self.status)
    }

    /// Whether `git add -A` passes the note over.
    pub(super) fn ignores_note(&self) -> bool {
        // An ignored folder may be a repository of its own.
        let nearest = self.note_path.ancestors().find(|folder| folder.join(".git").exists());
        let path = self.note_path.to_str().filter(|_| nearest == Some(self.git.top()));
        path.is_some_and(|path| self.git.start("check-ignore", &["-q", "--", path]).finish().is_ok())
    }

    /// Puts the branch, the commit and the uncommitted files into a note that is about to be saved.
    pub(super) fn record(&self, note: &mut Note) {
        let GitSnapshot { branch, head, .. } = self.status.snapshot();
        note.git_branch = if branch.is_empty() { "HEAD".into() } else { branch };
        note.git_commit = head;
        note.brief.current_state.extend(self.in_progress().map(|what| format!("{}{what}", label::IN_PROGRESS)));
        let paths: Vec<_> = self.work().map(|change| change.path.as_str()).collect();
        let mut listed: Vec<_> =
            paths.iter().take(LISTED_FILES).map(|path| inline_code(&printable_line(path))).collect();
        if paths.len() > LISTED_FILES {
            listed.push(format!("and {} more (fingerprint {})", paths.len() - LISTED_FILES, fingerprint(&paths)));
        }
        if !listed.is_empty() {
            note.brief.current_state.push(format!("{}{}", label::UNCOMMITTED, listed.join(", ")));
        }
    }

    /// How the repository differs from `note`, whose file holds `text`.
    pub(super) fn drift(&self, note: &Note, text: &str) -> Vec<Drift> {
        let now = self.status.snapshot();
        let mut drift = moved(note, &now, |commit| self.only_the_note_was_committed_since(commit));
        let paths: Vec<_> = self.work().map(|change| change.path.as_str()).collect();
        if !text.contains(&fingerprint(&paths)) {
            let mentions = Mentions::in_text(text, self.work().flat_map(|change| self.spellings(change)));
            let unlisted: Vec<_> = self.work().filter(|change| !self.is_listed(change, &mentions)).collect();
            let named = unlisted.iter().take(LISTED_FILES);
            drift.extend(named.map(|change| Drift::of_unlisted(&change.path)));
            if unlisted.len() > LISTED_FILES {
                drift.push(Drift::of_unlisted(&format!("{} more files", unlisted.len() - LISTED_FILES)));
            }
        }
        drift
    }

    /// The uncommitted changes, without the notes themselves.
    fn work(&self) -> impl Iterator<Item = &Change> {
        let is_some_note = |change: &Change| change.is_untracked() && is_note_name(&change.path);
        self.status.changes.iter().filter(move |change| !self.is_this_note(&change.path) && !is_some_note(change))
    }

    fn is_this_note(&self, path: &str) -> bool {
        let path = self.git.top().join(path);
        path == self.note_path || path == file::previous_path(&self.note_path)
    }

    fn only_the_note_was_committed_since(&self, commit: &str) -> bool {
        // The note is anyone's text, and must not hand git an option.
        if !commit.chars().all(|c| c.is_ascii_hexdigit()) {
            return false;
        }
        let is_ancestor = self.git.start("merge-base", &["--is-ancestor", commit, "HEAD"]);
        let files = self.git.start("diff-tree", &["-r", "--name-only", "-z", commit, "HEAD", "--"]).finish();
        let is_the_note =
            |files: String| !files.is_empty() && files.split_terminator('\0').all(|it| self.is_this_note(it));
        is_ancestor.finish().is_ok() && files.is_ok_and(is_the_note)
    }

    /// A note may name new files by their folder.
    fn is_listed(&self, change: &Change, mentions: &Mentions) -> bool {
        self.spellings(change).iter().any(|path| mentions.has(path))
            || (change.is_untracked() && mentions.has_folder_of(&change.path))
    }

    /// A note may name a file from the top, from its own folder or in full.
    fn spellings(&self, change: &Change) -> Vec<String> {
        let absolute = self.git.top().join(&change.path);
        let from_note = self.note_path.parent().and_then(|folder| absolute.strip_prefix(folder).ok());
        let paths = [Some(Path::new(&change.path)), Some(&absolute), from_note];
        paths.into_iter().flatten().map(|path| printable_line(&path.to_string_lossy())).collect()
    }
}

/// The drift of the branch and the commit, for those of them that the note records.
pub(super) fn moved(note: &Note, now: &GitSnapshot, is_excused: impl Fn(&str) -> bool) -> Vec<Drift> {
    // People add remarks, as in `main (pushed)`.
    let bare = |value: &str| value.split_whitespace().next().unwrap_or_default().trim_matches('`').to_owned();
    let (branch, commit) = (bare(&note.git_branch), bare(&note.git_commit));
    let commit = commit.trim_end_matches("-dirty");
    let mut drift = Vec::new();
    if !branch.is_empty() && Drift::of_branch(&branch, &now.branch).is_some() {
        drift.extend(Drift::of_branch(&note.git_branch, &now.branch));
    }
    if !commit.is_empty() && Drift::of_commit(commit, &now.head).is_some() && !is_excused(commit) {
        drift.extend(Drift::of_commit(&note.git_commit, &now.head));
    }
    drift
}

/// Whether a path is that of a shared note, or of a per-session note at the top.
pub(super) fn is_note_name(path: &str) -> bool {
    matches!(path.rsplit('/').next(), Some("HANDOFF.md" | "HANDOFF.prev.md")) || is_session_note_name(path)
}

pub(super) fn is_session_note_name(name: &str) -> bool {
    name.starts_with("handoff-") && name.ends_with(".md") && !name.contains('/')
}

/// Stands in for a list of files that is too long to print, so that resuming can tell it is the same.
fn fingerprint(paths: &[&str]) -> String {
    let mut paths = paths.to_vec();
    paths.sort_unstable();
    short_digest(paths.join("\0"), 16)
}
