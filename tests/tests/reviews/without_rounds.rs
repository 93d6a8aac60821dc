//! `done` and `wait --done` for targets that only have roles.

use crate::scene::*;

#[test]
fn wait_done_returns_with_the_last_done_and_exits_0_only_for_an_approval_of_the_present_tree() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    finished(scene.start(&[])).ok();
    assert_has(&scene.verb("wait", &["--done", "--timeout", "0.2"]).exits(1).json()["risks"], "time ran out");
    let waiting = scene.spawn_verb("wait", &["--done"]);
    scene.answer("critic", 1, "approve");
    let report = finished(waiting).ok().json();
    assert_eq!((result(&report), &report["rounds"]), (json!(["complete", "approve", "approved"]), &json!([])));
    assert_eq!(scene.verb("wait", &["--result", "critic"]).ok().json()["result"], "In short, approve\n");
    scene.edit("unseen");
    assert_eq!(result(&scene.verb("wait", &["--done"]).exits(6).json()), json!(["complete", null, "tree_changed"]));
    scene.verb("launch", &[]).ok();
}

#[test]
fn it_ends_for_a_target_that_rests_or_exits_with_its_part_open() {
    let Some(scene) = Scene::with(&["writer"]) else { return };
    finished(scene.start(&[])).ok();
    scene.end_turns("writer", 1);
    assert_eq!(scene.verb("wait", &["--done", "--blocked-timeout", "1"]).exits(5).json()["outcome"], "blocked");
    scene.kill("writer");
    assert_eq!(scene.verb("wait", &["--done"]).exits(1).json()["targets"]["writer"]["state"], "exited");
}

#[test]
fn a_target_with_no_role_or_no_ready_has_no_part() {
    let Some(scene) = Scene::with(&[]) else { return };
    let done = ["--target", "demo", "--summary", "It is as it is"];
    scene.cli(&[&START[..], &["--target", "demo"]].concat()).ok();
    scene.verb("done", &done).refused("no role");
    scene.verb("wait", &["--done"]).refused("has a role");
    scene.cli(&["init", "--task", "Fix", "--run-id", "r", "--force", "--assign", "demo=researcher"]).ok();
    scene.verb("done", &done).refused("has not said that it has the work");
}
