//! Asking git, without letting a repository run a program.

use std::path::{Path, PathBuf};

use crate::{Vars, folders};

/// The top of the work tree that holds `directory`, with symbolic links resolved.
///
/// A home folder that is a repository of dotfiles is no project for the folders below it.
pub fn work_tree_top(directory: &Path, vars: &Vars) -> Option<PathBuf> {
    // In a linked worktree or a submodule, `.git` is a file.
    let is_top = |folder: &&Path| folder.join(".git/HEAD").exists() || folder.join(".git").is_file();
    let directory = directory.canonicalize().ok()?;
    let top = directory.ancestors().find(is_top)?;
    let is_home = folders::home(vars).and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == top);
    (!is_home || top == directory).then(|| top.to_owned())
}

/// The project that holds `directory`: the top of its work tree, or else the directory itself.
pub fn project_of(directory: &Path, vars: &Vars) -> PathBuf {
    work_tree_top(directory, vars).or_else(|| directory.canonicalize().ok()).unwrap_or_else(|| directory.to_owned())
}
