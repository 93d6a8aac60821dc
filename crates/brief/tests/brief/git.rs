use std::fs;
use std::time::{Duration, SystemTime};

use handover_brief::GitSnapshot;
use handover_display_testkit::Sandbox;

fn snapshot(sandbox: &Sandbox) -> GitSnapshot {
    handover_brief::GitFacts::take(&sandbox.project(), &sandbox.vars()).snapshot
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    sandbox
}

#[test]
fn a_snapshot_agrees_with_git() {
    let sandbox = repository();
    sandbox.git(&["branch", "base"]);
    sandbox.git(&["branch", "--set-upstream-to=base"]);
    sandbox.write("project/old.txt", "moved\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Second"]);
    sandbox.git(&["mv", "old.txt", "new name.txt"]);
    sandbox.write("project/staged.txt", "staged\n");
    sandbox.git(&["add", "."]);
    sandbox.write("project/a.txt", "two\n");
    sandbox.write("project/sub/한글.txt", "");

    let git = snapshot(&sandbox);
    assert_eq!((&*git.branch, &*git.upstream, &*git.ahead_behind), ("main", "base", "1\t0"));
    assert_eq!(git.head, sandbox.git(&["rev-parse", "--short", "HEAD"]));
    assert_eq!(git.status_short, sandbox.git(&["status", "--short"]));
    assert!(git.status_short.starts_with(" M a.txt"));
    assert!(git.diff_stat.contains("staged.txt") && git.diff_stat.contains("3 files changed"), "{git:?}");
    assert!(git.to_markdown().contains("`base` (1 ahead, 0 behind)"));
    assert_eq!(handover_brief::GitFacts::take(&sandbox.path("project/sub"), &sandbox.vars()).snapshot, git);
}

#[test]
fn the_index_is_left_alone() {
    let sandbox = repository();
    let file = fs::File::options().write(true).open(sandbox.path("project/a.txt")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let index = || fs::read(sandbox.path("project/.git/index")).unwrap();
    let before = index();
    let git = snapshot(&sandbox);
    assert_eq!(index(), before);
    assert_eq!(git.diff_stat, "");
    assert!(git.to_markdown().contains("clean"));
}

#[test]
fn no_repository_and_no_git_are_not_clean() {
    let (outside, mut without_git) = (Sandbox::new(), repository());
    without_git.set("PATH", without_git.path("tmp"));
    for git in [snapshot(&outside), snapshot(&without_git)] {
        assert_eq!(git, GitSnapshot::default());
        assert!(git.to_markdown().starts_with("- Not a git repository"));
    }
}

#[test]
fn staged_work_shows_before_the_first_commit() {
    let sandbox = Sandbox::new();
    sandbox.write("project/a.txt", "one\n");
    sandbox.git(&["init", "-q"]);
    sandbox.git(&["add", "."]);
    let git = snapshot(&sandbox);
    assert_eq!((&*git.branch, &*git.head, &*git.status_short), ("main", "", "A  a.txt"));
    assert!(git.diff_stat.contains("1 file changed"));
}

#[test]
fn many_changed_files_are_counted_and_not_listed() {
    let sandbox = repository();
    for index in 0..20_000 {
        fs::write(sandbox.path(format!("project/file-{index}.txt")), "x\n").unwrap();
    }
    sandbox.git(&["add", "."]);
    let markdown = snapshot(&sandbox).to_markdown();
    assert!(markdown.len() < 4096, "{markdown}");
    assert!(markdown.contains("19950 more not shown") && markdown.contains("20000 files changed"), "{markdown}");
}

#[test]
fn drift_gives_both_values() {
    let at = |branch: &str, head: &str| GitSnapshot { branch: branch.into(), head: head.into(), ..Default::default() };
    let drift = |a: GitSnapshot, b| a.drift(&b).iter().map(ToString::to_string).collect::<Vec<_>>();
    assert_eq!(
        drift(at("main", "abc1234"), at("fix", "def5678")),
        ["the branch was main and is now fix", "the commit was abc1234 and is now def5678"]
    );
    assert_eq!(drift(at("main", ""), at("main", "abc1234")), ["the commit was (none) and is now abc1234"]);
    assert!(drift(at("HEAD", "abc1234def"), at("", "abc1234")).is_empty());
    assert!(drift(at("", ""), at("main", "abc1234")).is_empty());
}
