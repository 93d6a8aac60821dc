//! Telling whether a checkout has changed.

use std::collections::BTreeSet;

use handover_brief::Tree;
use handover_display_testkit::Sandbox;

use crate::git_facts::{commit, repository};

fn tree(sandbox: &Sandbox) -> Tree {
    Tree::of(&sandbox.project(), &sandbox.vars()).unwrap()
}

fn after(sandbox: &Sandbox, line: &str) -> String {
    sandbox.run("sh", ["-c", line]);
    tree(sandbox).id()
}

#[test]
fn every_change_that_git_does_not_ignore_makes_another_tree() {
    let sandbox = repository();
    commit(&sandbox, "a", "one");
    let mut changes = vec![
        ":",
        "echo two >a",
        "echo six >a",
        "chmod +x a",
        "git mv a b",
        "mkdir -p new/deep && echo one >'new/deep/한 글'",
        "echo two >'new/deep/한 글'",
        "touch empty",
        "echo one >fixed && chmod 444 fixed",
        "ln -s b link",
        "ln -sf new link",
        "git init -q inner && echo one >inner/c",
        "echo two >inner/c",
        "git -C inner add c && git -C inner commit -qm Inner",
        "git submodule add -q ./inner inner && git add -A && git commit -qm All",
        "echo six >inner/c",
        "echo ten >inner/c",
        "git commit -q --allow-empty -m Empty",
        "rm b",
    ];
    // macOS allows no name that is not UTF-8.
    if cfg!(target_os = "linux") {
        changes.extend([r#"echo one >"$(printf 'caf\351')""#, r#"echo two >"$(printf 'caf\351')""#]);
    }
    let mut seen = BTreeSet::new();
    for change in changes {
        assert!(seen.insert(after(&sandbox, change)), "{change}");
    }
}

#[test]
fn staging_touching_and_ignored_files_leave_it_as_it_is() {
    let sandbox = repository();
    commit(&sandbox, ".gitignore", "target\n");
    commit(&sandbox, "old", "to be moved");
    let before = after(&sandbox, "echo one >a && mv old new");
    for line in ["git add -A", "touch a", "echo one >target", "mkdir .omx && echo one >.omx/log", "git switch -qc side"]
    {
        assert_eq!(after(&sandbox, line), before, "{line}");
    }
}

#[test]
fn the_files_that_changed_since_leave_out_what_was_only_committed() {
    let sandbox = repository();
    commit(&sandbox, "undone", "one");
    after(&sandbox, "echo two >undone; for name in same edited committed; do echo one >$name; done");
    let earlier = tree(&sandbox);
    after(
        &sandbox,
        "git checkout -q undone; echo two >edited; echo one >added; git add committed added; git commit -qm More",
    );
    let changed = tree(&sandbox).changed_since(&earlier, &sandbox.project(), &sandbox.vars()).unwrap();
    assert_eq!(Vec::from_iter(changed), ["added", "edited", "undone"]);
}

#[test]
fn the_mount_points_of_a_sandbox_leave_it_as_it_is() {
    let sandbox = repository();
    let before = after(&sandbox, "echo one >a");
    assert_eq!(after(&sandbox, "mkdir .claude && umask 222 && touch .bashrc .claude/agents"), before);
}
