//! `changed`, and the login that it needs.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use handover_display_core::{BackendFactory, DisplayBackend, ErrorKind, Health, Surface};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{Fault, PASSWORD, Server};
use handover_display_testkit::PATIENCE;
use serde_json::json;
use tokio::time::timeout;

use crate::world::{World, fails, reach, until};

const MOMENT: Duration = Duration::from_millis(300);

async fn logging_in_with(world: &World, password: &str) -> Arc<dyn DisplayBackend> {
    PurplemuxFactory.connect(&world.context.clone().with_var("PMUX_PASSWORD", password), None).await.unwrap()
}

async fn next_change(backend: &dyn DisplayBackend, surface: &Surface) {
    timeout(PATIENCE, backend.changed(surface)).await.unwrap().unwrap();
}

/// Returns once the sockets are open, and whatever was pending has been taken.
async fn listen(backend: &dyn DisplayBackend, surface: &Surface) {
    next_change(backend, surface).await;
    while let Ok(changed) = timeout(MOMENT, backend.changed(surface)).await {
        changed.unwrap();
    }
}

#[tokio::test]
async fn a_close_is_reported_even_between_two_calls() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let backend = logging_in_with(&world, PASSWORD).await;
    listen(&*backend, tab.surface()).await;
    world.server.close(&world.server.tab_named("tab"));
    next_change(&*backend, tab.surface()).await;
    assert_eq!(backend.health(tab.surface()).await.unwrap(), Health::Gone);
    let counts = ["/api/auth/login", "GET /api/status", "GET /api/sync", "/api/terminal"].map(|p| world.relay.count(p));
    assert_eq!(counts, [1, 1, 1, 0]);
}

#[tokio::test]
async fn a_change_of_state_is_reported_and_another_workspace_is_not() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    world.server.call("POST", "/api/status/hook", json!({ "event": "poll" }));
    let backend = logging_in_with(&world, PASSWORD).await;
    listen(&*backend, tab.surface()).await;
    let stays_quiet = async |name: &str| {
        world.server.close(&world.server.add_workspace(name, world.sandbox.path(name)));
        timeout(MOMENT, backend.changed(tab.surface())).await.is_err()
    };
    // The real server also reports our own tab at times of its choosing, so one quiet try is enough.
    assert!(stays_quiet("a").await || stays_quiet("b").await || stays_quiet("c").await || stays_quiet("d").await);
    let session = world.server.tab_named("tab").session;
    world.server.call("POST", "/api/status/hook", json!({ "event": "prompt-submit", "session": session }));
    next_change(&*backend, tab.surface()).await;
}

#[tokio::test]
async fn a_short_wait_does_not_log_in_and_a_long_one_of_many_polls_does_once() {
    let Some(world) = World::new() else { return };
    let opened = world.recorder("tab").await;
    let tab = reach(&world.context.clone().with_var("PMUX_PASSWORD", PASSWORD), &opened).await;
    assert_eq!(tab.wait(MOMENT).await.unwrap(), Health::Running);
    assert_eq!(world.relay.count("/login"), 0);
    let close_once_listening = async {
        until("the sockets", || world.relay.count("GET /api/sync") == 1).await;
        world.server.close(&world.server.tab_named("tab"));
    };
    assert!(tokio::join!(tab.wait(PATIENCE), close_once_listening).0.unwrap().has_ended());
    assert_eq!(world.relay.count("/login"), 1);
}

#[tokio::test]
async fn a_wrong_password_is_tried_once_by_everyone_and_the_right_one_still_works() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let attempt = async |_| logging_in_with(&world, "wrong password").await.changed(tab.surface()).await;
    for refused in join_all((0..20).map(attempt)).await {
        fails(refused, ErrorKind::Denied, "PMUX_PASSWORD");
    }
    assert_eq!(world.relay.count("/login"), 1);
    next_change(&*logging_in_with(&world, PASSWORD).await, tab.surface()).await;
}

#[tokio::test]
async fn a_login_that_was_cut_off_counts_as_failed() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    world.relay.inject("/login", Fault::CutAfter);
    let backend = logging_in_with(&world, "wrong password").await;
    fails(backend.changed(tab.surface()).await, ErrorKind::Unavailable, "broke");
    fails(backend.changed(tab.surface()).await, ErrorKind::Denied, "failed before");
    assert_eq!(world.relay.count("/login"), 1);
}

#[tokio::test]
async fn the_poll_finds_a_closed_tab_when_the_sockets_never_open() {
    let Some(world) = World::new() else { return };
    let opened = world.recorder("tab").await;
    world.relay.inject("GET /api/sync", Fault::Hang);
    let tab = reach(&world.context.clone().with_var("PMUX_PASSWORD", PASSWORD), &opened).await;
    let close_once_stuck = async {
        until("the attempt", || world.relay.count("GET /api/sync") == 1).await;
        world.server.close(&world.server.tab_named("tab"));
    };
    assert!(tokio::join!(tab.wait(PATIENCE), close_once_stuck).0.unwrap().has_ended());
}

#[tokio::test]
async fn events_are_heard_again_after_a_restart() {
    let Some(mut world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let backend = logging_in_with(&world, PASSWORD).await;
    listen(&*backend, tab.surface()).await;
    world.server.crash();
    fails(backend.changed(tab.surface()).await, ErrorKind::Unavailable, "");
    world.server = Server::start(&world.sandbox).unwrap();
    listen(&*backend, tab.surface()).await;
    world.server.close(&world.server.tab_named("tab"));
    next_change(&*backend, tab.surface()).await;
}
