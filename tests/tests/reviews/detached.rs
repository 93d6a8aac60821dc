//! The coordinator in a tab of its own.

use handover_display_tests::{eventually, wait_until};

use crate::scene::*;

fn shows(scene: &Scene, board: &Value, text: &str) {
    scene.cli(&["expect", board.as_str().unwrap(), "--pattern", text]).ok();
}

#[test]
fn start_returns_at_ready_and_the_board_outwaits_a_blocked_member() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let flags = ["--rounds", "2", "--detach", "--blocked-timeout", "1"];
    let report = finished(scene.start(&flags)).ok().json();
    assert_eq!(report["outcome"], "in_review");
    assert_eq!(finished(scene.start(&flags)).ok().json()["board"], report["board"]);
    let request = scene.text("critic", 2);
    scene.verb("launch", &[]).refused("another coordinator");

    scene.end_turns("critic", 9);
    assert_eq!(scene.sh(report["next"].as_str().unwrap()).code, 5);
    shows(&scene, &report["board"], "critic is waiting for you");
    scene.finish(&request, "approve", None).ok();
    assert_eq!(result(&scene.verb("wait", &["--done"]).ok().json()), json!(["complete", "approve", "approved"]));
    shows(&scene, &report["board"], "Approved");
    assert_eq!(scene.heard("critic").len(), 3);
    scene.verb("abort", &["--force"]).ok();
    assert_eq!(scene.panes().len(), 1);
}

#[test]
fn a_board_that_has_died_is_replaced_while_its_status_is_on_its_way() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let board = finished(scene.start(&["--rounds", "2", "--detach"])).ok().json()["board"].clone();
    let request = scene.text("critic", 2);
    let mut folders = std::fs::read_dir(scene.path("home/.local/state/handover-display/tabs")).unwrap().flatten();
    let folder = folders.find(|folder| scene.read(folder.path().join("tab.json")).contains(".board")).unwrap();

    // The moment is too short to meet, so the file is put back to what it held then.
    let progress = folder.path().join("progress");
    let before = eventually("the job", || Some(scene.read(&progress)).filter(|text| text.contains("job ")));
    let job = before.lines().find_map(|line| line.strip_prefix("job ")?.split(' ').next()).unwrap();
    scene.sh(&format!("kill -KILL {job}")).ok();
    wait_until("its status", || scene.read(&progress).contains("exited"));
    scene.write(&progress, &before);

    assert_ne!(scene.verb("launch", &["--detach"]).ok().json()["board"], board);
    scene.finish(&request, "approve", None).ok();
    assert_eq!(scene.verb("wait", &["--done"]).ok().json()["verdict"], "approve");
}

#[test]
fn closing_the_source_leaves_the_rounds_to_a_board() {
    let Some(scene) = Scene::with(&["critic"]) else { return };
    let flags = [&PAIR[..], &["--rounds", "2", "--close-current", "--delay", "0"]].concat().join(" ");
    let line =
        format!("HANDOVER_CRITIC_COMMAND='puppet critic' handover-display start --task Fix --run-id r {flags}; cat");
    let source = scene.tmux(&["new-window", "-P", "-F", "#{pane_id}", "-c", scene.project().to_str().unwrap(), &line]);
    wait_until("the source to close", || !scene.panes().contains(&source));
    scene.answer("critic", 2, "approve");
    assert_eq!(scene.verb("wait", &["--done"]).ok().json()["source_closed"], true);
}

#[test]
fn no_wait_leaves_the_handshake_to_the_board_too() {
    let Some(scene) = Scene::with(&[]) else { return };
    finished(scene.start(&["--rounds", "2", "--no-wait", "--handshake", "verified"])).ok();
    assert_eq!(scene.verb("wait", &["--done"]).ok().json()["verdict"], "approve");
}
