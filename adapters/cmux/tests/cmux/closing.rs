//! Closing a tab that is alone, pinned, moved or no longer the handle's.

use handover_display_cmux_rig::VERSIONS;
use handover_display_core::process::ProcessId;
use handover_display_core::{Closed, ErrorKind, Health, Input, ReadOptions};
use handover_display_testkit::wait_until;
use serde_json::json;

use crate::World;

#[tokio::test]
async fn the_last_tab_of_a_workspace_closes_with_its_workspace_and_its_program() {
    for version in VERSIONS {
        let Some(world) = World::new(version) else { return };
        let (alone, backend) = (world.app.open_shell(None), world.backend().await);
        let surface = backend.resolve(&alone.id.to_lowercase()).await.unwrap();
        assert_eq!(backend.close(&surface).await, Ok(Closed::Closed), "{version}");
        assert_eq!(backend.close(&surface).await, Ok(Closed::AlreadyGone));
        wait_until("its shell to end", || ProcessId::of(alone.pid).is_none());
        world.assert_home_untouched();
    }
}

#[tokio::test]
async fn a_tab_that_joins_the_workspace_meanwhile_is_not_closed_with_it() {
    let Some(world) = World::new("0.65.0") else { return };
    let (backend, joins) = world.with_tab().await;
    let alone = world.app.open_shell(None);
    world.fault("surface.list", json!({ "before": ["move", { "surface_id": joins.id(), "to": alone.workspace }] }));
    assert_eq!(backend.close(&backend.resolve(&alone.id).await.unwrap()).await, Ok(Closed::Closed));
    assert!(world.app.tab(&alone.id).is_none());
    assert_eq!(backend.health(&joins).await, Ok(Health::Running));
}

#[tokio::test]
async fn an_ok_for_a_windows_last_tab_is_checked() {
    for (version, expected) in [("0.64.15", Err(ErrorKind::Refused)), ("0.64.22", Ok(Closed::Closed))] {
        let Some(world) = World::new(version) else { return };
        let backend = world.backend().await;
        let closed = backend.close(&backend.resolve(&world.home.id).await.unwrap()).await;
        assert_eq!(closed.map_err(|error| error.kind()), expected);
        assert_eq!(world.app.tabs().is_empty(), expected.is_ok());
    }
}

#[tokio::test]
async fn a_pinned_workspace_is_refused_with_the_remedy() {
    let Some(world) = World::new("0.64.22") else { return };
    let (alone, backend) = (world.app.open_shell(None), world.backend().await);
    world.app.control("pin", json!({ "workspace_id": alone.workspace }));
    let error = backend.close(&backend.resolve(&alone.id).await.unwrap()).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert!(error.hint().unwrap().contains("unpin"), "{error}");
}

#[tokio::test]
async fn a_tab_in_the_dock_is_not_taken_for_gone() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.app.control("dock", json!({ "surface_id": surface.id() }));
    assert_eq!(backend.health(&surface).await, Ok(Health::Running));
    assert_eq!(backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(backend.close(&surface).await, Ok(Closed::Closed));
}

#[tokio::test]
async fn a_restored_tab_with_the_same_uuid_is_another_terminal() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.app.control("restart", json!({}));
    assert_eq!(backend.health(&surface).await, Ok(Health::Gone));
    assert_eq!(backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(backend.read_screen(&surface, &ReadOptions::default()).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(backend.focus(&surface).await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(backend.close(&surface).await, Ok(Closed::AlreadyGone));
    assert_eq!(world.received(&surface), "");
    assert_eq!(backend.health(&backend.resolve(surface.id()).await.unwrap()).await, Ok(Health::Running));
}
