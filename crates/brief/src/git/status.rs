//! One `git status` call, which gives the branch, the commit, the upstream and the changed files.

use super::process::{Git, Running};
use super::{GitSnapshot, LISTED_FILES};

/// Git's own default. Asking for the repository's preference would cost another process.
const SHORT_HASH: usize = 7;

#[derive(Default)]
pub(crate) struct Status {
    pub(crate) branch: String,
    /// The full hash; empty before the first commit.
    pub(crate) commit: String,
    upstream: String,
    ahead_behind: String,
    pub(crate) changes: Vec<Change>,
}

pub(crate) struct Change {
    /// The two status columns.
    code: String,
    /// From the top of the work tree. An untracked folder ends in a slash.
    pub(crate) path: String,
    renamed_from: Option<String>,
}

impl Status {
    pub(crate) fn start(git: &Git) -> Running {
        git.start(&["status", "--porcelain=v2", "--branch", "-z", "--untracked-files=normal"])
    }

    /// The status with every untracked file by name, and not only its folder.
    pub(crate) fn of_every_file(git: &Git) -> Option<Self> {
        Self::finish(git.start(&["status", "--porcelain=v2", "--branch", "-z", "--untracked-files=all"]))
    }

    pub(crate) fn finish(running: Running) -> Option<Self> {
        let output = running.finish()?;
        let mut status = Self::default();
        let mut records = output.split('\0');
        while let Some((kind, rest)) = records.next().and_then(|record| record.split_once(' ')) {
            let fields_before_path = match kind {
                "1" => 7,
                "2" => 8,
                "u" => 9,
                "?" => 0,
                _ => {
                    status.read_header(rest);
                    continue;
                }
            };
            let path = rest.splitn(fields_before_path + 1, ' ').last()?.to_owned();
            let code = if kind == "?" { "??".to_owned() } else { rest.get(..2)?.replace('.', " ") };
            let renamed_from = if kind == "2" { records.next().map(str::to_owned) } else { None };
            // The runs' own files are no part of the work.
            if !(kind == "?" && path.split('/').any(|folder| folder == ".omx")) {
                status.changes.push(Change { code, path, renamed_from });
            }
        }
        Some(status)
    }

    fn read_header(&mut self, header: &str) {
        match header.split_once(' ') {
            Some(("branch.oid", commit)) if commit != "(initial)" => self.commit = commit.into(),
            Some(("branch.head", branch)) if branch != "(detached)" => self.branch = branch.into(),
            Some(("branch.upstream", upstream)) => self.upstream = upstream.into(),
            Some(("branch.ab", counts)) => self.ahead_behind = counts.replace(['+', '-'], "").replace(' ', "\t"),
            _ => {}
        }
    }

    /// Everything but the diff summary.
    pub(crate) fn snapshot(&self) -> GitSnapshot {
        let mut lines: Vec<_> = self.changes.iter().take(LISTED_FILES).map(Change::short_line).collect();
        if self.changes.len() > LISTED_FILES {
            let (all, more) = (self.changes.len(), self.changes.len() - LISTED_FILES);
            lines.push(format!("... and {more} more not shown ({all} in all; see git status)"));
        }
        GitSnapshot {
            branch: self.branch.clone(),
            head: self.commit.chars().take(SHORT_HASH).collect(),
            upstream: self.upstream.clone(),
            ahead_behind: self.ahead_behind.clone(),
            status_short: lines.join("\n"),
            diff_stat: String::new(),
        }
    }
}

impl Change {
    pub(crate) fn is_untracked(&self) -> bool {
        self.code == "??"
    }

    fn short_line(&self) -> String {
        match &self.renamed_from {
            Some(old) => format!("{} {} -> {}", self.code, quoted(old), quoted(&self.path)),
            None => format!("{} {}", self.code, quoted(&self.path)),
        }
    }
}

fn quoted(path: &str) -> String {
    if path.contains(|c: char| c.is_control() || " \"\\".contains(c)) { format!("{path:?}") } else { path.to_owned() }
}
