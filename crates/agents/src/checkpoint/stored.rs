//! A checkpoint's folder, whose name is the checksum of what it held when it was saved.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_brief::Brief;
use handover_brief::markdown::inline_code;
use handover_sys::files::{self, Owner, failed};
use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::token::checksum;
use handover_sys::{Error, Result, Vars};

use super::compose;
use crate::Kind;

const BRIEF_FILE: &str = "checkpoint.md";
const RECENT_FILE: &str = "recent.md";
pub(super) const POINTER: &str = "The end of the session, word for word: ";
/// The hexadecimal digits of a folder's name.
pub(super) const ID_LENGTH: usize = 16;
const DRAFT_PREFIX: &str = ".tmp";
/// A larger file is not read to see whether it was edited, and counts as edited.
const LONGEST_FILE: usize = 256 << 20;

/// A checkpoint on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The brief's file.
    pub path: PathBuf,
    /// The file beside it that holds the end of the session.
    pub recent: PathBuf,
    /// The brief, which now names that file.
    pub brief: Brief,
}

/// What an entry of the folder of checkpoints is.
pub(super) enum Found {
    /// A checkpoint as it was saved.
    Unedited,
    /// A checkpoint that cannot be shown to be so.
    Edited,
    /// Part of one, whose writer was killed.
    Draft,
    /// No checkpoint.
    Other,
}

/// Where the checkpoints of the project that holds `directory` are, each in a folder of its own.
pub fn folder_of(directory: &Path, vars: &Vars) -> PathBuf {
    project_of(directory, vars).join(".omx/checkpoints")
}

/// The brief of the checkpoint in `folder`.
pub fn brief_file(folder: &Path) -> PathBuf {
    folder.join(BRIEF_FILE)
}

/// What the folder of checkpoints holds. Through a link that a repository ships, the files would be somebody else's.
pub fn entries(parent: &Path) -> Result<Vec<PathBuf>> {
    if link_to(parent).is_some() { Ok(Vec::new()) } else { files::entries(parent) }
}

/// The link on the way to that folder, which a repository can ship to send the conversation elsewhere.
fn link_to(parent: &Path) -> Option<&Path> {
    parent.ancestors().take(2).find(|folder| folder.is_symlink())
}

pub(super) fn write(mut brief: Brief, tail: String, parent: &Path) -> Result<Saved> {
    if let Some(link) = link_to(parent) {
        let message = format!("cannot write a checkpoint: {} is a symbolic link", link.display());
        return Err(Error::invalid(message, "remove the link, so that the conversation stays in the project"));
    }
    files::make_folder(parent, Owner::Us)?;
    files::hide_from_git(parent, Owner::Us)?;
    let folder = parent.join(checksum(&(brief.to_markdown() + &tail)));
    let recent = folder.join(RECENT_FILE);
    brief.artifacts.insert(0, format!("{POINTER}{}", inline_code(&printable_line(&recent.to_string_lossy()))));

    let page = format!("# {}\n\n{}", brief.title, brief.to_markdown());
    let cannot = failed("write a checkpoint in", parent);
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(parent).map_err(&cannot)?;
    let contents = [(RECENT_FILE, &tail), (BRIEF_FILE, &page)];
    contents.iter().try_for_each(|(name, text)| files::replace(&draft.path().join(name), text, Owner::Us))?;
    match fs::rename(draft.path(), &folder) {
        Ok(()) => draft.disable_cleanup(true),
        // It was saved before, and the user may have edited it since: only what is missing is put back.
        Err(_) if folder.is_dir() && !folder.is_symlink() => {
            for (name, _) in contents.iter().filter(|(name, _)| !folder.join(name).exists()) {
                fs::rename(draft.path().join(name), folder.join(name)).map_err(&cannot)?;
            }
            // Its age counts from now, or `prune` could take what was just asked for.
            let _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        }
        Err(error) => return Err(cannot(error)),
    }
    Ok(Saved { path: brief_file(&folder), recent, brief })
}

pub(super) fn inspect(folder: &Path) -> Found {
    let name = files::name(folder);
    let is_folder = folder.symlink_metadata().is_ok_and(|found| found.is_dir());
    let holds_only_ours = || {
        let is_ours = |file: &str| {
            let is_draft_of = |ours| file.starts_with(&format!(".{ours}.tmp."));
            [BRIEF_FILE, RECENT_FILE].into_iter().any(|ours| file == ours || name.starts_with('.') && is_draft_of(ours))
        };
        files::entries(folder).is_ok_and(|entries| entries.iter().all(|entry| is_ours(files::name(entry))))
    };
    if is_folder && name.len() == ID_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        if holds_only_ours() && matches_its_name(folder) == Some(true) { Found::Unedited } else { Found::Edited }
    } else if is_folder && name.starts_with(DRAFT_PREFIX) && holds_only_ours() {
        Found::Draft
    } else {
        Found::Other
    }
}

/// Takes out the title and the pointer, which [`write`] added after it had made the name.
fn matches_its_name(folder: &Path) -> Option<bool> {
    let read = |name| files::read_regular(&folder.join(name), LONGEST_FILE).ok();
    let (page, tail, name) = (read(BRIEF_FILE)?, read(RECENT_FILE)?, files::name(folder));
    let without_title = |agent| page.strip_prefix(&format!("# {}\n\n", compose::title(agent)));
    let body = Kind::all().find_map(without_title)?;
    let (start, end) = (format!("\n- {POINTER}`"), format!("/{name}/{RECENT_FILE}`"));
    Some(body.match_indices(&start).any(|(at, _)| {
        let Some((pointer, after)) = body[at + 1..].split_once('\n') else { return false };
        // It may have been the section's only item.
        let fits = |in_its_place| checksum(&format!("{}\n{in_its_place}{after}{tail}", &body[..at])) == name;
        pointer.trim_end_matches('`').ends_with(end.trim_end_matches('`')) && (fits("") || fits("- (none)\n"))
    }))
}
