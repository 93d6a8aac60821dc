//! The fallback records, and never claims a tab.

#![allow(clippy::unwrap_used)]

use handover_display_artifact::ArtifactFactory;
use handover_display_conformance::{Outcome, check};
use handover_display_core::{Context, Delivery, ErrorKind, Health, Input, Registry, TabSpec};
use handover_display_testkit::Sandbox;

#[tokio::test]
async fn passes_the_cases_that_need_no_tab() {
    let sandbox = Sandbox::new();
    let report = check(ArtifactFactory, &Context::new(sandbox.vars(), sandbox.project())).await;
    let passed: Vec<_> =
        report.cases.iter().filter(|case| case.outcome == Outcome::Passed).map(|case| case.id).collect();
    assert!(report.passed(), "{report}");
    assert_eq!(passed, ["handle", "unclaimed", "no-tab-claimed"]);
}

#[tokio::test]
async fn records_without_running_even_with_no_state_directory() {
    let mut sandbox = Sandbox::new();
    sandbox.init_repository();
    sandbox.set("XDG_STATE_HOME", sandbox.write("not-a-directory", ""));
    let context = Context::new(sandbox.vars(), sandbox.project());
    let host = Registry::new().with(ArtifactFactory).unwrap().select(&context).await.unwrap();

    let tab = host.open(TabSpec::command(["touch", "ran"]).env("TOKEN", "hunter2")).await.unwrap();
    assert_eq!(tab.send(&Input::line("hello").unwrap()).await.unwrap(), Delivery::Recorded);
    assert_eq!(tab.health().await.unwrap(), Health::NotDisplayed);

    let record = sandbox.read(format!("project/.omx/surfaces/{}.jsonl", tab.surface().id()));
    assert!(record.contains(r#""command":["touch","ran"]"#) && !record.contains("hunter2"), "{record}");
    assert!(record.ends_with("{\"event\":\"send\",\"input\":{\"text\":\"hello\",\"submit\":true}}\n"), "{record}");
    assert_eq!(sandbox.git(&["status", "--short"]), "");

    tab.close().await.unwrap();
    assert_eq!(tab.send(&Input::line("late").unwrap()).await.unwrap_err().kind(), ErrorKind::Gone);
}
