//! The run directory decides no launch, and only true markers count.

use std::os::unix::fs::symlink;

use handover_run::Run;
use serde_json::{Value, json};

use super::*;

fn offer(scene: &Scene, run: &Path) -> Value {
    serde_json::from_str(&scene.sandbox.read(run.join("handoff.json"))).unwrap()
}

#[tokio::test]
async fn a_target_added_to_our_offer_afterwards_is_not_launched() {
    let scene = Scene::new();
    let run = scene.init(&request(&["a"])).await;
    let mut offer = offer(&scene, &run);
    offer["targets"].as_array_mut().unwrap().push(json!({"name": "b"}));
    scene.sandbox.write(run.join("handoff.json"), offer.to_string());
    let report = scene.handover.launch(&run, &no_wait()).await.unwrap();
    assert_eq!((state(&report, "b"), scene.memory.tabs().len()), (TargetState::NotLaunched, 1));
}

#[tokio::test]
async fn forged_foreign_and_linked_markers_do_not_count() {
    let scene = Scene::new();
    let (run, other) = (scene.init(&request(&["a", "b"])).await, scene.init(&request(&["a"])).await);
    for (run, target) in [(&run, "a"), (&run, "b"), (&other, "a")] {
        scene.ready(run, target).await.unwrap();
    }
    let (sandbox, marker) = (&scene.sandbox, run.join("targets/a/ready.json"));
    let valid = sandbox.read(&marker);
    let assert_fault = async |fault: &str| {
        assert_has(&Run::load(&run).unwrap().validate().errors[0], fault);
        let closing = scene.handover.close_source(&run, Duration::ZERO, None).await.unwrap();
        assert_eq!(closing.outcome, Outcome::Incomplete);
        // Answering again repairs it.
        scene.ready(&run, "a").await.unwrap();
        assert!(Run::load(&run).unwrap().validate().complete);
    };
    for (content, fault) in [
        (valid.replace(offer(&scene, &run)["token"].as_str().unwrap(), &"x".repeat(24)), "wrong token"),
        (sandbox.read(other.join("targets/a/ready.json")), "another run"),
        (sandbox.read(run.join("targets/b/ready.json")), "another target"),
        (valid[..50].to_owned(), "malformed"),
        (valid.replace("The importer", &" ".repeat(4 << 20)), "limit of 4 MiB"),
    ] {
        sandbox.write(&marker, content);
        assert_fault(fault).await;
    }
    let elsewhere = sandbox.write("home/elsewhere.json", &valid);
    std::fs::remove_file(&marker).unwrap();
    symlink(&elsewhere, &marker).unwrap();
    assert_fault("symbolic link").await;
    assert_eq!(sandbox.read(&elsewhere), valid);
    std::fs::remove_file(&marker).unwrap();
    sandbox.run("mkfifo", [&marker]);
    assert_fault("not a regular file").await;
    match std::os::unix::fs::chown(&marker, Some(54321), None) {
        Ok(()) => assert_fault("another user").await,
        Err(_) => handover_display_testkit::skip("only root can make a marker that another user owns"),
    }

    std::fs::rename(run.join("targets/a"), sandbox.path("home/a")).unwrap();
    symlink(sandbox.path("home/a"), run.join("targets/a")).unwrap();
    assert_has(scene.ready(&run, "a").await.unwrap_err(), "symbolic link");
}

#[tokio::test]
async fn a_brief_that_could_not_be_read_back_is_refused_unwritten() {
    let (scene, mut request) = (Scene::new(), request(&["demo"]));
    request.brief.completed_steps = vec!["\"\"".to_owned(); 1_500_000];
    assert_has(scene.handover.init(&request, true).await.unwrap_err(), "limit of 16 MiB");
    assert!(scene.handover.runs(None).unwrap().is_empty());
}
