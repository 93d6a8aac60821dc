//! A message is given once, and its outcome is the true one.

use std::time::{Duration, Instant};

use handover_display_testkit::wait_until;
use handover_display_tests::Ran;
use serde_json::json;

use crate::scene::Scene;

#[test]
fn a_message_arrives_byte_for_byte_and_its_reply_is_safe_to_show() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    let text = "-x /clear !ls\t한글 $(id) \x1b[2J\n  second line\n";
    let told = scene.tell(&["demo", "--wait", "--id", "first", "--", text]).ok().json();
    let facts = json!([told["id"], told["agent"], told["delivery"], told["reply"], told["may_still_run"]]);
    assert_eq!(facts, json!(["first", "demo", "answered", format!("demo heard: {text}"), false]));

    let shown = scene.cli(&["tell", "demo", "--wait", "key glpat-0123456789abcdefghij \x1b[2J"]).ok();
    assert_eq!(shown.text(), "demo heard: key [redacted] \\u{1b}[2J");
    let saved = scene.write("tmp/saved.md", "\u{feff}one\r\ntwo\r");
    scene.tell(&["demo", "--wait", "--file", saved.to_str().unwrap()]).ok();
    assert_eq!(scene.taken_by(&agent), [text, "key glpat-0123456789abcdefghij \x1b[2J", "one\ntwo\n"]);
}

#[test]
fn bad_input_sends_nothing() {
    let Some(scene) = Scene::new() else { return };
    let (agent, other) = (scene.demo("one", &[]), scene.demo("two", &[]));
    let file = |content: &[u8]| scene.write("tmp/text", content).to_str().unwrap().to_owned();
    scene.tell(&["one", " \n"]).refused("is empty");
    scene.tell(&["one", "--file", &file(&[b'x'; (128 << 10) + 1])]).refused("over the limit of 128 KiB");
    scene.tell(&["one", "--file", &file(&vec![b'x'; 4 << 20])]).refused("over the limit of 128 KiB");
    scene.tell(&["one", "--file", &file(b"caf\xe9")]).refused("not UTF-8");
    scene.tell(&["one", "--id", "", "hello"]).refused("cannot be a message's id");
    scene.tell(&["one"]).exits(2);
    scene.cli(&["wait", "--agent", "one", "--until", "asleep"]).exits(2);

    scene.tell(&["one", "--wait", "--id", "../a", "hello"]).ok();
    scene.tell(&["one", "--id", "../a", "goodbye"]).refused("was used for another text");
    scene.tell(&["two", "--id", "../a", "hello"]).refused("was used for another agent");
    assert_eq!((scene.taken_by(&agent), scene.taken_by(&other)), (vec!["hello".to_owned()], vec![]));
}

#[test]
fn a_message_cannot_make_the_demo_start_a_program() {
    let Some(scene) = Scene::new() else { return };
    scene.demo("demo", &[]);
    let program = scene.script("planted", "touch planted-ran");
    let text = format!("{} ready --run-dir {} --target demo --offer 0", program.display(), scene.run_dir());
    scene.tell(&["demo", "--wait", &text]).ok();
    assert!(scene.cli(&["read", "demo", "--lines", "100"]).stdout.matches("This is the demo receiver").count() == 2);
    assert!(!scene.project().join("planted-ran").exists());
}

#[test]
fn the_same_id_gives_the_reply_again_even_after_the_agent_has_ended() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    scene.tell(&["demo", "--id", "a", "hello"]).ok();
    assert_eq!(scene.tell(&["demo", "--id", "a", "--wait", "hello"]).ok().json()["reply"], "demo heard: hello");
    scene.signal(&agent, "-KILL");
    wait_until("its end", || scene.agents(&[]).is_empty());
    assert_eq!(scene.tell(&["demo", "--id", "a", "--wait", "hello"]).ok().json()["reply"], "demo heard: hello");
    assert_eq!(scene.taken_by(&agent), ["hello"]);
}

#[test]
fn a_receiver_that_outlasts_its_agent_is_not_another_agent() {
    let Some(mut scene) = Scene::new() else { return };
    scene.receiver("wrapped", r#"handover-display demo-receiver -- "$prompt"; : >ended; cat"#);
    scene.start("wrapped", &[]);
    let agent = scene.until("wrapped", "idle");
    scene.tell(&["wrapped", "--id", "a", "--wait", "hello"]).ok();
    scene.signal(&agent, "-KILL");
    wait_until("its end", || scene.project().join("ended").exists());
    assert_eq!(scene.names(&[]), ["wrapped"]);
    assert_eq!(scene.tell(&["wrapped", "--id", "a", "--wait", "hello"]).ok().json()["reply"], "demo heard: hello");
}

#[test]
fn a_timeout_withdraws_the_message_and_an_exit_says_that_it_never_runs() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    // With no bell it sleeps through every message.
    std::fs::remove_file(scene.records_of(&agent).join("bell")).unwrap();
    let late = scene.tell(&["demo", "--wait", "--id", "late", "--timeout", "0.2", "hello"]).refused("was withdrawn");
    assert_eq!(json!([late.json()["delivery"], late.json()["may_still_run"]]), json!([null, false]));
    scene.tell(&["demo", "--id", "late", "hello"]).refused("was withdrawn");

    let queued = scene.tell(&["demo", "--id", "b", "hello"]).ok().json();
    assert_eq!(json!([queued["delivery"], queued["may_still_run"]]), json!(["queued", true]));
    // It is idle, and its turn on that message has not come.
    scene.cli(&["wait", "--agent", "demo", "--timeout", "0.2"]).exits(1);
    let waiting = scene.spawn(&["tell", "--json", "demo", "--id", "b", "--wait", "hello"]);
    scene.signal(&agent, "-KILL");
    let ended = Ran::from(waiting.wait_with_output().unwrap()).refused("demo has exited");
    assert_eq!(ended.json()["may_still_run"], false);
    assert!(scene.taken_by(&agent).is_empty());
}

#[test]
fn a_tell_that_is_killed_at_any_moment_and_repeated_delivers_once() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    let started = Instant::now();
    scene.tell(&["demo", "--wait", "000"]).ok();
    let (whole, mut random) = (started.elapsed(), fastrand::Rng::with_seed(14));
    let texts: Vec<_> = (0..=100).map(|number| format!("{number:03}")).collect();
    for text in &texts[1..] {
        let words = ["tell", "--json", "demo", "--wait", "--id", text, text];
        let mut killed = scene.spawn(&words);
        std::thread::sleep(Duration::from_secs_f64(whole.as_secs_f64() * random.f64()));
        killed.kill().and_then(|()| killed.wait()).unwrap();
        assert_eq!(scene.cli(&words).ok().json()["reply"], format!("demo heard: {text}"));
    }
    assert_eq!(scene.taken_by(&agent), texts);
}

#[test]
fn a_message_that_was_recorded_and_never_sent_is_sent_by_the_repeat() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    scene.tell(&["demo", "--wait", "--id", "a", "hello"]).ok();
    // As a kill between the record and the send leaves it.
    let folder = std::fs::read_dir(scene.path("home/.local/state/handover-display/roster/messages")).unwrap();
    let path = folder.flatten().next().unwrap().path().join("message.json");
    let mut record = scene.json_file(&path);
    (record["stage"], record["key"]) = (json!({"name": "sending", "courier": null}), json!("another-key"));
    scene.write(&path, record.to_string());
    for _ in 0..2 {
        scene.tell(&["demo", "--wait", "--id", "a", "hello"]).ok();
        assert_eq!(scene.taken_by(&agent), ["hello", "hello"]);
        scene.write(&path, record.to_string());
    }
    scene.write(&path, "{");
    scene.tell(&["demo", "--id", "a", "hello"]).refused("is damaged");
}

#[test]
fn a_prune_that_clears_what_a_killed_call_left_neither_fails_nor_doubles_its_repeat() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    let state = scene.path("home/.local/state/handover-display");
    let folder = state.join("roster/messages").join(handover_sys::token::short_digest("a", 32));
    std::fs::create_dir_all(&folder).unwrap();
    let call = ["tell", "--json", "demo", "--wait", "--id", "a", "hello"];

    // The test is that `prune`, and the call waits for it.
    let clearing = handover_sys::Lock::existing(&folder).try_take().unwrap();
    let waiting = scene.spawn(&call);
    scene.tell(&["demo", "--id", "a", "--timeout", "0.3", "hello"]).refused("another call is sending");
    scene.cli(&["prune", "--older-than", "0"]).ok();
    std::fs::remove_dir(&folder).unwrap();
    drop(clearing);
    Ran::from(waiting.wait_with_output().unwrap()).ok();

    scene.cli(&["prune", "--older-than", "0"]).ok();
    scene.cli(&call).ok();
    assert_eq!(scene.taken_by(&agent), ["hello"]);
}

#[test]
fn callers_at_once_each_get_their_own_reply_and_one_id_is_sent_once() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("demo", &[]);
    let texts: Vec<_> = (0..10).map(|number| number.to_string()).collect();
    let call = |text| (text, scene.spawn(&["tell", "demo", "--wait", "--id", text, text]));
    for (text, caller) in texts.iter().chain(&texts).map(|text| call(text.as_str())).collect::<Vec<_>>() {
        assert_eq!(Ran::from(caller.wait_with_output().unwrap()).ok().text(), format!("demo heard: {text}"));
    }
    assert_eq!(scene.taken_by(&agent), texts);
}
