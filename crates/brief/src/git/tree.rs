//! What a checkout holds, exactly enough to tell whether it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use handover_sys::files::open_regular;
use handover_sys::git::Git;
use handover_sys::token::short_digest;
use serde::{Deserialize, Serialize};

use super::status::{Status, Untracked};
use crate::{Error, Result, Vars};

/// A larger file is known by its size and times, so that a stray data set is not read at every look.
const LARGEST_READ: u64 = 32 << 20;
const DIGITS: usize = 32;

/// A checkout's HEAD, and the content of each change that git does not ignore. Staging a change does not alter it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tree {
    /// The full hash of HEAD; empty before the first commit.
    pub head: String,
    /// The branch; empty for a detached HEAD. It is no part of the [`id`](Self::id).
    pub branch: String,
    /// A digest for each path that differs from HEAD.
    files: BTreeMap<String, String>,
}

impl Tree {
    /// The work tree that holds `directory`, as it is now. It writes nothing. Outside a repository it is an error.
    pub fn of(directory: &Path, vars: &Vars) -> Result<Self> {
        Self::ask(&open(directory, vars)?)
    }

    fn ask(git: &Git) -> Result<Self> {
        let Status { commit: head, branch, changes, .. } = Status::take(git, Untracked::ByName)?;
        let changes = changes.into_iter().filter(|it| !(it.is_untracked() && is_mount_point(git, &it.path)));
        let paths = changes.flat_map(|change| change.renamed_from.into_iter().chain([change.path]));
        let mut files: BTreeMap<_, _> =
            paths.map(|path| Ok((path.clone(), digest(git, &path)?))).collect::<Result<_>>()?;
        // A name that is not UTF-8 has been mangled, and leads to no file.
        if files.keys().any(|path| path.contains(char::REPLACEMENT_CHARACTER)) {
            let names = git.start("ls-files", &["-z", "--cached", "--others", "--exclude-standard"]).bytes()?;
            for name in names.split(|&byte| byte == 0).filter(|name| str::from_utf8(name).is_err()) {
                files.insert(name.escape_ascii().to_string(), digest_of_file(&git.top().join(OsStr::from_bytes(name))));
            }
        }
        Ok(Self { head, branch, files })
    }

    /// Equal for two looks exactly if nothing has changed in between.
    pub fn id(&self) -> String {
        let files = self.files.iter().map(|(path, digest)| format!("\0{path}\0{digest}"));
        short_digest(self.head.clone() + &files.collect::<String>(), DIGITS)
    }

    /// The paths that differ from HEAD, from the top of the work tree.
    pub fn uncommitted(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The paths whose content may differ from that of `earlier`, committed or not. This is the tree of `directory`.
    pub fn changed_since(&self, earlier: &Self, directory: &Path, vars: &Vars) -> Result<BTreeSet<String>> {
        let paths = self.files.keys().chain(earlier.files.keys());
        let mut changed: BTreeSet<_> =
            paths.filter(|path| self.files.get(*path) != earlier.files.get(*path)).cloned().collect();
        let is_hash = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if self.head != earlier.head && is_hash(&earlier.head) && is_hash(&self.head) {
            let git = open(directory, vars)?;
            let listed = git.start("diff-tree", &["-r", "-z", "--name-only", &earlier.head, &self.head, "--"]);
            for path in listed.finish()?.split_terminator('\0') {
                // What was only committed since is as it was.
                match earlier.files.get(path) == Some(&digest(&git, path)?) {
                    true => changed.remove(path),
                    false => changed.insert(path.to_owned()),
                };
            }
        }
        Ok(changed)
    }
}

fn open<'a>(directory: &Path, vars: &'a Vars) -> Result<Git<'a>> {
    Git::open(directory, vars)?.ok_or_else(|| {
        let message = format!("{} is in no git repository, so nothing tells what has changed", directory.display());
        Error::invalid(message, "run this in a checkout, or `git init` first")
    })
}

/// While a command runs in it, Claude Code's sandbox on Linux keeps an empty, read-only file at each path that it guards,
/// such as `.bashrc`. From inside, those are devices.
fn is_mount_point(git: &Git, path: &str) -> bool {
    let is_placeholder = |file: &fs::Metadata| file.is_file() && file.len() == 0 && file.permissions().readonly();
    match git.top().join(path).symlink_metadata() {
        Ok(file) => is_placeholder(&file) || file.file_type().is_char_device(),
        // The command has ended since git looked.
        Err(error) => error.kind() == io::ErrorKind::NotFound && !path.contains(char::REPLACEMENT_CHARACTER),
    }
}

/// A folder among the changes is a submodule, or a repository of its own.
fn digest(git: &Git, path: &str) -> Result<String> {
    match git.submodule(path.trim_end_matches('/'))? {
        Some(inner) => Ok(Tree::ask(&inner)?.id()),
        None => Ok(digest_of_file(&git.top().join(path))),
    }
}

fn digest_of_file(path: &Path) -> String {
    let Ok(file) = path.symlink_metadata() else { return "missing".to_owned() };
    let mut content = Vec::new();
    let is_read =
        file.len() <= LARGEST_READ && open_regular(path).and_then(|mut it| it.read_to_end(&mut content)).is_ok();
    match fs::read_link(path) {
        Ok(target) => format!("link {}", short_digest(target.as_os_str().as_bytes(), DIGITS)),
        _ if is_read => format!("{:o} {}", file.mode() & 0o100, short_digest(content, DIGITS)),
        _ if file.is_dir() => "folder".to_owned(),
        _ => format!("{} bytes of {}.{}", file.len(), file.ctime(), file.ctime_nsec()),
    }
}
