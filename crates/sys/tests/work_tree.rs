//! The work tree that we find, beside the one that real git finds.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::os::unix::fs::{chown, symlink};
use std::path::PathBuf;

use handover_display_testkit::Sandbox;
use handover_sys::git::{Git, project_of, work_tree_top};

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    sandbox.write("project/x/y/z.txt", "");
    sandbox
}

#[track_caller]
fn assert_top(sandbox: &Sandbox, folder: &str, expected: Option<&str>) {
    let (folder, expected) = (sandbox.path(folder), expected.map(|top| sandbox.path(top)));
    let asked = sandbox.command("git").current_dir(&folder).args(["rev-parse", "--show-toplevel"]).output().unwrap();
    let gits = asked.status.success().then(|| PathBuf::from(String::from_utf8(asked.stdout).unwrap().trim_end()));
    assert_eq!((work_tree_top(&folder, &sandbox.vars()), gits), (expected.clone(), expected));
}

#[test]
fn every_layout_gives_what_git_says() {
    let sandbox = repository();
    sandbox.git(&["worktree", "add", "-q", "linked"]);
    sandbox.git(&["init", "-q", "--bare", "bare"]);
    sandbox.git(&["init", "-q", "--separate-git-dir", "../tmp/apart", "apart"]);
    sandbox.git(&["init", "-q", "marked-bare"]);
    sandbox.git(&["-C", "marked-bare", "config", "core.bare", "true"]);
    sandbox.write("project/hollow/.git/HEAD", "ref: refs/heads/main\n");
    sandbox.write("project/dangling/.git", "gitdir: nowhere\n");
    sandbox.write("project/plain/HEAD", "a file of the user's\n");
    symlink(sandbox.path("project/x"), sandbox.path("tmp/link")).unwrap();
    for (folder, top) in [
        ("project/x/y", Some("project")),
        ("tmp/link/y", Some("project")),
        ("project/linked", Some("project/linked")),
        ("project/apart", Some("project/apart")),
        ("project/hollow", Some("project")),
        ("project/plain", Some("project")),
        ("project/dangling", None),
        ("project/bare/refs", None),
        ("project/marked-bare", None),
        ("project/.git/refs", None),
        ("home", None),
    ] {
        assert_top(&sandbox, folder, top);
    }
}

#[test]
fn a_ceiling_hides_the_repository_from_below_it_alone() {
    let mut sandbox = repository();
    sandbox.set("GIT_CEILING_DIRECTORIES", format!("relative:{}/", sandbox.path("project/x").display()));
    assert_top(&sandbox, "project/x/y", None);
    assert_top(&sandbox, "project/x", Some("project"));
}

#[test]
fn another_users_repository_counts_only_once_it_is_trusted() {
    let mut sandbox = repository();
    if chown(sandbox.project(), Some(4321), None).is_err() {
        // Only root can give a folder away. Git's own switch then stands in, and the setting makes us ask git.
        sandbox.git(&["config", "extensions.worktreeConfig", "true"]);
        sandbox.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    }
    assert_top(&sandbox, "project/x", None);
    assert!(Git::open(&sandbox.project(), &sandbox.vars()).unwrap_err().message().contains("dubious ownership"));
    sandbox.write("home/.gitconfig", format!("[safe]\ndirectory = {}\n", sandbox.project().display()));
    assert_top(&sandbox, "project/x", Some("project"));
}

#[test]
fn a_home_of_dotfiles_is_no_project_for_the_folders_below_it() {
    let mut sandbox = repository();
    sandbox.git(&["init", "-q", "x/own"]);
    sandbox.set("HOME", sandbox.project());
    let project = |folder| project_of(&sandbox.path(folder), &sandbox.vars());
    assert_eq!(project("project/x/y"), sandbox.path("project/x/y"));
    assert_top(&sandbox, "project", Some("project"));
    assert_top(&sandbox, "project/x/own", Some("project/x/own"));

    sandbox.git(&["-C", "x/own", "config", "core.worktree", sandbox.project().to_str().unwrap()]);
    assert_eq!(project("project/x/own"), sandbox.path("project/x/own"));
}

#[test]
fn an_ordinary_repository_costs_no_process() {
    let sandbox = repository();
    sandbox.git(&["worktree", "add", "-q", "linked"]);
    fs::remove_file(sandbox.path("bin/git")).unwrap();
    let top = |folder| work_tree_top(&sandbox.path(folder), &sandbox.vars()).unwrap();
    assert_eq!([top("project/x"), top("project/linked")], [sandbox.project(), sandbox.path("project/linked")]);
}
