//! Sending, and what it and reading cost.

use futures_util::future::join_all;
use handover_display_core::{ErrorKind, Input, Key, PasteMarkers, ReadOptions, TabSpec};
use handover_display_purplemux_rig::{Fault, purple_tmux};
use handover_display_testkit::PATIENCE;
use serde_json::json;

use crate::world::{World, connect, fails, line, pasted, reach, until};

#[tokio::test]
async fn a_question_that_the_documented_route_answers_is_left_for_a_person() {
    let Some(world) = World::new() else { return };
    let ask = r#"read -r _; printf 'Proceed? '; read -r answer; echo "answer=[$answer]""#;
    let ours = world.open(TabSpec::command(["sh", "-c", ask]).title("ours")).await.unwrap();
    let theirs = world.open(TabSpec::command(["sh", "-c", ask]).title("theirs")).await.unwrap();
    ours.send(&line("go")).await.unwrap();
    world.server.on_tab("POST", &world.server.tab_named("theirs"), "/send", json!({ "content": "go" }));
    theirs.expect(PATIENCE, |screen| screen.contains("answer=[]")).await.unwrap();

    world.server.type_line(&world.server.tab_named("ours"), "mine");
    ours.expect(PATIENCE, |screen| screen.contains("answer=[mine]")).await.unwrap();
}

#[tokio::test]
async fn a_read_is_one_request_and_a_short_send_three_on_one_connection() {
    let Some(world) = World::new() else { return };
    let opened = world.recorder("tab").await;
    let listed = world.server.tab_named("tab");
    world.relay.take();

    let tab = reach(&world.context, &opened).await;
    assert_eq!(tab.read(&ReadOptions::last(1)).await.unwrap().text, "recording tab");
    tab.send(&line("short")).await.unwrap();
    let seen = world.relay.take();
    let expected = [
        &format!("GET /api/cli/tabs/{}/result?workspaceId={}", listed.id, listed.workspace),
        &format!("GET /api/tmux/info?session={}", listed.session),
        "POST /api/tmux/send-input",
        "POST /api/tmux/send-input",
    ];
    assert_eq!(seen.iter().map(|seen| seen.line.as_str()).collect::<Vec<_>>(), expected);
    assert!(seen.iter().all(|request| request.connection == seen[0].connection), "{seen:?}");
}

#[tokio::test]
async fn long_text_is_several_declared_pastes_cut_between_characters_and_one_enter() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let claims = &tab.host().info().capabilities;
    assert_eq!((claims.max_paste_bytes, claims.paste_markers), (Some(16_000), PasteMarkers::Always));
    tab.send(&line(&"가".repeat(6000))).await.unwrap();
    assert_eq!(world.received("tab").await, pasted(&"가".repeat(5333)) + &pasted(&"가".repeat(667)) + "\r");
}

#[tokio::test]
async fn simultaneous_sends_through_one_connection_arrive_in_the_order_they_were_made() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let texts: Vec<_> = (0..8).map(|number| format!("line {number}")).collect();
    for sent in join_all(texts.iter().map(|text| async { tab.send(&line(text)).await })).await {
        sent.unwrap();
    }
    assert_eq!(world.received("tab").await, texts.iter().map(|text| pasted(text) + "\r").collect::<String>());
}

#[tokio::test]
async fn simultaneous_sends_through_separate_connections_are_not_mixed() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let send = async |letter: &str| reach(&world.context, &tab).await.send(&line(&letter.repeat(16_001))).await;
    for sent in join_all(["a", "b", "c", "d"].map(send)).await {
        sent.unwrap();
    }
    let received = world.received("tab").await;
    let mut sends: Vec<_> = received.split_terminator('\r').collect();
    sends.sort_unstable();
    assert!(sends == ["a", "b", "c", "d"].map(|letter| pasted(&letter.repeat(16_000)) + &pasted(letter)));
    assert_eq!(world.context.state_dir().unwrap().join("purplemux").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn input_reaches_a_tab_that_was_scrolled_back() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    purple_tmux(&world.sandbox, &["copy-mode", "-t", &world.server.tab_named("tab").session]);
    tab.send(&Key::Up.into()).await.unwrap();
    assert_eq!(world.received("tab").await, "\x1b[A");
}

#[tokio::test]
async fn a_paste_whose_answer_is_lost_is_reported_and_neither_repeated_nor_submitted() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let mut expected = String::new();
    for (text, fault, kind, words) in [
        ("first", Fault::ReplyAfter(500, "Internal Server Error".into()), ErrorKind::Protocol, "Internal Server Error"),
        ("second", Fault::CutAfter, ErrorKind::Unavailable, "broke"),
        ("third", Fault::ReplyAfter(502, "Bad Gateway".into()), ErrorKind::Unavailable, "Bad Gateway"),
        ("fourth", Fault::ReplyAfter(200, "<html>".into()), ErrorKind::Protocol, "<html>"),
    ] {
        world.relay.inject("send-input", fault);
        let error = fails(tab.send(&line(text)).await, kind, words);
        assert!(error.may_have_arrived() && !error.is_retry_safe(), "{error}");
        expected += &pasted(text);
    }
    assert_eq!(world.received("tab").await, expected);
}

#[tokio::test]
async fn a_refusal_means_that_nothing_arrived_unless_a_paste_went_before_it() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let refusal = Fault::Reply(401, r#"{"error":"Unauthorized"}"#.into());
    world.relay.inject("one", refusal.clone());
    assert!(!fails(tab.send(&line("one")).await, ErrorKind::Denied, "Unauthorized").may_have_arrived());
    world.relay.inject(r#""enter""#, refusal);
    assert!(fails(tab.send(&line("two")).await, ErrorKind::Denied, "Unauthorized").may_have_arrived());
    assert_eq!(world.received("tab").await, pasted("two"));
}

#[tokio::test]
async fn a_send_that_is_dropped_gives_up_its_turn() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    world.relay.inject("stuck", Fault::Hang);
    let stuck = line("stuck");
    tokio::select! {
        sent = tab.send(&stuck) => panic!("{sent:?}"),
        () = until("the paste", || world.relay.count("POST /api/tmux/send-input") == 1) => {}
    }
    tab.send(&line("next")).await.unwrap();
    assert_eq!(world.received("tab").await, pasted("next") + "\r");
}

#[tokio::test]
async fn without_the_web_routes_nothing_is_sent_and_the_launch_leaves_no_enter_behind() {
    let Some(world) = World::new() else { return };
    world.server.add_workspace("project", world.sandbox.project());
    world.relay.hide_web_routes();
    let claims = connect(&world.context).await.info().capabilities.clone();
    assert!(!claims.text && !claims.keys);
    let tab = world.recorder("tab").await;
    for input in [line("text"), Input::from(Key::Enter)] {
        let refused = reach(&world.context, &tab).await.send(&input).await.unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::Unsupported);
    }
    assert_eq!(world.received("tab").await, "");
}
