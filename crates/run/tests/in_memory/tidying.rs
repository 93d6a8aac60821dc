//! Giving runs up, and clearing them.

use std::fs::File;

use handover_display_core::Sweep;
use handover_run::{Pruned, Request, WaitOptions};

use super::scene::surface;
use super::*;

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

async fn prune(scene: &Scene, out_root: Option<&str>, older_than: Duration) -> Pruned {
    scene.handover.prune(out_root.map(Path::new), &mut Sweep::new(older_than, false)).await.unwrap()
}

fn named(id: &str) -> Request {
    let mut request = request(&["a"]);
    request.run_id = Some(id.to_owned());
    request
}

/// A run whose receiver has answered and ended.
async fn finished(scene: &Scene, id: &str) -> PathBuf {
    let (run, report) = scene.launched(&named(id)).await;
    scene.ready(&run, "a").await.unwrap();
    scene.exit(&report, "a", 0).await;
    run
}

#[tokio::test]
async fn abort_closes_only_that_runs_receivers_stops_its_coordinator_and_refuses_a_late_ready() {
    let (scene, options) = (Scene::new(), options());
    let other = scene.launched(&request(&["b"])).await.1;
    let run = scene.init(&request(&["a"])).await;
    let (driven, ()) = tokio::join!(scene.handover.launch(&run, &options), async {
        scene.assert_starts("a", 1).await;
        for _ in 0..2 {
            assert_eq!(scene.handover.abort(&run).await.unwrap().outcome, Outcome::Aborted);
        }
    });
    assert_eq!((driven.unwrap().outcome, scene.memory.tabs()), (Outcome::Aborted, vec![surface(&other, "b")]));
    assert_has(scene.ready(&run, "a").await.unwrap_err(), "aborted");
    assert_has(scene.handover.launch(&run, &options).await.unwrap_err(), "aborted");
    assert!(scene.handover.wait(&run, &WaitOptions::default()).await.unwrap().0.aborted);
}

#[tokio::test]
async fn prune_removes_a_record_that_was_never_finished_and_none_that_is_in_use() {
    let scene = Scene::new();
    let runs = scene.sandbox.path("home/.local/state/handover-display/runs");
    for file in ["draft/.record.json.tmp.a1B2c3", "lock/launch-a.lock", "held/launch-a.lock", "empty/receiver-a.json"] {
        scene.sandbox.write(runs.join(file), "");
    }
    scene.sandbox.write(runs.join("later/record.json"), r#"{"version": 2}"#);
    let held = File::open(runs.join("held/launch-a.lock")).unwrap();
    held.lock().unwrap();
    prune(&scene, None, WEEK).await;
    assert_eq!(scene.sandbox.run("ls", [&runs]), "held\nlater");
}

#[tokio::test]
async fn a_runs_age_is_that_of_the_last_change_to_any_of_its_files() {
    let scene = Scene::new();
    let (old, reviewed) = (finished(&scene, "old").await, finished(&scene, "reviewed").await);
    scene.sandbox.run("find", [".omx", "-exec", "touch", "-t", "202001010000", "{}", "+"]);
    scene.sandbox.write(reviewed.join("targets/a/result.md"), "Unread findings");
    let pruned = prune(&scene, None, WEEK).await;
    assert_eq!((pruned.removed, pruned.kept[0].reason.as_str()), (vec![old], "it is too recent"));
    // Its receiver has ended, so giving it up ends nothing.
    scene.handover.abort(&reviewed).await.unwrap();
}

#[tokio::test]
async fn a_run_that_was_set_aside_stays_while_its_receiver_runs() {
    let (scene, mut request) = (Scene::new(), named("x"));
    let (run, first) = scene.launched(&request).await;
    scene.ready(&run, "a").await.unwrap();
    scene.sandbox.write(run.join("targets/a/result.md"), "Findings");
    request.force = true;
    scene.init(&request).await;
    let left =
        || (scene.sandbox.run("find", [".omx", "-name", "result.md"]).lines().count(), scene.memory.tabs().len());
    assert_eq!(prune(&scene, None, Duration::ZERO).await.kept[0].reason, "a receiver is still running");
    assert_eq!(left(), (1, 1));

    scene.exit(&first, "a", 0).await;
    prune(&scene, None, Duration::ZERO).await;
    assert_eq!((left(), run.exists()), ((0, 0), true));
}

#[tokio::test]
async fn only_what_is_provably_ours_is_set_aside_or_removed() {
    let scene = Scene::new();
    let replace = async |id: &str| {
        let mut request = named(id);
        (request.out_root, request.force) = (Some("out".into()), true);
        scene.handover.init(&request, false).await
    };
    let write = |file: &str, text| scene.sandbox.write(format!("project/out/{file}"), text);
    let theirs = [
        "a/target/app",
        "b/targets/x/notes.md",
        "c/handoff.json",
        "d/handoff.md",
        "e/x.tmp.1",
        "f/target-prompts/mine.txt",
    ];
    for file in theirs {
        write(file, "mine");
        assert_has(replace(&file[..1]).await.unwrap_err(), "not a run directory");
    }
    let hidden = [".replaced-build-1/target/app", ".staging-site/index.html"];
    hidden.iter().for_each(|file| drop(write(file, "mine")));
    // What a killed writer left is ours.
    write("g/.handoff.json.tmp.1", "{");
    std::fs::create_dir_all(scene.sandbox.path("project/out/g/targets/omx")).unwrap();
    replace("g").await.unwrap();

    assert_eq!(prune(&scene, Some("out"), Duration::ZERO).await.removed.len(), 1);
    for file in theirs.iter().chain(&hidden) {
        assert_eq!(scene.sandbox.read(format!("project/out/{file}")), "mine", "{file}");
    }
}
