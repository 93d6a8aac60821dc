//! The project's folder of replaced notes, which git ignores.
//!
//! Each file is named for its content. So a note is kept once, and one that was edited since is no longer ours.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use handover_sys::files::{self, Owner};
use handover_sys::git::{Git, project_of};
use handover_sys::token::short_digest;
use handover_sys::{Sweep, Vars};

use super::changes::is_note_name;
use super::file;
use crate::{Error, Result};

const FOLDER: &str = ".omx/kept-notes";
const DIGEST_DIGITS: usize = 16;
const PRIVATE: Owner = Owner::User { mode: 0o600 };

/// How the name starts of a file with the quotes that a note left out.
pub(super) const QUOTES: &str = "quoted-output";
/// The extension of a file that holds only the path of a note.
const POINTER: &str = "path";
/// A note that holds one of these needs a file that `prune` could clear.
const NEEDED_FOLDERS: [&str; 2] = [".omx/checkpoints", FOLDER];

pub(super) struct Kept {
    top: PathBuf,
    folder: PathBuf,
}

impl Kept {
    pub(super) fn of_project(top: &Path) -> Self {
        Self { top: top.to_owned(), folder: top.join(FOLDER) }
    }

    /// Keeps what the note at `path` held, and returns where. Its age starts now.
    pub(super) fn keep(&self, path: &Path, content: &[u8]) -> Result<PathBuf> {
        let mut copy = self.place(path, content, "md");
        // The user has edited the earlier copy of this very text.
        while copy.exists() && !is_unedited(&copy) {
            copy = self.folder.join(format!("_{}", files::name(&copy)));
        }
        self.write(&copy, content).map(|()| copy)
    }

    /// The same, but a copy that is there already keeps its age.
    pub(super) fn keep_once(&self, path: &Path, content: &[u8]) -> Result<()> {
        if is_unedited(&self.place(path, content, "md")) { Ok(()) } else { self.keep(path, content).map(drop) }
    }

    /// Records where a note is, if it needs other files and [`notes_of`] would not look there.
    pub(super) fn remember(&self, path: &Path, text: &str) -> Result<()> {
        let is_usual = path.parent() == Some(&self.top) && is_note_name(files::name(path));
        if is_usual || !NEEDED_FOLDERS.iter().any(|folder| text.contains(folder)) {
            return Ok(());
        }
        // From the top where possible, so that it outlasts a move of the project.
        let content = path.strip_prefix(&self.top).unwrap_or(path).as_os_str().as_bytes();
        self.write(&self.place(path, content, POINTER), content)
    }

    fn place(&self, path: &Path, content: &[u8], extension: &str) -> PathBuf {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.folder.join(format!("{stem:.48}.{}.{extension}", short_digest(content, DIGEST_DIGITS)))
    }

    fn write(&self, path: &Path, content: &[u8]) -> Result<()> {
        // A repository can ship such a link, to send our writes somewhere else.
        if self.folder.is_symlink() {
            let message = format!("{} is a symbolic link, so no note can be kept in it", self.folder.display());
            return Err(Error::invalid(message, "remove the link"));
        }
        files::make_folder(&self.folder, Owner::User { mode: 0o700 })?;
        files::hide_from_git(&self.folder, PRIVATE)?;
        files::replace(path, content, PRIVATE)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let found = if self.folder.is_symlink() { Vec::new() } else { files::entries(&self.folder)? };
        Ok(found.into_iter().filter(|path| digest_in_name(path).is_some()).collect())
    }

    /// The note that a pointer names, and the one before it, as far as they exist.
    fn pointed_at(&self, pointer: &Path) -> Vec<PathBuf> {
        let content = is_pointer(pointer).then(|| read(pointer)).flatten();
        let note = content.map(|path| self.top.join(OsString::from_vec(path)));
        note.into_iter().flat_map(|note| [file::previous_path(&note), note]).filter(|path| path.is_file()).collect()
    }
}

/// Every note of the project that holds `project` which may name a checkpoint.
///
/// Those are the shared, previous and per-session notes at its top, the replaced ones that are still kept, any that
/// was saved elsewhere with such a name in it, and the Markdown files in which git finds one.
pub fn notes_of(project: &Path, vars: &Vars) -> Vec<PathBuf> {
    let kept = Kept::of_project(&project_of(project, vars));
    let mut notes = files::entries(&kept.top).unwrap_or_default();
    notes.retain(|path| is_note_name(files::name(path)));
    for path in kept.files().unwrap_or_default() {
        notes.extend(if is_pointer(&path) { kept.pointed_at(&path) } else { vec![path] });
    }
    if let Ok(Some(git)) = Git::open(&kept.top, vars) {
        let [checkpoints, own] = NEEDED_FOLDERS;
        let found =
            git.start("grep", &["--untracked", "--no-color", "-lzF", "-e", checkpoints, "-e", own, "--", "*.md"]);
        notes.extend(found.finish().unwrap_or_default().split_terminator('\0').map(|path| kept.top.join(path)));
    }
    notes.retain(|path| path.is_file());
    notes.sort();
    notes.dedup();
    notes
}

/// Clears the notes that were replaced long enough ago, in the project that holds `project`.
///
/// A copy that was edited stays, and so does quoted output for as long as a note names it.
pub fn prune_replaced(project: &Path, vars: &Vars, sweep: &mut Sweep) {
    let kept = Kept::of_project(&project_of(project, vars));
    let mut old = match kept.files() {
        Ok(found) => found,
        Err(error) => return sweep.keep(&kept.folder, error.with_remedy()),
    };
    old.retain(|path| sweep.is_old(path) && kept.pointed_at(path).is_empty());
    let (quotes, others): (Vec<_>, Vec<_>) = old.into_iter().partition(|path| files::name(path).starts_with(QUOTES));
    others.iter().for_each(|path| clear(path, sweep));
    if quotes.is_empty() {
        return;
    }
    let Ok(names) = AhoCorasick::new(quotes.iter().map(|path| files::name(path))) else { return };
    let notes = notes_of(project, vars).into_iter().filter(|note| !sweep.removed.contains(note));
    let found = notes.flat_map(File::open).flat_map(|note| names.stream_find_iter(note).map_while(Result::ok));
    let named: HashSet<_> = found.map(|name| &quotes[name.pattern().as_usize()]).collect();
    quotes.iter().filter(|path| !named.contains(path)).for_each(|path| clear(path, sweep));
}

fn clear(path: &Path, sweep: &mut Sweep) {
    if is_unedited(path) {
        sweep.remove(path);
    } else {
        sweep.keep(path, "it was edited after it was kept");
    }
}

fn is_pointer(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == POINTER)
}

fn digest_in_name(path: &Path) -> Option<&str> {
    let digest = files::name(path).rsplit('.').nth(1)?;
    (digest.len() == DIGEST_DIGITS && digest.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digest)
}

fn is_unedited(path: &Path) -> bool {
    read(path).is_some_and(|content| digest_in_name(path) == Some(&short_digest(content, DIGEST_DIGITS)))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    file::existing(path).ok()?.map(|existing| existing.bytes)
}
