//! A repository as seen from a note: what to record, and what has drifted since.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Note, file, label};
use crate::git::{Change, Git, Status};
use crate::markdown::inline_code;
use crate::{Drift, GitSnapshot, Vars, work_tree_top};

/// How many files a note lists, and how many a report of drift names.
const LISTED_FILES: usize = 100;

pub(super) struct Repository<'a> {
    git: Git<'a>,
    status: Status,
    top: PathBuf,
    note_path: PathBuf,
}

impl<'a> Repository<'a> {
    pub(super) fn open(directory: &'a Path, vars: &'a Vars, note_path: &Path) -> Option<Self> {
        let git = Git::find(directory, vars)?;
        let status = Status::of_every_file(&git)?;
        // Git names files from the real top, whatever links and `..` the caller went through.
        let folder = note_path.parent().and_then(|folder| folder.canonicalize().ok());
        let note_path = folder.zip(note_path.file_name()).map_or(note_path.into(), |(folder, name)| folder.join(name));
        Some(Self { git, status, top: work_tree_top(directory).unwrap_or_default(), note_path })
    }

    /// Puts the branch, the commit and the uncommitted files into a note that is about to be saved.
    pub(super) fn record(&self, note: &mut Note) {
        let GitSnapshot { branch, head, .. } = self.status.snapshot();
        note.git_branch = if branch.is_empty() { "HEAD".into() } else { branch };
        note.git_commit = head;
        let paths: Vec<_> = self.work().map(|change| change.path.as_str()).collect();
        let mut listed: Vec<_> = paths.iter().take(LISTED_FILES).map(|path| inline_code(&printable(path))).collect();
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
            let mentions = Mentions::in_text(text);
            let unlisted: Vec<_> = self.work().filter(|change| !self.is_listed(change, &mentions)).collect();
            let named = unlisted.iter().take(LISTED_FILES);
            drift.extend(named.map(|change| Drift::of_unlisted(&printable(&change.path))));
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
        let path = self.top.join(path);
        path == self.note_path || path == file::kept_copy(&self.note_path)
    }

    fn only_the_note_was_committed_since(&self, commit: &str) -> bool {
        // The note is anyone's text, and must not hand git an option.
        if !commit.chars().all(|c| c.is_ascii_hexdigit()) {
            return false;
        }
        let is_ancestor = self.git.start(&["merge-base", "--is-ancestor", commit, "HEAD"]);
        let files = self.git.start(&["diff-tree", "-r", "--name-only", "-z", commit, "HEAD", "--"]).finish();
        is_ancestor.finish().is_some()
            && files.is_some_and(|files| {
                !files.is_empty() && files.split_terminator('\0').all(|path| self.is_this_note(path))
            })
    }

    /// A note may name a file from the top, from its own folder or in full, and new files by their folder.
    fn is_listed(&self, change: &Change, mentions: &Mentions) -> bool {
        let absolute = self.top.join(&change.path);
        let from_note = self.note_path.parent().and_then(|folder| absolute.strip_prefix(folder).ok());
        let spellings = [Some(Path::new(&change.path)), Some(&absolute), from_note];
        let mut folders = change.path.match_indices('/').map(|(slash, _)| &change.path[..=slash]);
        spellings.into_iter().flatten().any(|path| mentions.has(&printable(&path.to_string_lossy())))
            || (change.is_untracked() && folders.any(|folder| mentions.words.contains(folder)))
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
fn is_note_name(path: &str) -> bool {
    matches!(path.rsplit('/').next(), Some("HANDOFF.md" | "HANDOFF.prev.md")) || is_session_note_name(path)
}

pub(super) fn is_session_note_name(name: &str) -> bool {
    name.starts_with("handoff-") && name.ends_with(".md") && !name.contains('/')
}

/// Stands in for a list of files that is too long to print, so that resuming can tell it is the same.
fn fingerprint(paths: &[&str]) -> String {
    let mut paths = paths.to_vec();
    paths.sort_unstable();
    Sha256::digest(paths.join("\0")).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

fn printable(path: &str) -> String {
    path.replace(char::is_control, "?")
}

/// The paths in a text, as whole words: `data.txt` does not mention `a.txt`.
struct Mentions<'a> {
    text: &'a str,
    words: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    fn in_text(text: &'a str) -> Self {
        let words = text.split(|c| !is_plain_path_character(c));
        Self { text, words: words.map(|word| word.trim_start_matches("./").trim_end_matches('.')).collect() }
    }

    fn has(&self, path: &str) -> bool {
        if path.chars().all(is_plain_path_character) {
            self.words.contains(path.trim_end_matches('.'))
        } else {
            self.text.contains(path)
        }
    }
}

fn is_plain_path_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/._-".contains(c)
}
