//! One work tree, and the commands that read it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::filters::{self, Filters};
use super::runner::{Runner, Running, TIME_ALLOWED};
use super::work_tree::{self, WorkTree};
use crate::{Poll, Result, Vars};

/// Git at the top of one work tree, for commands that only read. They have 20 seconds between them.
///
/// No file monitor, hook, filter, diff driver, pager or fetch command of the repository's is run. Filters from the
/// user's own settings are.
#[derive(Debug)]
pub struct Git<'a> {
    runner: Runner<'a>,
    skipped_filters: BTreeSet<String>,
}

impl<'a> Git<'a> {
    /// The work tree that [`work_tree_top`](super::work_tree_top) finds, with the `git` on the `PATH` of `vars`.
    ///
    /// `None` if there is none. It is an error if there is one that git refuses, or git is missing.
    pub fn open(directory: &Path, vars: &'a Vars) -> Result<Option<Self>> {
        Self::open_by(directory, vars, Poll::within(TIME_ALLOWED))
    }

    fn open_by(directory: &Path, vars: &'a Vars, deadline: Poll) -> Result<Option<Self>> {
        let Some(WorkTree { top, settings }) = WorkTree::holding(directory, vars, deadline)? else { return Ok(None) };
        let mut runner = Runner::new(&top, vars, deadline)?;
        let mut found = Filters::default();
        if settings.is_none_or(|settings| filters::may_be_in(&settings)) {
            found = Filters::from_listing(&runner.start(filters::LISTING).bytes()?);
        }
        runner.overrides = found.overrides;
        Ok(Some(Self { runner, skipped_filters: found.skipped }))
    }

    /// The submodule at `path` below the top, under the same deadline. `None` if it is not checked out.
    pub fn submodule(&self, path: &str) -> Result<Option<Self>> {
        let top = self.top().join(path);
        if top == self.top() || !top.join(".git").exists() {
            return Ok(None);
        }
        Ok(Self::open_by(&top, self.runner.vars, self.runner.deadline)?.filter(|inner| inner.top() == top))
    }

    /// The top of the work tree, with symbolic links resolved. Commands start here.
    pub fn top(&self) -> &Path {
        &self.runner.directory
    }

    /// The folder that holds this work tree's `HEAD`, and the state of a rebase or a merge.
    pub fn own_folder(&self) -> Option<PathBuf> {
        work_tree::own_folder(self.top())
    }

    /// The repository's filters that are not run. Git may take an unchanged file that needs one for changed.
    pub fn skipped_filters(&self) -> &BTreeSet<String> {
        &self.skipped_filters
    }

    /// Starts `git command args`. It never looks at the files in a submodule, whose settings are its own: ask
    /// [`submodule`](Self::submodule) about those.
    pub fn start(&self, command: &str, args: &[&str]) -> Running {
        let guards: &[&str] = match command {
            "status" => &["--ignore-submodules=dirty"],
            "grep" => &["--no-recurse-submodules", "--no-textconv"],
            _ if command.starts_with("diff") => &["--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv"],
            _ => &[],
        };
        self.runner.start([command].iter().chain(guards).chain(args))
    }
}
