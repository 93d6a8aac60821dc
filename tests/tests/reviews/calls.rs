//! `review`, whose caller is the executor.

use crate::scene::*;

const BY_CRITIC: [&str; 4] = ["review", "--json", "--by", "critic=demo"];

fn review(scene: &Scene, flags: &[&str], code: i32) -> Value {
    scene.cli(&[&["review", "--json"], flags].concat()).exits(code).json()
}

#[test]
fn one_reviewer_follows_a_branch_and_a_verdict_stands_until_the_tree_changes() {
    let Some(scene) = Scene::with(&[]) else { return };
    scene.edit("one");
    let first = review(&scene, &["--by", "demo"], 6);
    assert_eq!(result(&first), json!(["not_approved", "request_changes", "changes_requested"]));
    assert_eq!((&first["round"], &first["findings"]), (&json!(1), &json!("The demo asks for changes once\n")));
    scene.sh("git add -A").ok();
    assert_has(scene.cli(&["review"]).exits(6).stdout, "\n> The demo asks for changes once\n");
    assert_eq!(review(&scene, &[], 6)["round"], 1);

    scene.edit("two");
    for _ in 0..2 {
        let second = review(&scene, &[], 0);
        assert_eq!((&second["run_dir"], &second["round"]), (&first["run_dir"], &json!(2)));
    }
    // On the default branch a commit leaves nothing since the base, but this review knows where it began.
    scene.commit();
    assert_eq!((&review(&scene, &[], 0)["round"], scene.panes().len()), (&json!(3), 2));

    assert_ne!(review(&scene, &["--new", "--base", "HEAD~1"], 6)["run_dir"], first["run_dir"]);
    scene.sh("git switch -qc other").ok();
    scene.edit("three");
    scene.cli(&["review"]).refused("no agent is installed");
    assert_eq!(review(&scene, &["--by", "demo"], 6)["round"], 1);
    assert_eq!(scene.runs().len(), 3);
}

#[test]
fn a_call_that_is_killed_or_doubled_loses_nothing_and_asks_once() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    scene.edit("one");
    let first = scene.spawn(&[&BY_CRITIC[..], &["--task", "Mind empty files"]].concat());
    let request = scene.text("critic", 2);
    assert_has(&request, "\n> Mind empty files\n");
    let calls = [scene.spawn(&BY_CRITIC), scene.spawn(&BY_CRITIC)];
    kill(first);
    scene.finish(&request, "approve", Some("No fault.")).ok();
    for review in calls.map(|call| finished(call).ok().json()) {
        assert_eq!((&review["round"], &review["findings"]), (&json!(1), &json!("No fault.")));
    }
    assert_eq!((scene.heard("critic").len(), scene.runs().len()), (2, 1));
}

#[test]
fn an_approval_of_an_earlier_tree_is_no_answer_to_a_later_call() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    scene.edit("one");
    let first = scene.spawn(&BY_CRITIC);
    let request = scene.text("critic", 2);
    kill(first);
    scene.edit("two");
    let second = scene.spawn(&BY_CRITIC);
    scene.finish(&request, "approve", None).ok();
    let request = scene.text("critic", 3);
    scene.edit("three");
    scene.finish(&request, "approve", None).ok();
    let review = finished(second).exits(6).json();
    assert_eq!((result(&review), &review["round"]), (json!(["not_approved", null, "tree_changed"]), &json!(2)));
}

#[test]
fn a_verdict_outlasts_its_reviewer_and_new_changes_get_a_new_one() {
    let Some(scene) = Scene::with(&[]) else { return };
    scene.edit("one");
    let first = review(&scene, &["--by", "demo"], 6);
    scene.kill("demo");
    assert_eq!(review(&scene, &[], 6)["run_dir"], first["run_dir"]);
    scene.edit("two");
    assert_ne!(review(&scene, &[], 6)["run_dir"], first["run_dir"]);
}

#[test]
fn the_default_reviewer_is_of_another_kind_than_the_caller() {
    let Some(scene) = Scene::with(&[]) else { return };
    scene.edit("one");
    // Stand-ins by their names alone, which the artifact backend never starts.
    scene.script("claude", "exit 1");
    let chosen = |caller: &str| scene.sh(&format!("{caller} handover-display review --json --new --backend artifact"));
    chosen("CLAUDECODE=1 CLAUDE_PID=$$").refused("no agent of another kind");
    scene.script("codex", "exit 1");
    for (caller, reviewer) in [("CLAUDECODE=1 CLAUDE_PID=$$", "codex"), ("CODEX_THREAD_ID=1", "claude")] {
        assert!(chosen(caller).exits(4).json()["targets"][reviewer].is_object());
    }
}

#[test]
fn a_reviewer_that_calls_review_is_refused_as_it_would_wait_for_itself() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    scene.edit("one");
    scene.write("home/critic.runs", "handover-display review 2>~/refusal; echo $? >>~/refusal");
    let call = scene.spawn(&BY_CRITIC);
    scene.answer("critic", 2, "approve");
    finished(call).ok();
    let refusal = scene.read("home/refusal");
    assert!(refusal.contains("you are the reviewer") && refusal.ends_with("\n1\n"), "{refusal}");
}

#[test]
fn a_prune_beside_the_first_call_does_not_lose_its_reviewer() {
    let Some(scene) = Scene::with(&[]) else { return };
    scene.edit("one");
    // A run is written under this lock, after the files that name it.
    std::fs::create_dir_all(scene.path("project/.omx/artifacts")).unwrap();
    let runs = std::fs::File::open(scene.path("project/.omx/artifacts")).unwrap();
    runs.lock().unwrap();
    let first = scene.spawn(&BY_CRITIC);
    let named = || scene.sh("grep -l artifacts ~/.local/state/handover-display/briefs/*").stdout.lines().count();
    handover_display_tests::wait_until("the run to be named", || named() == 2);
    scene.cli(&["prune"]).ok();
    runs.unlock().unwrap();
    finished(first).exits(6);

    scene.edit("two");
    assert_eq!((&scene.cli(&BY_CRITIC).ok().json()["round"], scene.runs().len()), (&json!(2), 1));
}
