//! Who is listed, under which name, and which agent a word means.

use std::collections::BTreeSet;

use handover_display_testkit::{eventually, wait_until};
use serde_json::{Value, json};

use crate::scene::Scene;

#[test]
fn a_receiver_is_listed_by_its_targets_name_until_it_ends() {
    let Some(scene) = Scene::new() else { return };
    assert_eq!(
        scene.cli(&["agents"]).ok().text(),
        "no agents are running in this repository; --all shows those of others"
    );
    let agent = scene.demo("reviewer", &[]);
    assert_eq!(scene.agents(&[]), std::slice::from_ref(&agent));
    let facts = ["name", "agent", "state", "evidence", "cwd", "run_dir", "detail", "resets_at"].map(|key| &agent[key]);
    let expected = json!(["reviewer", "demo", "idle", "agent", scene.project(), scene.run_dir(), null, null]);
    assert_eq!(json!(facts), expected);
    assert!(agent["since"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    assert!(scene.cli(&["read", "reviewer"]).ok().stdout.contains("This is the demo receiver"));

    let waiting = scene.spawn(&["wait", "--json", "--agent", "reviewer", "--until", "limited"]);
    let mut watch = crate::watching::Lines::of(scene.spawn(&["agents", "--watch", "--json"]));
    assert_eq!(watch.next()["state"], "idle");
    // Its files stay behind.
    scene.signal(&agent, "-KILL");
    assert_eq!((&watch.next()["state"], scene.agents(&[])), (&json!("exited"), vec![]));
    let waited = handover_display_tests::Ran::from(waiting.wait_with_output().unwrap()).exits(1);
    // It may have begun too late to find the agent.
    assert!(waited.stdout.is_empty() || waited.json()["state"] == "exited");

    let records = scene.records_of(&agent);
    scene.cli(&["prune", "--older-than", "0"]).ok();
    assert!(!records.exists());
}

#[test]
fn a_completion_offers_a_receiver_once_and_only_while_it_runs() {
    let Some(scene) = Scene::new() else { return };
    let offered = || {
        let output = scene.cli_command(&["--", "handover-display wait --agent ", ""]).env("COMPLETE", "bash").output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let (one, _) = (scene.demo("one", &[]), scene.demo("two", &[]));
    // A completion gives up on a busy machine.
    let whole = eventually("an offer", || Some(offered()).filter(|words| !words.is_empty()));
    assert_eq!(whole.lines().collect::<BTreeSet<_>>(), ["one", "two"].into());
    scene.signal(&one, "-KILL");
    wait_until("the other alone", || offered() == "two\n");
}

#[test]
fn a_repository_has_its_worktrees_agents_and_no_others() {
    let Some(scene) = Scene::new() else { return };
    scene.git(&["worktree", "add", "-q", "../tree"]);
    scene.git(&["init", "-q", "../project-other"]);
    scene.demo("stranger", &["--cwd", "../project-other"]);
    let refusal = scene.tell(&["demo", "hello"]).refused("no demo is running in this repository");
    assert!(refusal.stderr.contains("stranger"));
    scene.demo("beside", &["--cwd", "../tree"]);
    assert_eq!(
        (scene.names(&[]), scene.names(&["--all"])),
        (vec!["beside".into()], vec!["beside".into(), "stranger".into()])
    );
    assert_eq!(scene.tell(&["demo", "hello"]).ok().json()["agent"], "beside");
    assert_eq!(scene.tell(&["stranger", "hello"]).ok().json()["agent"], "stranger");
}

#[test]
fn an_agent_is_named_by_its_name_kind_session_or_tab_and_several_are_listed() {
    let Some(scene) = Scene::new() else { return };
    let (one, two) = (scene.demo("one", &[]), scene.demo("two", &[]));
    let session = |agent: &Value| agent["session_id"].as_str().unwrap().to_owned();
    let own_name = format!("demo-{}", &session(&two)[..8]);
    for word in ["two", " Two ", &session(&two)[..6], &own_name, two["surface"].as_str().unwrap()] {
        assert_eq!(scene.cli(&["wait", "--json", "--agent", word]).ok().json()["pid"], two["pid"], "{word}");
    }
    let several = scene.tell(&["demo", "hello"]).refused("means several agents");
    assert!(several.stderr.contains(&own_name) && several.stderr.contains(&session(&one)[..8]));
    assert!(scene.tell(&["three", "hello"]).refused("no running agent is called").stderr.contains(&own_name));
    let empty_tab = scene.cli(&["open", "--backend", "tmux", "--", "cat"]).ok();
    scene.tell(&[empty_tab.text(), "hello"]).refused("no agent that we can follow is running in that tab");
    assert!(scene.taken_by(&one).is_empty() && scene.taken_by(&two).is_empty());
}

#[test]
fn a_record_that_is_not_understood_makes_that_agent_alone_unknown() {
    let Some(scene) = Scene::new() else { return };
    let (broken, _) = (scene.demo("broken", &[]), scene.demo("whole", &[]));
    for content in [r#"{"session":"ab"#.to_owned(), r#"{"session":"a","state":"new"}"#.into(), " ".repeat(2 << 20)] {
        scene.write(scene.records_of(&broken).join("status.json"), content);
        let states: Vec<_> = scene.agents(&[]).iter().map(|agent| json!([agent["name"], agent["state"]])).collect();
        assert_eq!(states, [json!(["broken", "unknown"]), json!(["whole", "idle"])]);
    }
    scene.tell(&["broken", "hello"]).refused("status.json");
}

#[test]
fn a_receiver_without_records_goes_by_its_screen_and_gets_no_text_at_a_dialog() {
    let Some(mut scene) = Scene::new() else { return };
    scene.define_asker();
    scene.demo("another", &[]);
    scene.start("asker", &[]);
    assert_eq!(scene.until("asker", "unknown")["evidence"], "process");
    assert_eq!(scene.tell(&["asker", "hello"]).refused("no channel").error()["kind"], "unsupported");

    scene.show_on_asker("thinking");
    scene.until("asker", "working");
    let typed = scene.cli(&["send", "asker", "Shall I use glpat-0123456789abcdefghij?"]).ok();
    assert!(typed.stderr.contains("asker is working") && typed.stderr.contains("`tell`"), "{}", typed.stderr);
    let waiting = scene.until("asker", "waiting");
    assert_eq!((&waiting["evidence"], &waiting["detail"]), (&json!("screen"), &json!("Shall I use [redacted]?")));
    assert_eq!(scene.names(&[]), ["asker", "another"]);

    for flags in [&["yes"][..], &["--no-submit", "yes"]] {
        let refusal = scene.cli(&[&["send", "asker"], flags].concat()).refused("is at a dialog");
        assert!(["`tell`", "--key", "--force"].iter().all(|way| refusal.stderr.contains(way)));
    }
    let blocked = scene.cli(&["wait", "--json", "--agent", "asker", "--blocked-timeout", "0.1"]).exits(5);
    assert_eq!(blocked.json()["state"], "waiting");
    assert!(!scene.cli(&["read", "asker"]).stdout.contains("yes"));
    scene.cli(&["send", "asker", "--key", "enter"]).ok();
    scene.until("asker", "unknown");
    scene.cli(&["wait", "--agent", "asker", "--timeout", "0.1"]).refused("asker is still unknown");

    scene.cli(&["close", "asker"]).ok();
    wait_until("it to leave the list", || scene.names(&[]) == ["another"]);
}
