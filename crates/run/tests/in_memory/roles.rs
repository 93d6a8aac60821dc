//! Several agents on one task.

use handover_run::{Prompt, Request, WaitOptions};

use super::*;

fn assigned(assignments: &[&str]) -> Request {
    let mut request = request(&[]);
    request.assignments = assignments.iter().map(|assignment| assignment.parse().unwrap()).collect();
    request
}

#[tokio::test]
async fn each_prompt_holds_its_own_role_and_results_come_back_as_files() {
    let scene = Scene::new();
    let (run, report) = scene.launched(&assigned(&["a=executor:src/a: only", "b=Reviewer"])).await;
    assert_eq!(report.risks, [""; 0]);
    let [maker, critic] = ["a", "b"].map(|name| scene.sandbox.read(run.join(format!("target-prompts/{name}.txt"))));
    assert_has(&maker, "role is executor");
    assert_has(&maker, "scope: src/a: only");
    assert_has(&critic, "Change no project file");
    assert!(!maker.contains("reviewer") && !critic.contains("executor") && !critic.contains("src/a"));

    let (path, options) = (Prompt::read(&critic).unwrap().result.unwrap(), WaitOptions::default());
    let (result, _) = tokio::join!(biased; scene.handover.wait_for_result(&run, "b", &options), async {
        scene.sandbox.write(&path, "Found it\n")
    });
    assert_eq!(result, Ok(Ok((path, "Found it\n".to_owned()))));
}

#[tokio::test]
async fn the_wait_for_a_result_ends_when_its_writer_has() {
    let scene = Scene::new();
    let (run, report) = scene.launched(&assigned(&["a=researcher"])).await;
    scene.ready(&run, "a").await.unwrap();
    scene.exit(&report, "a", 4).await;
    let setback = scene.handover.wait_for_result(&run, "a", &WaitOptions::default()).await.unwrap().unwrap_err();
    assert!(!setback.is_blocked);
    assert_has(setback.error, "status 4");
}

#[tokio::test]
async fn one_targets_failure_hides_no_other() {
    let scene = Scene::new();
    let (run, first) = scene.launched(&request(&["a", "b", "c"])).await;
    scene.ready(&run, "a").await.unwrap();
    scene.exit(&first, "b", 3).await;
    let report = scene.handover.status(&run).await.unwrap();
    assert_eq!(
        ["a", "b", "c"].map(|name| state(&report, name)),
        [TargetState::Ready, TargetState::Exited, TargetState::Running]
    );
    assert_eq!((report.outcome, report.validation.targets["b"].exit_code), (Outcome::Incomplete, Some(3)));
}
