//! The suite, and the stand-in against the recording.

use handover_display_conformance::{Outcome, Suite};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{PASSWORD, Server, stand_in_file};
use handover_display_testkit::{PATIENCE, Sandbox, installed_tool, system_tool};

use crate::world::{World, context_of};

#[tokio::test]
async fn every_case_passes_that_is_claimed() {
    let sandbox = Sandbox::new();
    let Some(server) = Server::start(&sandbox) else { return };
    let context = context_of(&sandbox).with_var("PMUX_PASSWORD", PASSWORD);
    let report = Suite::new().patience(PATIENCE).run(PurplemuxFactory, &context).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    assert_eq!(
        skipped.collect::<Vec<_>>(),
        ["scrollback", "focus", "sessions", "no-tab-claimed", "has-focus", "styles", "split", "notify", "log"]
    );
    assert_eq!(server.tabs().len(), 1, "only the workspace's own shell is left");
}

#[tokio::test]
async fn without_the_web_routes_what_is_still_claimed_passes() {
    let Some(world) = World::new() else { return };
    world.server.add_workspace("project", world.sandbox.project());
    world.relay.hide_web_routes();
    let cases = ["create", "handle", "read", "unreachable", "close", "verified-open", "resolve", "unclaimed"];
    let report = Suite::new().only(cases).patience(PATIENCE).run(PurplemuxFactory, &world.context).await;
    assert_eq!(report.count(Outcome::Passed), cases.len(), "{report}");
}

#[test]
fn the_server_answers_as_purplemux_was_recorded_to() {
    let (Some(python), Some(_), Some(_)) = (installed_tool("python3"), system_tool("zsh"), system_tool("dash")) else {
        return;
    };
    if !cfg!(target_os = "linux") {
        return handover_display_testkit::skip("the recorded screens are those of Linux shells");
    }
    let sandbox = Sandbox::new();
    let Some(_server) = Server::start_with(&sandbox, &[]) else { return };
    let recorded = handover_display_testkit::repository().join("fixtures/purplemux/exchanges.jsonl");
    assert_eq!(sandbox.run(python, [stand_in_file("replay.py"), recorded]), "148 of 148 exchanges match");
}
