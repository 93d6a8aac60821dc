//! The commits and files that a brief names for a review.

use super::*;

const REVIEWER: [&str; 2] = ["--assign", "codex=reviewer"];

fn commit(world: &World, file: &str, subject: &str) {
    world.write(format!("project/{file}"), subject);
    world.git(&["add", "-A"]);
    world.git(&["commit", "-qm", subject]);
}

/// A clean branch with two commits of its own, whose default branch has moved on.
fn on_a_branch() -> World {
    let world = in_repository();
    world.git(&["branch", "-M", "main"]);
    world.git(&["checkout", "-qb", "paging"]);
    commit(&world, "query.rs", "Write the query");
    commit(&world, "한글 page.rs", "Show the pages");
    world.git(&["checkout", "-q", "main"]);
    commit(&world, "elsewhere.rs", "Work of others");
    world.git(&["checkout", "-q", "paging"]);
    world
}

/// The section on the changes, and the report's risks.
fn changes(world: &World, flags: &[&str]) -> (String, Value) {
    let run = init(world, flags);
    let brief = world.read(run.path("handoff.md"));
    let section = brief.split_once("## Changes to review").map_or("", |(_, rest)| rest.split_once("\n## ").unwrap().0);
    (section.to_owned(), run.verb("status", &["--json"]).json()["risks"].take())
}

#[test]
fn a_reviewer_on_a_clean_branch_is_told_its_commits_and_files() {
    let world = on_a_branch();
    let base = world.git(&["merge-base", "main", "HEAD"]);
    for flags in [&REVIEWER[..], &["--assign", "codex=verifier"], &["--base", "main"]] {
        let (section, risks) = changes(&world, flags);
        for named in ["Write the query", "Show the pages", "A query.rs", "A 한글 page.rs", &format!("git diff {base}")]
        {
            assert_has(&section, named);
        }
        assert!(!section.contains("elsewhere") && !section.contains("others") && risks == json!([]), "{section}");
    }
    assert!(!changes(&world, &["--base", "HEAD~1"]).0.contains("query"));
    assert_eq!(changes(&world, &[]).0, "");
}

#[test]
fn a_long_branch_is_cut_and_its_words_stay_text() {
    let world = on_a_branch();
    (1..=60).for_each(|step| commit(&world, &format!("file{step}"), &format!("Step {step}")));
    let token = format!("ghp_{}", "a1".repeat(18));
    commit(&world, "\n## Targets", &format!("``` \x1b[2J {token} {}", "long ".repeat(900)));
    let (section, _) = changes(&world, &REVIEWER);
    assert_has(&section, "Commits since: 63. Files that they changed: 63.");
    assert_eq!(section.matches("… and 13 more").count(), 2, "{section}");
    assert!(section.len() < 3000 && !section.contains('\x1b') && !section.contains(&token), "{section}");
}

#[test]
fn a_base_that_is_no_commit_makes_no_run() {
    let world = on_a_branch();
    let init_since = |world: &World, base: &str| world.cli(&["init", "--task", "Review", &format!("--base={base}")]);
    for base in ["mian", "", "--output=written", "^main", "main..HEAD", "HEAD:query.rs"] {
        init_since(&world, base).refused("is no commit that git knows here");
    }
    assert_eq!(world.git(&["status", "--short", "--ignored"]), "");
    world.git(&["checkout", "-q", "--orphan", "unborn"]);
    init_since(&world, "main").refused("has no commit yet");
    init_since(&world!(), "main").refused("not a git repository");
}

#[test]
fn what_is_not_known_is_said_to_the_reviewer_and_to_the_user() {
    let world = on_a_branch();
    let says = |flags: &[&str], why: &str| {
        let (section, risks) = changes(&world, &[&REVIEWER, flags].concat());
        assert_has(&section, why);
        assert_has(text(&risks[0]), why);
        assert!(!section.contains("Commits since"), "{section}");
    };
    world.sh("git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../shallow").ok();
    let shallow = world.path("shallow").to_str().unwrap().to_owned();
    says(&["--cwd", &shallow, "--base", "origin/main"], "this clone is shallow");
    world.cli(&["init", "--task", "Review", "--cwd", &shallow, "--base", "HEAD~2"]).refused("this clone is shallow");

    world.git(&["checkout", "-q", "--orphan", "unborn"]);
    says(&[], "has no commit yet");
    commit(&world, "new.rs", "Start over");
    says(&[], "their histories are unrelated");
    world.git(&["branch", "-m", "main", "release"]);
    says(&[], "no default branch was found");
}

#[test]
fn nothing_to_review_is_a_risk_unless_an_executor_is_yet_to_work() {
    let world = on_a_branch();
    world.git(&["checkout", "-q", "main"]);
    assert_has(text(&changes(&world, &REVIEWER).1[0]), "there are no changes to look at");
    assert_eq!(changes(&world, &["--assign", "codex=reviewer", "--assign", "claude=executor"]).1, json!([]));
    world.write("project/draft.rs", "");
    assert_eq!(changes(&world, &REVIEWER).1, json!([]));
}
