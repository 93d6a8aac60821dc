//! Members that fall silent or end, and runs that are given up.

use handover_display_tests::wait_until;

use crate::scene::*;

#[test]
fn one_that_ends_its_turn_is_reminded_once_and_is_then_blocked() {
    let Some(scene) = Scene::with(&["writer"]) else { return };
    scene.end_turns("writer", 2);
    let report = finished(scene.start(&["--rounds", "2", "--blocked-timeout", "1"])).exits(5).json();
    assert_eq!((&report["outcome"], &report["targets"]["writer"]["state"]), (&json!("blocked"), &json!("blocked")));
    assert_has(&report["targets"]["writer"]["reason"], "without saying `done`");
    assert_has(&report["next"], " launch --run-dir ");
    scene.verb("launch", &["--blocked-timeout", "1"]).exits(5);
    assert_has(scene.heard("writer")[1..].concat(), "the only reminder");
    assert_eq!(scene.heard("writer").len(), 2);

    let coordinator = scene.spawn_verb("launch", &["--resend", "writer"]);
    assert_has(scene.answer("writer", 3, "mended"), "Go on with the work of the brief");
    scene.answer("writer", 4, "mended");
    assert!(!finished(coordinator).ok().stderr.contains("--resend is not used"));
}

#[test]
fn a_reviewer_that_exits_ends_the_wait_and_launch_gives_its_part_to_a_new_one() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    scene.text("critic", 2);
    let waiting = scene.spawn_verb("wait", &["--done"]);
    scene.kill("critic");
    for report in [coordinator, waiting].map(|child| finished(child).exits(1).json()) {
        assert_eq!(result(&report), json!(["incomplete", null, null]));
        assert_eq!(report["targets"]["critic"]["state"], "exited");
    }
    let coordinator = scene.spawn_verb("launch", &[]);
    wait_until("a new session", || scene.heard("critic").len() >= 4);
    assert_has(&scene.heard("critic")[2], "You are taking over");
    scene.finish(&scene.heard("critic")[3], "approve", None).ok();
    finished(coordinator).ok();
}

#[test]
fn a_reviewer_that_exits_while_it_waits_is_not_found_out_only_after_the_work() {
    let Some(scene) = Scene::with(&["writer"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    scene.kill("critic");
    assert_eq!(finished(coordinator).exits(1).json()["targets"]["critic"]["state"], "exited");
}

#[test]
fn an_executor_that_exits_after_its_done_costs_no_approval() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    let request = scene.text("critic", 2);
    scene.kill("writer");
    scene.verb("wait", &["--done", "--timeout", "1"]).exits(1);
    scene.finish(&request, "approve", None).ok();
    assert_eq!(finished(coordinator).ok().json()["risks"], json!([]));
}

#[test]
fn one_launch_replaces_an_executor_that_ended_after_its_done() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    let request = scene.text("critic", 2);
    kill(coordinator);
    scene.kill("writer");
    wait_until("its end", || scene.verb("status", &[]).json()["targets"]["writer"]["activity"] == "exited");
    scene.finish(&request, "request_changes", None).ok();
    let coordinator = scene.spawn_verb("launch", &[]);
    scene.answer("critic", 3, "approve");
    finished(coordinator).ok();
}

#[test]
fn a_wait_with_no_coordinator_ends_and_names_launch() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    scene.text("critic", 2);
    kill(coordinator);
    let watch = scene.spawn_verb("status", &["--watch"]);
    let report = scene.verb("wait", &["--done"]).exits(1).json();
    assert_eq!([&report["outcome"], &finished(watch).exits(1).json()["outcome"]], ["in_review"; 2]);
    assert_has(&report["risks"], "no coordinator");
    assert_has(&report["next"], " launch --run-dir ");
}

#[test]
fn prune_and_abort_know_that_a_run_in_review_is_live() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let prune = || scene.cli(&["prune", "--json", "--older-than", "0"]).ok().json();
    let coordinator = scene.start(&["--rounds", "2"]);
    let request = scene.text("critic", 2);
    scene.verb("abort", &[]).refused("in review");
    kill(coordinator);
    ["writer", "critic"].into_iter().for_each(|name| scene.kill(name));
    assert_has(&prune()["kept"][0]["reason"], "in review");

    let coordinator = scene.spawn_verb("launch", &[]);
    wait_until("a new reviewer to be asked", || scene.heard("critic").len() == 4);
    assert_eq!(scene.verb("abort", &["--force"]).ok().json()["outcome"], "aborted");
    assert_eq!(finished(coordinator).exits(1).json()["outcome"], "aborted");
    scene.finish(&request, "approve", None).refused("aborted");
    assert_eq!((prune()["removed"].as_array().unwrap().len(), scene.panes().len()), (1, 1));
}

#[test]
fn damaged_events_are_named_and_approve_nothing() {
    let Some(scene) = Scene::with(&[]) else { return };
    finished(scene.start(&["--rounds", "2"])).ok();
    scene.write(format!("project/{RUN}/rounds/events.json"), "{");
    scene.verb("wait", &["--done"]).refused("events.json");
    assert_eq!(result(&scene.verb("launch", &[]).exits(1).json()), json!(["in_review", null, null]));
    scene.verb("abort", &["--force"]).ok();
}

#[test]
fn a_member_that_only_its_tab_stood_for_can_be_replaced_after_a_prune() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let coordinator = scene.start(&["--rounds", "2"]);
    scene.text("critic", 2);
    kill(coordinator);
    // As after a kill between the opening of its tab and our record of it.
    scene.sh("rm ~/.local/state/handover-display/runs/*/receiver-critic.json").ok();
    scene.tmux(&["kill-pane", "-t", "handover:handover-critic-r"]);
    wait_until("its end", || scene.verb("status", &[]).json()["targets"]["critic"]["activity"] == "exited");
    // Tabs' records are the user's, so the `prune` of any project clears them.
    scene.sh("mkdir ../other && cd ../other && handover-display prune --older-than 0").ok();

    let coordinator = scene.spawn_verb("launch", &[]);
    wait_until("a new session", || scene.heard("critic").len() >= 4);
    scene.finish(&scene.heard("critic")[3], "approve", None).ok();
    finished(coordinator).ok();
}
