//! Which agents belong to the caller's repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use handover_display_core::Context;
use handover_sys::git::{project_of, repository_of};

/// Whose agents are meant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    /// Those that work in the caller's repository, its other worktrees included. Outside a repository, those in or
    /// below the caller's directory.
    #[default]
    Repository,
    /// All of the user's.
    All,
}

/// The caller's repository, as [`Scope::Repository`] means it.
#[derive(Debug)]
pub struct Repository {
    context: Context,
    top: PathBuf,
    shared: Option<PathBuf>,
    /// Finding a directory's repository may start git.
    verdicts: HashMap<PathBuf, bool>,
}

impl Repository {
    /// That of the context's directory.
    pub fn of(context: &Context) -> Self {
        let top = project_of(context.cwd(), context.vars());
        Self { context: context.clone(), shared: repository_of(&top), top, verdicts: HashMap::new() }
    }

    /// Whether an agent that works in `directory` is one of its own. Each answer is remembered.
    pub fn holds(&mut self, directory: Option<&Path>) -> bool {
        let Some(directory) = directory else { return false };
        *self.verdicts.entry(directory.to_owned()).or_insert_with(|| {
            directory.starts_with(&self.top) || {
                let top = project_of(directory, self.context.vars());
                top.starts_with(&self.top) || self.shared.is_some() && repository_of(&top) == self.shared
            }
        })
    }
}
