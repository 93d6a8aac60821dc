//! The whole suite on each release, from inside a tab and from outside.

use handover_display_cmux::CmuxFactory;
use handover_display_conformance::{Outcome, Suite};
use handover_display_testkit::PATIENCE;

use crate::{World, outside};

async fn passes(version: &str, is_inside: bool) {
    let Some(world) = World::new(version) else { return };
    let mut context = if is_inside { world.context.clone() } else { outside(&world.sandbox) };
    if version == "0.65.0" {
        world.app.control("set", serde_json::json!({ "access_mode": "cmuxOnly" }));
        context = context.with_var("CMUX_SOCKET_CAPABILITY", world.app.token());
    }
    let report = Suite::new().patience(PATIENCE).run(CmuxFactory, &context).await;
    assert!(report.passed(), "{report}");
    let skipped: Vec<_> = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|c| c.id).collect();
    let lacks = if version == "0.64.15" { &["terminal", "styles"][..] } else { &["styles"] };
    assert_eq!(skipped, [&["changed", "sessions", "no-tab-claimed"], lacks, &["log"]].concat());

    let left: Vec<_> = world.app.tabs().into_iter().map(|tab| (tab.id, tab.received)).collect();
    assert_eq!(left, [(world.home.id.clone(), String::new())]);
    let typed = world.app.calls().into_iter().filter(|call| call.method == "surface.send_text");
    let longest = typed.map(|call| call.params["text"].as_str().unwrap().len()).max();
    assert_eq!(longest, Some(1), "that method submits every line, so it is for control keys alone");
}

#[tokio::test]
async fn the_oldest_release_passes() {
    passes("0.64.15", true).await;
}

#[tokio::test]
async fn release_0_64_22_passes_with_a_workspace_for_each_tab() {
    passes("0.64.22", false).await;
}

#[tokio::test]
async fn release_0_65_passes() {
    passes("0.65.0", true).await;
}
