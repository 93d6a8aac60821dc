//! The commits and files that a branch has changed since a base.

use std::path::Path;

use handover_sys::git::Git;
use handover_sys::text::{printable_line, shortened};
use handover_sys::{ErrorKind, Redactor};

use super::snapshot::LISTED_FILES;
use crate::markdown::{bullets, fenced, inline_code};
use crate::{Error, Result, Vars};

const LISTED_COMMITS: usize = 50;
/// In characters.
const LONGEST_LINE: usize = 300;
/// Where the default branch may be. A remote's comes first, since the local one may be stale or be the work itself.
const DEFAULT_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/heads/develop",
];

/// What HEAD has that a base has not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The commit at which HEAD left the base. `None` if that is not known.
    pub base: Option<String>,
    /// How many commits HEAD has had since.
    pub commits: usize,
    /// Why the changes are not known, or not all of them.
    pub gap: Option<String>,
    name: String,
    log: String,
    files: Vec<String>,
}

impl Changes {
    /// The changes in the work tree of `directory` since `reference`. It is an error if there is no such commit, no
    /// commit at all, or no repository.
    pub fn since(reference: &str, directory: &Path, vars: &Vars) -> Result<Self> {
        let git = open(directory, vars).map_err(|error| error.with_hint("commit first, or leave --base out"))?;
        let commit = commit_of(&git, reference)?.ok_or_else(|| {
            let fetch = if is_shallow(&git) { "this clone is shallow: fetch it, or " } else { "" };
            let hint = format!("{fetch}name a branch, a tag or a commit of this repository");
            Error::invalid(format!("the base {reference:.80?} is no commit that git knows here"), hint)
        })?;
        Self::ask(&git, reference, &commit, vars)
    }

    /// The same since the default branch. Whatever prevents that is a [gap](Self::gap).
    pub fn since_default_branch(directory: &Path, vars: &Vars) -> Self {
        let asked = open(directory, vars).and_then(|git| {
            let (name, commit) = default_branch(&git)?;
            Self::ask(&git, &name, &commit, vars)
        });
        asked.unwrap_or_else(|error| Self::unknown(error.message()))
    }

    fn unknown(why: &str) -> Self {
        Self { gap: Some(format!("the commits to look at are not known: {why}")), ..Self::default() }
    }

    fn ask(git: &Git, name: &str, commit: &str, vars: &Vars) -> Result<Self> {
        let name = printable_line(name);
        let Some(base) = answer(git, "merge-base", &[commit, "HEAD"])? else {
            let shallow = "this clone is shallow, and `git fetch --unshallow` may find one";
            let why = if is_shallow(git) { shallow } else { "their histories are unrelated" };
            return Ok(Self::unknown(&format!("HEAD shares no commit with {name}; {why}")));
        };
        let (range, most) = (format!("{base}..HEAD"), format!("--max-count={LISTED_COMMITS}"));
        let all = git.start("rev-list", &["--parents", &range, "--"]);
        let log = git.start("rev-list", &["--oneline", &most, &range, "--"]);
        let files = git.start("diff-tree", &["-r", "-M", "--name-status", &base, "HEAD", "--"]);

        let (all, redactor) = (all.finish()?, Redactor::new(vars));
        let is_cut = all.lines().any(|commit| !commit.contains(' ')) && is_shallow(git);
        let shown = |line: &str| shortened(&printable_line(&redactor.text(line).replace('\t', " ")), LONGEST_LINE);
        Ok(Self {
            commits: all.lines().count(),
            gap: is_cut.then(|| format!("this clone is shallow, so some commits since {name} may be missing")),
            log: log.finish()?.lines().map(shown).collect::<Vec<_>>().join("\n"),
            files: files.finish()?.lines().map(|line| line.replace('\t', " ")).collect(),
            base: Some(base),
            name,
        })
    }

    /// The body of the section on them, without its heading, ending in a newline.
    pub fn to_markdown(&self) -> String {
        let mut remarks: Vec<_> = self.gap.iter().map(|gap| format!("Warning: {gap}")).collect();
        let Some(base) = &self.base else {
            remarks.push("Uncommitted changes, if any, are under \"Git snapshot\".".into());
            return bullets(&remarks);
        };
        remarks.push(format!("Base: {}, which this work left at `{base}`", inline_code(&self.name)));
        remarks.push(format!("Commits since: {}. Files that they changed: {}.", self.commits, self.files.len()));
        remarks.push(format!("`git diff {base}` shows them with what is uncommitted, but for untracked files."));
        let mut text = bullets(&remarks);
        let more =
            |all: usize, listed| if all > listed { format!("\n… and {} more", all - listed) } else { String::new() };
        if self.commits > 0 {
            let log = self.log.clone() + &more(self.commits, LISTED_COMMITS);
            text += &format!("\nCommits, newest first:\n\n{}", fenced("text", &log));
        }
        if !self.files.is_empty() {
            let files =
                self.files[..self.files.len().min(LISTED_FILES)].join("\n") + &more(self.files.len(), LISTED_FILES);
            text += &format!("\nFiles:\n\n{}", fenced("text", &files));
        }
        text
    }
}

/// The repository of `directory`, if it has a commit to compare.
fn open<'a>(directory: &Path, vars: &'a Vars) -> Result<Git<'a>> {
    let lacking = |what: &str| Error::new(ErrorKind::InvalidInput, what);
    let git = Git::open(directory, vars)?.ok_or_else(|| lacking("this is not a git repository, so it has no base"))?;
    commit_of(&git, "HEAD")?.ok_or_else(|| lacking("this branch has no commit yet, so it has no base"))?;
    Ok(git)
}

/// Its name and its commit.
fn default_branch(git: &Git) -> Result<(String, String)> {
    let configured = answer(git, "config", &["init.defaultBranch"])?.map(|name| format!("refs/heads/{name}"));
    for branch in DEFAULT_BRANCHES.into_iter().chain(configured.as_deref()) {
        if let Some(commit) = commit_of(git, branch)? {
            return Ok((answer(git, "rev-parse", &["--abbrev-ref", branch])?.unwrap_or_default(), commit));
        }
    }
    Err(Error::new(ErrorKind::InvalidInput, "no default branch was found; --base names one"))
}

fn commit_of(git: &Git, reference: &str) -> Result<Option<String>> {
    // Git would take the one for an option, and print the other as a commit to leave out.
    if reference.starts_with(['-', '^']) {
        return Ok(None);
    }
    answer(git, "rev-parse", &["--verify", "--quiet", &format!("{reference}^{{commit}}")])
}

fn is_shallow(git: &Git) -> bool {
    answer(git, "rev-parse", &["--is-shallow-repository"]).is_ok_and(|said| said.as_deref() == Some("true"))
}

/// What a command printed, or `None` if it said by its status that there is no such thing.
fn answer(git: &Git, command: &str, args: &[&str]) -> Result<Option<String>> {
    match git.start(command, args).finish() {
        Ok(printed) => Ok(Some(printed.trim().to_owned())),
        Err(error) if error.kind() == ErrorKind::Refused => Ok(None),
        Err(error) => Err(error),
    }
}
