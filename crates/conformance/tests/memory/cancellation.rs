//! Dropping a call's future, at the worst moments that a host can offer.

use std::time::Duration;

use handover_display_conformance::memory::{Call, Fault};
use handover_display_core::{Closed, Health, Input, TabRecord};
use handover_display_testkit::PATIENCE;

use crate::{World, ask, until, worker};

/// Drops `work` after the host has done `call`, and before it has answered.
async fn cancel_in<T>(world: &World, call: Call, work: impl Future<Output = T>) {
    world.memory.inject(call, Fault::Delay(Duration::from_secs(3600)));
    tokio::select! {
        _ = work => panic!("it was not cancelled"),
        () = until("the call to reach the host", || world.memory.pending_faults() == 0) => {}
    }
}

#[tokio::test]
async fn a_cancelled_open_leaves_no_tab_and_frees_its_name() {
    let world = World::new().await;
    cancel_in(&world, Call::Create, world.host.open(worker().name("w"))).await;
    until("the tab to close itself", || world.memory.tabs().is_empty()).await;
    assert_eq!(TabRecord::all(&world.context).unwrap(), []);

    ask(&world.host.open(worker().name("w")).await.unwrap(), "second").await;
    assert_eq!(world.sandbox.read("project/starts").lines().count(), 1);
}

#[tokio::test]
async fn cancelled_sends_and_waits_leave_the_tab_usable() {
    let world = World::new().await;
    let tab = world.open().await;
    cancel_in(&world, Call::Send, tab.send_line("once")).await;
    cancel_in(&world, Call::Read, tab.expect(PATIENCE, |_| false)).await;
    cancel_in(&world, Call::Health, tab.wait(PATIENCE)).await;
    ask(&tab, "after").await;
    assert_eq!(tab.health().await.unwrap(), Health::Running);
    assert_eq!(world.memory.inputs(tab.surface()), ["once", "after"].map(|line| Input::line(line).unwrap()));
}

#[tokio::test]
async fn a_cancelled_close_is_finished_by_the_next() {
    let world = World::new().await;
    let tab = world.open().await;
    cancel_in(&world, Call::Close, tab.close()).await;
    assert_eq!(tab.close().await.unwrap(), Closed::AlreadyGone);
    assert_eq!(TabRecord::all(&world.context).unwrap(), []);
}

#[tokio::test]
async fn a_cancelled_task_closes_the_tab_that_it_guards() {
    let world = World::new().await;
    let (kept, guard) = (world.open().await, world.open().await.close_on_drop());
    tokio::spawn(async move { guard.wait(PATIENCE).await }).abort();
    until("the guarded tab to close", || world.memory.tabs() == [kept.surface().clone()]).await;
}
