//! zellij sometimes does what it was asked, and sends the reply to nobody or to another caller.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use handover_display_core::{Closed, ErrorKind, Health, Input, ReadOptions, Split};
use handover_display_testkit::{Sandbox, wait_for_screen, wait_until};
use handover_display_zellij_rig::{Viewing, Zellij};

use crate::relay::{Call, LIST_PANES, LOST, NEW_PANE, NEW_TAB, Relay, output};
use crate::{connect, context, pane_of, recorder, starts};

#[tokio::test]
async fn a_lost_reply_is_asked_for_again_and_nothing_is_done_twice() {
    for viewing in [Viewing::Attached, Viewing::Detached] {
        let sandbox = Sandbox::new();
        let Some(host) = Zellij::start(&sandbox, viewing) else { return };
        // The reply to every action that opens a pane is lost, and to every other call of each other action.
        let mut just_lost = BTreeSet::new();
        let relay = Relay::start(&sandbox, &host, move |call| {
            let replies = call.pass_on();
            let is_lost = [NEW_PANE, NEW_TAB].contains(&call.action) || !just_lost.remove(&call.action);
            just_lost.extend(is_lost.then_some(call.action));
            if is_lost { LOST.to_vec() } else { replies }
        });
        let backend = connect(&relay.context).await;
        let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
        let split = backend.create_split(&tab, Split::Down, &recorder(&sandbox)).await.unwrap().surface;
        wait_until("both to start", || starts(&sandbox) == 2);
        assert_eq!((host.panes().len(), backend.health(&tab).await), (3, Ok(Health::Running)));

        backend.send(&split, &Input::line("once").unwrap()).await.unwrap();
        wait_for_screen("the text", || host.screen(pane_of(&split)), |screen| screen == "once");
        assert_eq!(backend.read_screen(&split, &ReadOptions::default()).await.unwrap().text, "once");
        assert_eq!(backend.close(&split).await, Ok(Closed::Closed));
        assert_eq!((sandbox.read("project/input").as_str(), starts(&sandbox), host.panes().len()), ("once\n", 2, 2));
    }
}

#[tokio::test]
async fn silence_is_never_gone() {
    static IS_SILENT: AtomicBool = AtomicBool::new(false);
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let reply = |call: Call| if IS_SILENT.load(Ordering::SeqCst) { LOST.to_vec() } else { call.pass_on() };
    let relay = Relay::start(&sandbox, &host, reply);
    let shell = connect(&relay.context).await.resolve("terminal_0").await.unwrap();
    IS_SILENT.store(true, Ordering::SeqCst);
    let backend = connect(&relay.context.clone().with_call_timeout(Duration::from_millis(200))).await;
    let errors = [
        backend.health(&shell).await.unwrap_err(),
        backend.has_focus(&shell).await.unwrap_err(),
        backend.read_screen(&shell, &ReadOptions::default()).await.unwrap_err(),
        backend.send(&shell, &Input::line("exit").unwrap()).await.unwrap_err(),
        backend.close(&shell).await.unwrap_err(),
        backend.resolve("terminal_0").await.unwrap_err(),
        backend.create_surface(&recorder(&sandbox)).await.unwrap_err(),
    ];
    for error in errors {
        assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Timeout, false), "{error}");
    }
    assert_eq!(relay.count(NEW_PANE), 0);
}

#[tokio::test]
async fn another_callers_reply_is_not_taken_for_the_answer() {
    static IS_MISDIRECTED: AtomicBool = AtomicBool::new(false);
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let (list_without_it, mut earlier, mut turn) = (serde_json::to_string(&host.panes()).unwrap(), None, 0);
    let relay = Relay::start(&sandbox, &host, move |call| {
        turn += u32::from(IS_MISDIRECTED.load(Ordering::SeqCst));
        if call.action == LIST_PANES {
            earlier.get_or_insert_with(|| call.answered_with(&list_without_it));
        }
        match turn {
            // All that another caller like us is sent, then the reply to a command, and then that before our own.
            1 => earlier.clone().unwrap(),
            2 => output(&list_without_it),
            3 => [output(&list_without_it), call.pass_on()].concat(),
            _ => call.pass_on(),
        }
    });
    let backend = connect(&relay.context).await;
    let tab = backend.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    let before = relay.count(LIST_PANES);
    IS_MISDIRECTED.store(true, Ordering::SeqCst);
    assert_eq!(backend.health(&tab).await, Ok(Health::Running));
    assert!(relay.count(LIST_PANES) >= before + 4);
}

#[tokio::test]
async fn another_callers_new_pane_does_not_end_the_wait_for_ours() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    // The pane is made only after a list that lacks it.
    let mut held_back = None;
    let relay = Relay::start(&sandbox, &host, move |call| match call.action {
        NEW_PANE => held_back.insert(call).answered_with("terminal_0"),
        _ => (call.pass_on(), held_back.take().as_ref().map(Call::pass_on)).0,
    });
    let tab = connect(&relay.context).await.create_surface(&recorder(&sandbox)).await.unwrap().surface;
    wait_until("it to start", || starts(&sandbox) == 1);
    assert_eq!((pane_of(&tab), host.panes().len()), (1, 2));
}

#[tokio::test]
async fn a_pane_that_never_comes_is_a_timeout_and_not_a_lack_of_room() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let drop_it = |call: Call| if call.action == NEW_PANE { LOST.to_vec() } else { call.pass_on() };
    let relay = Relay::start(&sandbox, &host, drop_it);
    let backend = connect(&relay.context.clone().with_call_timeout(Duration::from_secs(1))).await;
    let error = backend.create_surface(&recorder(&sandbox)).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Timeout && relay.count(NEW_PANE) <= 1, "{error}");
}

#[tokio::test]
async fn calls_at_the_same_moment_are_each_carried_out_once() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Attached) else { return };
    let backend = connect(&context(&sandbox)).await;
    let mut calls = tokio::task::JoinSet::new();
    for _ in 0..6 {
        let (backend, spec) = (backend.clone(), recorder(&sandbox));
        calls.spawn(async move { pane_of(&backend.create_surface(&spec).await.unwrap().surface) });
    }
    assert_eq!(BTreeSet::from_iter(calls.join_all().await), (1..=6).collect());
    wait_until("all to start", || starts(&sandbox) == 6);
    assert_eq!(host.panes().len(), 7);
}
