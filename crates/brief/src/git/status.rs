//! One `git status` call, which gives the branch, the commit, the upstream and the changed files.

use handover_sys::git::Git;
use handover_sys::text::printable_line;

use super::snapshot::{GitSnapshot, LISTED_FILES, name_files};
use crate::Result;

/// How many changed files are checked for a filter that was not run.
const CHECKED_FILES: usize = 500;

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
    /// Why the changes may not be what the user's own `git status` shows.
    pub(crate) warning: Option<String>,
}

/// How the files in an untracked folder are listed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Untracked {
    ByFolder,
    ByName,
}

#[derive(Default)]
pub(crate) struct Change {
    /// The two status columns.
    code: String,
    /// From the top of the work tree. An untracked folder ends in a slash.
    pub(crate) path: String,
    pub(super) renamed_from: Option<String>,
    pub(crate) is_conflicted: bool,
}

impl Status {
    pub(crate) fn take(git: &Git, untracked: Untracked) -> Result<Self> {
        let untracked =
            if untracked == Untracked::ByName { "--untracked-files=all" } else { "--untracked-files=normal" };
        let mut status = Self::parse(&git.start("status", &["--porcelain=v2", "--branch", "-z", untracked]).finish()?);
        status.warning = status.doubt_about_filters(git);
        if git.top().join(".gitmodules").exists() {
            status.add_changed_submodules(git)?;
        }
        Ok(status)
    }

    /// Git would look into each submodule under that one's own settings, so each is asked here instead.
    fn add_changed_submodules(&mut self, git: &Git) -> Result<()> {
        let index = git.start("ls-files", &["--stage", "-z"]).finish()?;
        for (_, path) in index.split('\0').filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t')) {
            let inner =
                git.submodule(path).and_then(|git| git.map(|git| Self::take(&git, Untracked::ByFolder)).transpose());
            let inner =
                inner.unwrap_or_else(|error| Some(Self { warning: Some(error.message().into()), ..Self::default() }));
            let Some(Self { changes, warning, .. }) = inner else { continue };
            if let Some(warning) = warning {
                self.warning.get_or_insert(format!("in the submodule {}: {warning}", printable_line(path)));
            }
            if changes.is_empty() {
                continue;
            }
            let place = self.changes.iter().position(|change| change.is_untracked() || change.path.as_str() >= path);
            let place = place.unwrap_or(self.changes.len());
            match self.changes.get_mut(place).filter(|change| change.path == path) {
                Some(listed) => listed.code = listed.code.replace("M ", "MM").replace("A ", "AM"),
                None => {
                    self.changes.insert(place, Change { code: " M".into(), path: path.into(), ..Change::default() })
                }
            }
        }
        Ok(())
    }

    fn doubt_about_filters(&self, git: &Git) -> Option<String> {
        let modified = self.changes.iter().filter(|change| change.code.ends_with('M')).map(|change| &*change.path);
        let modified: Vec<_> = modified.take(CHECKED_FILES).collect();
        if modified.is_empty() || git.skipped_filters().is_empty() {
            return None;
        }
        let answer = git.start("check-attr", &[&["-z", "filter", "--"], &modified[..]].concat()).finish().ok()?;
        let fields: Vec<_> = answer.split('\0').collect();
        let filtered = fields.chunks_exact(3).filter(|fields| git.skipped_filters().contains(fields[2]));
        let paths: Vec<_> = filtered.map(|fields| fields[0]).collect();
        (!paths.is_empty()).then(|| {
            format!("the repository's own filter was not run, so these may be unchanged: {}", name_files(&paths))
        })
    }

    pub(crate) fn parse(output: &str) -> Self {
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
            let path = rest.splitn(fields_before_path + 1, ' ').last().unwrap_or_default().to_owned();
            let code = if kind == "?" { "??".to_owned() } else { rest.get(..2).unwrap_or_default().replace('.', " ") };
            let renamed_from = if kind == "2" { records.next().map(str::to_owned) } else { None };
            // The runs' own files are no part of the work.
            if !(kind == "?" && path.split('/').any(|folder| folder == ".omx")) {
                status.changes.push(Change { code, path, renamed_from, is_conflicted: kind == "u" });
            }
        }
        status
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
            branch: printable_line(&self.branch),
            head: self.commit.chars().take(SHORT_HASH).collect(),
            upstream: printable_line(&self.upstream),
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
    let is_odd = |c: char| c.is_control() || " \"\\\u{2028}\u{2029}".contains(c);
    if path.contains(is_odd) { format!("{path:?}") } else { path.to_owned() }
}
