//! Failures are reported as they are, and `launch` carries on from them.

use super::scene::surface;
use super::*;

#[tokio::test]
async fn a_vanished_tab_is_reported_and_its_ack_does_not_speak_for_its_successor() {
    let (scene, mut request, options) = (Scene::new(), request(&["a"]), options());
    request.handshake = Handshake::Verified;
    let run = scene.init(&request).await;
    let (report, ()) = tokio::join!(scene.handover.launch(&run, &options), async {
        scene.assert_starts("a", 1).await;
        scene.ack(&run, "a").await.unwrap();
        assert!(scene.memory.close_tab(&scene.memory.tabs()[0]));
    });
    assert_eq!(state(&report.unwrap(), "a"), TargetState::Gone);
    let again = scene.handover.launch(&run, &no_wait()).await.unwrap();
    assert_eq!((state(&again, "a"), again.validation.targets["a"].markers.ack), (TargetState::Running, false));
}

#[tokio::test]
async fn the_same_start_continues_an_unfinished_run_and_no_other() {
    let (scene, same) = (Scene::new(), request(&["a"]));
    let (mut different, mut forced) = (same.clone(), same.clone());
    different.brief.task.push_str(" again");
    forced.always_new = true;
    let first = scene.launched(&same).await.0;
    assert_eq!(scene.launched(&same).await.0, first);
    assert_ne!(scene.launched(&different).await.0, first);
    let forced = scene.launched(&forced).await.0;
    assert_ne!(forced, first);
    // Nobody has waited for these answers, so their runs are still unfinished.
    for run in [&first, &forced] {
        scene.ready(run, "a").await.unwrap();
    }
    let report = scene.handover.start(&same, &options()).await.unwrap();
    assert_eq!((report.outcome, &report.validation.run_dir), (Outcome::Complete, &forced));
    assert_ne!(scene.launched(&same).await.0, forced);
    scene.assert_starts("a", 4).await;
}

#[tokio::test]
async fn a_receiver_that_answered_and_ended_is_not_started_again() {
    let scene = Scene::new();
    let (run, report) = scene.launched(&request(&["a"])).await;
    scene.ready(&run, "a").await.unwrap();
    scene.exit(&report, "a", 0).await;
    let again = scene.handover.launch(&run, &options()).await.unwrap();
    assert_eq!(again.risks, ["a answered, but its program exited with status 0"]);
    assert_eq!(scene.memory.tabs(), [surface(&report, "a")]);
    scene.assert_starts("a", 1).await;
}

#[tokio::test]
async fn a_receiver_whose_host_was_out_of_reach_is_adopted_and_not_replaced() {
    let scene = Scene::new();
    let (run, first) = scene.launched(&request(&["a"])).await;
    scene.memory.set_reachable(false);
    let meanwhile = scene.handover.status(&run).await.unwrap();
    assert_has(meanwhile.validation.targets["a"].reason.as_ref().unwrap(), "cannot be reached");
    assert_eq!(surface(&scene.handover.launch(&run, &no_wait()).await.unwrap(), "a"), surface(&first, "a"));
    scene.memory.set_reachable(true);
    scene.ready(&run, "a").await.unwrap();
    assert_eq!(scene.handover.launch(&run, &options()).await.unwrap().outcome, Outcome::Complete);
    assert_eq!(scene.memory.tabs(), [surface(&first, "a")]);
    scene.assert_starts("a", 1).await;
}

#[tokio::test]
async fn a_tab_whose_creation_was_never_answered_runs_no_receiver() {
    let scene = Scene::new();
    scene.memory.inject(Call::Create, Fault::LoseReply);
    let run = scene.launched(&request(&["a"])).await.0;
    let report = scene.handover.launch(&run, &no_wait()).await.unwrap();
    assert_eq!((state(&report, "a"), scene.memory.pending_faults()), (TargetState::Running, 0));
    scene.assert_starts("a", 1).await;
}

#[tokio::test]
async fn a_hosts_refusal_is_reported_for_its_target_and_launch_tries_again() {
    let scene = Scene::new();
    scene.memory.inject(Call::Create, Fault::Fail(Error::new(ErrorKind::Denied, "no room for a tab")));
    let (run, report) = scene.launched(&request(&["a"])).await;
    assert_eq!((report.outcome, state(&report, "a")), (Outcome::Incomplete, TargetState::Failed));
    assert_has(report.validation.targets["a"].reason.as_ref().unwrap(), "no room for a tab");
    assert_eq!(scene.handover.launch(&run, &no_wait()).await.unwrap().outcome, Outcome::Launched);
    scene.assert_starts("a", 1).await;
}
