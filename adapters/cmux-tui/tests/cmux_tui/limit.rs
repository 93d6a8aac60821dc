//! The most terminals that a server can hold.

use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_core::{ErrorKind, Split};
use handover_display_testkit::Sandbox;

use crate::{cat, connect, context};

#[tokio::test]
async fn a_durable_server_is_not_asked_for_a_65th_terminal() {
    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, Storage::Durable) else { return };
    let (backend, spec) = (connect(&context(&sandbox)).await, cat(&sandbox));
    let first = backend.create_surface(&spec).await.unwrap().surface;
    for _ in 1..63 {
        backend.create_surface(&spec).await.unwrap();
    }
    let split = backend.create_split(&first, Split::Right, &spec).await.unwrap_err();
    assert!(split.message().contains("limit is 64"), "a split has a shell and the command for a moment: {split}");
    let (one, other) = tokio::join!(backend.create_surface(&spec), backend.create_surface(&spec));
    assert_ne!(one.is_ok(), other.is_ok(), "{one:?} {other:?}");
    let refusal = one.and(other).unwrap_err();
    assert!(refusal.kind() == ErrorKind::Refused && refusal.message().contains("limit is 64"), "{refusal}");
    assert_eq!(host.list("terminal").len(), 64);

    backend.close(&first).await.unwrap();
    backend.create_surface(&spec).await.unwrap();
}

#[tokio::test]
async fn an_ephemeral_server_has_no_such_limit() {
    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, Storage::Ephemeral) else { return };
    let backend = connect(&context(&sandbox)).await;
    for _ in 0..65 {
        backend.create_surface(&cat(&sandbox)).await.unwrap();
    }
    assert_eq!(host.list("terminal").len(), 65);
}
