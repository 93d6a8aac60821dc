//! What git is in the middle of, what it refuses, and what it must not run.

use std::fs;
use std::time::{Duration, SystemTime};

use handover_brief::GitFacts;
use handover_display_testkit::Sandbox;

fn facts(sandbox: &Sandbox) -> GitFacts {
    GitFacts::take(&sandbox.project(), &sandbox.vars())
}

pub(crate) fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    sandbox.init_repository();
    sandbox
}

pub(crate) fn commit(sandbox: &Sandbox, file: &str, content: &str) {
    sandbox.write(format!("project/{file}"), content);
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qm", "More"]);
}

/// Makes git read the file again to learn whether it has changed.
fn touch(sandbox: &Sandbox, file: &str) {
    let file = fs::File::options().write(true).open(sandbox.path(file)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
}

/// A program that passes its input on, and leaves a mark.
fn marker(sandbox: &Sandbox) -> String {
    sandbox.script("marker", &format!("echo ran >{}; cat", sandbox.path("tmp/mark").display())).display().to_string()
}

/// Asserts that we leave no mark, and that the user's own `git diff` would.
#[track_caller]
fn facts_without_a_mark(sandbox: &Sandbox) -> GitFacts {
    let facts = facts(sandbox);
    assert_eq!(sandbox.read("tmp/mark"), "");
    sandbox.command("git").args(["diff", "HEAD"]).output().unwrap();
    assert_eq!(sandbox.read("tmp/mark"), "ran\n");
    facts
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    for key in ["filter.a=b.clean", "filter.a=b.process", "core.fsmonitor", "diff.x.textconv", "diff.external"] {
        for file in [".git/config", ".git/more"] {
            let sandbox = repository();
            commit(&sandbox, "same.txt", "same\n");
            sandbox.write("project/.git/info/attributes", "* filter=a=b diff=x\n");
            sandbox.write("project/a.txt", "two\n");
            touch(&sandbox, "project/same.txt");
            let program = marker(&sandbox) + if key.ends_with("clean") { "" } else { " </dev/null" };
            sandbox.git(&["config", "--file", file, key, &program]);
            if key.starts_with("filter") {
                sandbox.git(&["config", "--file", file, "filter.a=b.required", "true"]);
            }
            if file == ".git/more" {
                sandbox.git(&["config", "include.path", "more"]);
            }
            let snapshot = facts_without_a_mark(&sandbox).snapshot;
            assert!(
                snapshot.status_short == " M a.txt" && snapshot.diff_stat.contains("1 file changed"),
                "{key}: {snapshot:?}"
            );
        }
    }
}

#[test]
fn the_users_own_filter_is_run_and_a_skipped_one_is_said() {
    let sandbox = repository();
    sandbox.git(&["config", "--global", "filter.upper.clean", "tr a-z A-Z"]);
    sandbox.write("project/.gitattributes", "b.txt filter=upper\n");
    commit(&sandbox, "b.txt", "lower\n");
    touch(&sandbox, "project/b.txt");
    sandbox.git(&["config", "filter.upper.clean", &marker(&sandbox)]);
    let with_users = facts(&sandbox);
    assert_eq!((&*with_users.snapshot.status_short, with_users.warning), ("", None));

    sandbox.git(&["config", "--global", "--unset", "filter.upper.clean"]);
    assert!(facts_without_a_mark(&sandbox).warning.unwrap().ends_with("may be unchanged: `b.txt`"));
}

#[test]
fn a_submodules_changes_show_and_its_filter_is_not_run() {
    let sandbox = repository();
    sandbox.git(&["clone", "-q", ".", "../tmp/library"]);
    let library = sandbox.path("tmp/library");
    sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", library.to_str().unwrap(), "lib"]);
    commit(&sandbox, "z.txt", "");
    assert_eq!(facts(&sandbox).snapshot.status_short, "");

    sandbox.git(&["-C", "lib", "config", "filter.x.clean", &marker(&sandbox)]);
    sandbox.write("project/.git/modules/lib/info/attributes", "* filter=x\n");
    for file in ["a.txt", "lib/a.txt", "z.txt", "b.txt"] {
        sandbox.write(format!("project/{file}"), "two\n");
    }
    assert_eq!(facts_without_a_mark(&sandbox).snapshot.status_short, sandbox.git(&["status", "--porcelain"]));
    assert!(facts(&sandbox).snapshot.status_short.contains(" M lib\n"));
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let sandbox = repository();
    let blob = sandbox.git(&["rev-parse", "HEAD:a.txt"]);
    fs::remove_file(sandbox.path(format!("project/.git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    sandbox.write("project/a.txt", "longer\n");
    sandbox.git(&["remote", "add", "origin", sandbox.path("tmp").to_str().unwrap()]);
    sandbox.git(&["config", "remote.origin.promisor", "true"]);
    sandbox.git(&["config", "remote.origin.uploadpack", &format!("{} </dev/null", marker(&sandbox))]);
    let facts = facts_without_a_mark(&sandbox);
    assert!(facts.snapshot.status_short == " M a.txt" && facts.warning.is_some(), "{facts:?}");
}

#[test]
fn the_variables_of_a_git_hook_do_not_choose_the_repository() {
    let (mut sandbox, other) = (repository(), repository());
    other.git(&["checkout", "-qb", "other"]);
    commit(&other, "b.txt", "");
    let plain = facts(&sandbox);
    for (name, path) in [("GIT_DIR", ".git"), ("GIT_WORK_TREE", ""), ("GIT_INDEX_FILE", ".git/index")] {
        sandbox.set(name, other.project().join(path));
    }
    assert_eq!((facts(&sandbox), &*plain.snapshot.branch), (plain.clone(), "main"));
}

#[test]
fn a_home_of_dotfiles_is_described_only_from_itself() {
    let mut sandbox = repository();
    sandbox.write("project/new/file", "");
    sandbox.set("HOME", sandbox.project());
    assert_eq!(GitFacts::take(&sandbox.path("project/new"), &sandbox.vars()), GitFacts::default());
    assert!(facts(&sandbox).snapshot.is_repository());
}

#[test]
fn what_is_in_progress_is_named_with_its_conflicts() {
    let conflicts = "is in progress, with conflicts in `a.txt`.";
    for (line, sentence) in [
        ("git merge other", format!("A merge {conflicts}")),
        ("git rebase other", format!("A rebase of `main` {conflicts}")),
        ("git rebase --apply other", format!("A rebase of `main` {conflicts}")),
        ("git cherry-pick other", format!("A cherry-pick {conflicts}")),
        ("git revert HEAD~", format!("A revert {conflicts}")),
        ("git format-patch -1 --stdout other | git am -3", format!("A `git am` {conflicts}")),
        ("git bisect start", "A bisect is in progress, with no conflicted file.".into()),
        (
            "echo x >a.txt; git stash; git checkout other; git stash pop",
            "There are unresolved conflicts in `a.txt`.".into(),
        ),
    ] {
        let sandbox = repository();
        sandbox.git(&["checkout", "-qb", "other"]);
        commit(&sandbox, "a.txt", "theirs\n");
        sandbox.git(&["checkout", "-q", "main"]);
        commit(&sandbox, "a.txt", "ours\n");
        commit(&sandbox, "a.txt", "ours again\n");
        assert_eq!(facts(&sandbox).in_progress, None);
        sandbox.command("sh").args(["-c", line]).output().unwrap();
        assert!(facts(&sandbox).to_markdown().starts_with(&format!("- {sentence}\n")), "{line}: {:?}", facts(&sandbox));
    }
}

#[test]
fn a_failure_comes_with_gits_words_and_a_plain_folder_with_none() {
    assert_eq!(facts(&Sandbox::new()), GitFacts::default());
    let mut doubted = repository();
    doubted.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert!(facts(&doubted).warning.unwrap().contains("safe.directory"));
    let broken = repository();
    broken.write("project/.git/index", "rubbish");
    assert!(facts(&broken).to_markdown().starts_with("- Warning: `git failed: fatal: .git/index"));
}

#[test]
fn control_characters_in_names_are_escaped() {
    let sandbox = repository();
    sandbox.git(&["checkout", "-qb", "b\u{9b}2J"]);
    sandbox.write("project/c\u{9b}2J\x1b[2J", "text\n");
    sandbox.git(&["add", "."]);
    let facts = facts(&sandbox);
    let all = serde_json::to_string(&facts.snapshot).unwrap() + &facts.to_markdown();
    assert!(!all.contains(['\u{9b}', '\x1b']) && all.contains("`b\\u{9b}2J`"), "{all}");
}
