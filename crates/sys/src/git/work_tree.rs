//! Finding the work tree that holds a folder.
//!
//! Hooks ask on every prompt, so an ordinary repository of the user's own is recognised without a process.
//! Git is asked about any other.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access, geteuid};

use super::runner::{Runner, TIME_ALLOWED};
use crate::{Poll, Result, Vars, files, folders, var};

/// The top of the work tree that holds `directory`, with symbolic links resolved.
///
/// It is what git says, ceilings and ownership included, but `GIT_DIR` and its kin are ignored, and a home folder
/// that is a repository of dotfiles is no project for the folders below it.
pub fn work_tree_top(directory: &Path, vars: &Vars) -> Option<PathBuf> {
    Some(WorkTree::holding(directory, vars, Poll::within(TIME_ALLOWED)).ok()??.top)
}

/// The project that holds `directory`: the top of its work tree, or else the directory itself.
pub fn project_of(directory: &Path, vars: &Vars) -> PathBuf {
    work_tree_top(directory, vars).or_else(|| directory.canonicalize().ok()).unwrap_or_else(|| directory.to_owned())
}

/// The folder that the work tree at `top` shares with the other worktrees of its repository.
pub fn repository_of(top: &Path) -> Option<PathBuf> {
    common_folder(&own_folder(top)?).canonicalize().ok()
}

fn common_folder(own: &Path) -> PathBuf {
    read(&own.join("commondir")).map_or_else(|| own.to_owned(), |path| own.join(path.trim_end()))
}

pub(super) struct WorkTree {
    pub(super) top: PathBuf,
    /// The repository's settings in lower case, if it is an ordinary one.
    pub(super) settings: Option<String>,
}

impl WorkTree {
    /// `None` outside a work tree. An error is git's refusal.
    pub(super) fn holding(directory: &Path, vars: &Vars, deadline: Poll) -> Result<Option<Self>> {
        let Ok(directory) = directory.canonicalize() else { return Ok(None) };
        let searched = searched_folders(&directory, vars);
        let has_entry = |folder: &Path| folder.join(".git").symlink_metadata().is_ok();
        let Some(&first) = searched.iter().find(|folder| has_entry(folder) || folder.join("HEAD").is_file()) else {
            return Ok(None);
        };
        if let Some(settings) = ordinary_settings(first) {
            return Ok(Some(Self { top: first.to_owned(), settings: Some(settings) }));
        }
        if !searched.iter().any(|folder| has_entry(folder)) {
            return Ok(None);
        }
        let git = Runner::new(&directory, vars, deadline)?;
        let mut answer = match git.start(["rev-parse", "--show-toplevel"]).bytes() {
            Err(error) if NO_WORK_TREE.iter().any(|words| error.message().contains(words)) => return Ok(None),
            answer => answer?,
        };
        answer.pop();
        let top = PathBuf::from(OsString::from_vec(answer));
        // `core.worktree` can name any folder, and git does not stop at the home.
        Ok((searched.contains(&top.as_path()) && has_entry(&top)).then_some(Self { top, settings: None }))
    }
}

/// How git says that there is no work tree here, as against one that is broken or doubted.
const NO_WORK_TREE: [&str; 2] = ["not a git repository (or any", "must be run in a work tree"];

/// `directory` and the folders above it, as far up as a repository is looked for.
fn searched_folders<'a>(directory: &'a Path, vars: &Vars) -> Vec<&'a Path> {
    let named = vars.get(OsStr::new("GIT_CEILING_DIRECTORIES")).into_iter().flat_map(std::env::split_paths);
    let (mut ceilings, mut resolves_links) = (Vec::new(), true);
    for ceiling in folders::home(vars).map(Path::to_owned).into_iter().chain(named) {
        // Git takes the entries after an empty one as they stand.
        resolves_links &= !ceiling.as_os_str().is_empty();
        if ceiling.is_absolute() {
            ceilings.extend(if resolves_links { ceiling.canonicalize().ok() } else { Some(ceiling) });
        }
    }
    let crosses_disks = var(vars, "GIT_DISCOVERY_ACROSS_FILESYSTEM")
        .is_some_and(|value| !["0", "false", "no", "off"].contains(&value.to_lowercase().as_str()));
    let disk = |folder: &Path| folder.metadata().ok().map(|metadata| metadata.dev());
    let own_disk = disk(directory);
    let above = directory.ancestors().skip(1).take_while(|folder| {
        !ceilings.iter().any(|ceiling| ceiling == folder) && (crosses_disks || disk(folder) == own_disk)
    });
    std::iter::once(directory).chain(above).collect()
}

/// The settings of the repository at `top`, if it is whole, is this user's, and has its work tree there.
fn ordinary_settings(top: &Path) -> Option<String> {
    let own = own_folder(top)?;
    let common = common_folder(&own);
    let is_mine = |path: &PathBuf| path.symlink_metadata().is_ok_and(|found| found.uid() == geteuid().as_raw());
    let head = read(&own.join("HEAD"))?;
    let is_whole = (head.starts_with("ref: refs/") || head.get(..40)?.bytes().all(|byte| byte.is_ascii_hexdigit()))
        && ["objects", "refs"].iter().all(|name| access(&common.join(name), AccessFlags::X_OK).is_ok());
    let settings = read(&common.join("config"))?.to_lowercase();
    // Agents name their branches `worktree-…`.
    let may_move_work_tree = |line: &str| {
        line.replace("worktree-", "").contains("worktree") || line.contains("bare") && line.trim() != "bare = false"
    };
    let is_ordinary = is_whole
        && [top.to_owned(), top.join(".git"), own].iter().all(is_mine)
        && !settings.lines().any(may_move_work_tree);
    is_ordinary.then_some(settings)
}

/// The folder that holds the `HEAD` of the work tree at `top`. In a linked worktree or a submodule, `.git` names it.
pub(super) fn own_folder(top: &Path) -> Option<PathBuf> {
    let entry = top.join(".git").canonicalize().ok()?;
    if entry.is_dir() {
        return Some(entry);
    }
    Some(top.join(read(&entry)?.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n'])))
}

fn read(path: &Path) -> Option<String> {
    files::read_regular(path, 1 << 20).ok()
}
