//! Each fault reaches the caller as the error, or the silence, that a real host would give.

use std::time::Duration;

use handover_display_conformance::memory::{Call, Fault};
use handover_display_core::{Closed, Error, ErrorKind, Health, Input, ReadOptions, TabRecord};

use crate::{World, ask, until, worker};

#[tokio::test]
async fn a_failure_strikes_its_own_call_once_and_keeps_its_kind() {
    let world = World::new().await;
    let tab = world.open().await;
    let every_call = async || {
        [
            ("create", world.host.open(worker()).await.err()),
            ("send", tab.send_line("x").await.err()),
            ("read", tab.read(&ReadOptions::default()).await.err()),
            ("health", tab.health().await.err()),
            ("resolve", world.host.resolve(tab.surface().id()).await.err()),
            ("focus", tab.focus().await.err()),
            ("close", tab.close().await.err()),
        ]
    };
    for call in [Call::Create, Call::Send, Call::Read, Call::Health, Call::Resolve, Call::Focus, Call::Close] {
        world.memory.inject(call, Fault::Fail(Error::new(ErrorKind::Denied, format!("{call:?}").to_lowercase())));
    }
    assert_eq!(world.memory.pending_faults(), 7);
    for (name, error) in every_call().await {
        let error = error.unwrap();
        assert_eq!((error.kind(), error.message(), error.operation()), (ErrorKind::Denied, name, Some(name)));
    }
    assert_eq!((world.memory.pending_faults(), world.memory.inputs(tab.surface())), (0, vec![]));
    assert_eq!(every_call().await.map(|(_, error)| error), [const { None }; 7]);
}

#[tokio::test]
async fn a_hang_and_a_lost_reply_look_alike_and_neither_is_resent() {
    let world = World::with(|context| context.with_call_timeout(Duration::from_millis(300))).await;
    let tab = world.open().await;
    world.memory.inject(Call::Send, Fault::Hang);
    world.memory.inject(Call::Send, Fault::LoseReply);
    let (hung, lost) = (tab.send_line("hung").await.unwrap_err(), tab.send_line("lost").await.unwrap_err());
    assert_eq!(hung, lost);
    assert_eq!((lost.kind(), lost.may_have_arrived(), lost.is_retry_safe()), (ErrorKind::Timeout, true, false));
    let screen = ask(&tab, "after").await;
    assert_eq!((screen.matches("got hung").count(), screen.matches("got lost").count()), (0, 1));
}

#[tokio::test]
async fn a_backend_that_ignores_its_deadline_is_cut_off() {
    let world = World::with(|context| context.with_call_timeout(Duration::from_millis(50))).await;
    let tab = world.open().await;
    world.memory.inject(Call::Send, Fault::Delay(Duration::from_secs(3600)));
    let error = tab.send_line("slow").await.unwrap_err();
    assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Timeout, true));
    assert_eq!(world.memory.inputs(tab.surface()), [Input::line("slow").unwrap()]);
}

#[tokio::test]
async fn accepted_is_not_delivered() {
    let world = World::new().await;
    let tab = world.open().await;
    world.memory.inject(Call::Send, Fault::Pretend);
    tab.send_line("dropped").await.unwrap();
    assert!(!ask(&tab, "after").await.contains("dropped"));
}

#[tokio::test]
async fn a_tab_that_never_runs_its_command_fails_the_open_and_is_closed() {
    let world = World::new().await;
    world.memory.inject(Call::Create, Fault::Pretend);
    let error = world.host.open(worker().timeout(Duration::from_millis(200))).await.unwrap_err();
    assert_eq!((error.kind(), error.is_retry_safe()), (ErrorKind::Timeout, true));
    assert_eq!((world.memory.tabs(), TabRecord::all(&world.context).unwrap()), (vec![], vec![]));
}

#[tokio::test]
async fn a_tab_whose_handle_was_lost_closes_itself_without_running_its_program() {
    let world = World::new().await;
    world.memory.inject(Call::Create, Fault::LoseReply);
    assert_eq!(world.host.open(worker()).await.unwrap_err().kind(), ErrorKind::Timeout);
    until("the tab to close itself", || world.memory.tabs().is_empty()).await;
    assert_eq!(world.sandbox.read("project/starts"), "");
}

#[tokio::test]
async fn an_outage_is_an_error_and_never_gone() {
    let world = World::new().await;
    let tab = world.host.open(worker().name("w")).await.unwrap();
    world.memory.set_reachable(false);
    let errors = [tab.health().await.err(), tab.close().await.err(), world.host.open(worker().name("w")).await.err()];
    assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::Unavailable; 3]);
    world.memory.set_reachable(true);
    ask(&tab, "back").await;
    assert_eq!(world.memory.tabs().len(), 1);
}

#[tokio::test]
async fn after_a_restart_an_old_handle_does_not_reach_the_tab_with_its_id() {
    let world = World::new().await;
    let old = world.open().await;
    world.memory.restart();
    let new = world.open().await;
    assert_eq!(old.surface().id(), new.surface().id());
    assert_eq!(old.health().await.unwrap(), Health::Gone);
    assert_eq!(old.send_line("stale").await.unwrap_err().kind(), ErrorKind::Gone);
    assert_eq!(old.close().await.unwrap(), Closed::AlreadyGone);
    assert!(!ask(&new, "fresh").await.contains("stale"));
}
