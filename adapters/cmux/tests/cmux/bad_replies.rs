//! Replies that are broken, too long, late or about another tab.

use std::time::Duration;

use handover_display_core::process::ProcessId;
use handover_display_core::{ErrorKind, Health, Input, MAX_REPLY_BYTES, ReadOptions, ServerId, Surface};
use handover_display_testkit::wait_until;
use serde_json::json;

use crate::{World, connect};

#[tokio::test]
async fn what_cannot_be_read_is_a_protocol_error_with_the_apps_words_and_never_gone() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    for (stream, words) in [
        ("stdout", "<html>oops</html>"),
        ("stdout", "{}"),
        ("stdout", r#"{"terminals":[{"surface_id":"surface:2","runtime_surface_ready":true}]}"#),
        ("stderr", "Error: brand_new_code: 알 수 없음"),
        ("stderr", "Error: Invalid v2 response: password"),
        ("stderr", "Fatal error: Index out of range"),
    ] {
        world.fault("debug.terminals", json!({ stream: words, "times": 2 }));
        for error in [backend.health(&surface).await.unwrap_err(), backend.close(&surface).await.unwrap_err()] {
            assert_eq!((error.kind(), error.host_words()), (ErrorKind::Protocol, Some(words)));
        }
    }
    assert_eq!(world.app.tabs().len(), 2);
}

#[tokio::test]
async fn errors_are_known_by_their_codes_in_any_language_and_after_a_notice() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    for (stderr, kind, may_have_arrived) in [
        ("notice: an alias\nError: process_exited: 終了しました\n\nWhat to do:\n  開く", ErrorKind::Refused, false),
        ("Error: input_queue_full:\n두\n줄", ErrorKind::Refused, false),
        ("Error: unavailable: TabManager not available", ErrorKind::Unavailable, false),
        ("Error: Command timed out", ErrorKind::Timeout, true),
        ("Error: internal_error: Access denied by a password", ErrorKind::Protocol, true),
    ] {
        world.fault("terminal.paste", json!({ "stderr": stderr }));
        let error = backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err();
        assert_eq!(
            (error.kind(), error.may_have_arrived(), error.host_words()),
            (kind, may_have_arrived, Some(stderr))
        );
    }
    assert_eq!(world.received(&surface), "");
}

#[tokio::test]
async fn unknown_fields_are_ignored_and_an_unknown_state_blocks_only_if_the_app_says_so() {
    let Some(world) = World::new("0.65.0") else { return };
    world.fault("*", json!({ "merge": { "state": "musing", "delivery": "beamed", "new": [{}] }, "times": -1 }));
    let (backend, surface) = world.with_tab().await;
    backend.send(&surface, &Input::line("one").unwrap()).await.unwrap();
    world.app.report_agent(surface.id());
    world.app.control("prompt", json!({ "surface_id": surface.id(), "state": "dialog" }));
    let error = backend.send(&surface, &Input::line("two").unwrap()).await.unwrap_err();
    assert_eq!((error.kind(), error.host_words()), (ErrorKind::Refused, Some("musing")));
    assert_eq!(world.received(&surface), "one\r");
}

#[tokio::test]
async fn a_reply_past_the_size_limit_names_the_limit() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.fault("surface.read_text", json!({ "stdout": "{}", "padding": MAX_REPLY_BYTES }));
    let error = backend.read_screen(&surface, &ReadOptions::last(9)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
    assert!(error.message().contains("16 MiB"), "{error}");
}

#[tokio::test]
async fn a_reply_about_another_tab_is_never_believed() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.fault("*", json!({ "merge": { "surface_id": world.home.id }, "times": -1 }));
    let sent = backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err();
    assert!(sent.may_have_arrived());
    assert_eq!(world.app.count("surface.send_key"), 0);
    let read = backend.read_screen(&surface, &ReadOptions::default()).await.unwrap_err();
    let created = backend.create_surface(&world.spec()).await.unwrap_err();
    for error in [sent, read, created, backend.close(&surface).await.unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Protocol);
        assert!(error.message().contains(&world.home.id), "{error}");
    }
    world.assert_home_untouched();
}

#[tokio::test]
async fn ids_in_replies_are_compared_without_case() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.fault("surface.read_text", json!({ "merge": { "surface_id": surface.id().to_lowercase() } }));
    assert_eq!(backend.health(&surface).await, Ok(Health::Running));
}

#[tokio::test]
async fn only_a_uuid_is_ever_sent() {
    let Some(world) = World::new("0.64.15") else { return };
    let (backend, surface) = world.with_tab().await;
    let calls = world.app.calls().len();
    for id in ["", " ", "0", "surface:1", "surface:99", &surface.id()[..8], &surface.id().replace('-', "")] {
        let forged = Surface::new("cmux", surface.server().clone(), id, surface.proof());
        assert_eq!(backend.close(&forged).await.unwrap_err().kind(), ErrorKind::InvalidInput, "{id}");
        assert_eq!(
            backend.send(&forged, &Input::line("x").unwrap()).await.unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
        assert_eq!(backend.resolve(id).await.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    let foreign = Surface::new("cmux", ServerId::new("elsewhere"), surface.id(), surface.proof());
    assert_eq!(backend.close(&foreign).await.unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(world.app.calls().len(), calls);
}

#[tokio::test]
async fn a_restart_during_a_send_is_reported_and_the_restored_shell_gets_no_enter() {
    for (fault, kind) in [
        (json!({ "act": true, "after": ["restart", {}], "drop": true }), ErrorKind::Unavailable),
        (json!({ "after": ["restart", {}] }), ErrorKind::Gone),
    ] {
        let Some(world) = World::new("0.64.22") else { return };
        let (backend, surface) = world.with_tab().await;
        world.fault("terminal.paste", fault);
        let error = backend.send(&surface, &Input::line("rm x").unwrap()).await.unwrap_err();
        assert_eq!((error.kind(), error.may_have_arrived(), error.is_retry_safe()), (kind, true, false));
        assert_eq!(error.host_words(), (kind == ErrorKind::Unavailable).then_some("Error: Socket closed before reply"));
        assert_eq!((world.app.count("terminal.paste"), world.received(&surface).as_str()), (1, ""));
        world.assert_home_untouched();
    }
}

#[tokio::test]
async fn an_app_that_has_quit_is_unavailable_and_its_tabs_are_not_called_gone() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    drop(world.app);
    assert_eq!(backend.health(&surface).await.unwrap_err().kind(), ErrorKind::Unavailable);
    let error = backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err();
    assert_eq!((error.kind(), error.is_retry_safe()), (ErrorKind::Unavailable, true));
}

#[tokio::test]
async fn a_hung_command_costs_its_deadline_and_leaves_no_process() {
    const DEADLINE: Duration = Duration::from_secs(2);
    let Some(world) = World::new("0.64.22") else { return };
    let (_, surface) = world.with_tab().await;
    let backend = connect(&world.context.clone().with_call_timeout(DEADLINE)).await.unwrap();
    world.fault("terminal.paste", json!({ "hang": true }));
    let error = backend.send(&surface, &Input::line("x").unwrap()).await.unwrap_err();
    assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Timeout, true));
    assert!(error.message().ends_with(&format!("within {DEADLINE:?}")), "{error}");
    let hung = world.app.calls().pop().unwrap();
    assert_eq!((hung.method.as_str(), ProcessId::of(hung.pid)), ("terminal.paste", None));
}

#[tokio::test]
async fn a_dropped_call_leaves_no_process() {
    let Some(world) = World::new("0.64.22") else { return };
    let (backend, surface) = world.with_tab().await;
    world.fault("surface.focus", json!({ "hang": true }));
    let mut call = Box::pin(backend.focus(&surface));
    while world.app.count("surface.focus") == 0 {
        assert!(tokio::time::timeout(Duration::from_millis(50), &mut call).await.is_err());
    }
    let hung = ProcessId::of(world.app.calls().pop().unwrap().pid).unwrap();
    drop(call);
    wait_until("the command to end", || !hung.is_running());
}
