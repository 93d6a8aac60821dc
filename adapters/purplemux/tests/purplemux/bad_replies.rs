//! Replies that purplemux 0.3.2 does not give, or gives only when it is in trouble.

use std::time::Duration;

use handover_display_core::{Closed, ErrorKind, Health, MAX_REPLY_BYTES, ReadOptions};
use handover_display_purplemux_rig::Fault;
use serde_json::json;

use crate::world::{World, fails, line, reach};

#[tokio::test]
async fn each_failure_has_its_kind_and_the_servers_words_and_closes_nothing() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let reply = |status, body: &str| Fault::Reply(status, body.to_owned());
    for (fault, kind, words) in [
        (reply(500, "Internal Server Error"), ErrorKind::Protocol, "Internal Server Error"),
        (reply(500, ""), ErrorKind::Protocol, "HTTP 500"),
        (reply(502, "Bad Gateway"), ErrorKind::Unavailable, "Bad Gateway"),
        (reply(400, "Invalid JSON"), ErrorKind::InvalidInput, "Invalid JSON"),
        (reply(413, "Body exceeded 1mb limit"), ErrorKind::InvalidInput, "1mb"),
        (reply(403, "Forbidden"), ErrorKind::Denied, "Forbidden"),
        (reply(429, r#"{"error":"slow","detail":"down","x":1}"#), ErrorKind::Refused, "slow: down"),
        (reply(404, &format!("<!DOCTYPE html>{}", "x".repeat(6000))), ErrorKind::Protocol, "xxx…"),
        (reply(200, "{\"content\":"), ErrorKind::Protocol, "{\"content\":"),
        (reply(200, r#"{"text":"an answer, not a screen"}"#), ErrorKind::Protocol, "an answer"),
        (reply(200, &" ".repeat(MAX_REPLY_BYTES + 1)), ErrorKind::Protocol, "16 MiB"),
        (Fault::CutAfter, ErrorKind::Unavailable, "broke"),
    ] {
        world.relay.inject("GET", fault);
        fails(tab.read(&ReadOptions::default()).await, kind, words);
        fails(tab.health().await, kind, words);
        fails(tab.close().await, kind, words);
        assert!(!fails(tab.send(&line("x")).await, kind, words).may_have_arrived());
    }
    assert_eq!(world.received("tab").await, "");
}

#[tokio::test]
async fn a_hang_is_a_timeout_after_which_only_input_is_in_doubt() {
    let Some(world) = World::new() else { return };
    let opened = world.recorder("tab").await;
    let info = format!("/api/tmux/info?session={}", world.server.tab_named("tab").session);
    let tab = reach(&world.context.clone().with_call_timeout(Duration::from_secs(2)), &opened).await;
    world.relay.inject("", Fault::Hang);
    // From the relay, so that a slow machine cannot make the check before the paste time out.
    world.relay.inject(&info, Fault::Reply(200, world.server.call("GET", &info, json!(null)).to_string()));
    let (options, input) = (ReadOptions::default(), line("x"));
    let (read, sent, closed) = tokio::join!(tab.read(&options), tab.send(&input), tab.close());
    assert!(fails(read, ErrorKind::Timeout, "no answer").is_retry_safe());
    assert!(fails(sent, ErrorKind::Timeout, "no answer").may_have_arrived());
    fails(closed, ErrorKind::Timeout, "no answer");
}

#[tokio::test]
async fn unknown_fields_states_and_success_codes_are_accepted() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let listed = world.server.tab_named("tab");
    let entry = json!({
        "tabId": listed.id, "workspaceId": listed.workspace, "sessionName": listed.session,
        "panelType": "pi-cli", "cliState": "dreaming", "alive": false, "new": { "field": [1] },
    });
    world.relay.inject("GET /api/cli/tabs", Fault::Reply(200, json!({ "tabs": [entry], "next": null }).to_string()));
    assert_eq!(tab.host().resolve(&listed.id).await.unwrap().surface(), tab.surface());
    world.relay.inject("/result", Fault::Reply(203, json!({ "content": "screen\n\n", "rows": 24 }).to_string()));
    assert_eq!(tab.read(&ReadOptions::default()).await.unwrap().text, "screen");
    world.relay.inject("/api/tmux/info", Fault::Reply(404, r#"{"error":"Other words"}"#.into()));
    world.relay.inject("/status", Fault::Reply(200, entry.to_string()));
    assert_eq!(tab.health().await.unwrap(), Health::Exited { code: None });
}

#[tokio::test]
async fn an_answer_about_another_tab_or_with_nulls_is_not_acted_on() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let session = world.server.tab_named("tab").session;
    world.relay.inject("/result", Fault::Reply(200, r#"{"content":null}"#.into()));
    assert!(fails(tab.read(&ReadOptions::default()).await, ErrorKind::Unavailable, "capture").is_retry_safe());
    for info in [
        json!({ "sessionName": "pt-other", "pid": 1, "sessionCreated": 1 }),
        json!({ "sessionName": session, "pid": null, "sessionCreated": null }),
    ] {
        world.relay.inject("/api/tmux/info", Fault::Reply(200, info.to_string()));
        fails(tab.close().await, ErrorKind::Protocol, "sessionName");
    }
    world.relay.inject("/api/tmux/info", Fault::Reply(404, r#"{"error":"Session not found"}"#.into()));
    world.relay.inject("/status", Fault::Reply(200, r#"{"tabId":"tab-other1","alive":false}"#.into()));
    fails(tab.close().await, ErrorKind::Protocol, "tab-other1");
    assert_eq!(world.relay.count("DELETE"), 0);
}

#[tokio::test]
async fn a_close_that_is_not_ok_counts_only_if_the_tab_is_gone() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    world.relay.inject("DELETE", Fault::Reply(200, r#"{"ok":false}"#.into()));
    fails(tab.close().await, ErrorKind::Conflict, "did not close");
    world.relay.inject("DELETE", Fault::ReplyAfter(200, r#"{"ok":false}"#.into()));
    assert_eq!(tab.close().await.unwrap(), Closed::AlreadyGone);
}
