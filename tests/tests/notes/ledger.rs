//! `ledger`, as scripts written for Mubit use it.

use std::collections::BTreeSet;

use handover_display_tests::{Ran, World};
use serde_json::{Value, json};

use crate::project;

fn ledger(world: &World, line: &str) -> Value {
    let ran = world.sh(&format!("handover-display ledger {line}"));
    assert_eq!(ran.stdout.lines().count(), 1, "{ran:?}");
    let reply = ran.json();
    assert_eq!(ran.code, i32::from(reply["ok"] != true), "{ran:?}");
    reply
}

fn keys(object: &Value) -> String {
    let keys: BTreeSet<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    Vec::from_iter(keys).join(" ")
}

fn listed_ids(world: &World) -> BTreeSet<String> {
    let listed = ledger(world, "list --json");
    listed["handoffs"].as_array().unwrap().iter().map(|handoff| handoff["id"].to_string()).collect()
}

#[test]
fn replies_have_mubits_keys() {
    let mut world = project();
    world.set("CLAUDECODE", "1");
    let sent = ledger(&world, "send --to codex --action REVIEW --task T-1 Check it --json");
    assert_eq!(keys(&sent), "action detail from handoff_id ok run_id state to");
    assert_eq!([&sent["state"], &sent["from"], &sent["action"]], ["sent", "claude-code", "review"]);

    world.unset("CLAUDECODE");
    world.set("CODEX_THREAD_ID", "1");
    let open = ledger(&world, "--json ls --open");
    assert_eq!(keys(&open), "detail handoffs ok orphans run_id state");
    assert_eq!(keys(&open["handoffs"][0]), "action at content feedback from id open task_id to");
    assert_eq!([&open["handoffs"][0]["content"], &open["handoffs"][0]["task_id"]], ["Check it", "T-1"]);

    let answered = ledger(&world, &format!("answer {} --verdict block --comments '--no' --json", sent["handoff_id"]));
    assert_eq!(keys(&answered), "detail feedback_id handoff_id ok run_id state verdict");
    assert_eq!(ledger(&world, "list --open --json")["handoffs"], json!([]));
    let all = ledger(&world, "--json");
    let feedback = &all["handoffs"][0]["feedback"][0];
    assert_eq!(keys(feedback), "at comments from id verdict");
    assert_eq!([&feedback["from"], &feedback["comments"]], ["codex", "--no"]);
    assert_eq!(world.cli(&["ledger"]).ok().text(), all["detail"]);
    assert_eq!(world.git(&["status", "--short"]), "");
}

#[test]
fn each_refusal_has_its_state() {
    let world = project();
    assert_eq!(ledger(&world, "list --json")["state"], "no_run");
    let id = &ledger(&world, "send --run a --to codex one --json")["handoff_id"];
    for (line, state) in [
        ("send text".into(), "no_recipient"),
        ("send --to codex".into(), "empty"),
        ("send --to codex --action merge text".into(), "bad_action"),
        ("feedback --verdict approve".into(), "no_handoff"),
        ("feedback ho-unknown --verdict approve".into(), "no_handoff"),
        (format!("feedback {id}"), "no_verdict"),
        (format!("feedback {id} --verdict fine"), "bad_verdict"),
    ] {
        let refusal = ledger(&world, &format!("{line} --json"));
        assert_eq!([&refusal["state"], &refusal["run_id"]], [state, "a"], "{line}");
    }
    assert_eq!(ledger(&world, "list --run default --json")["state"], "poisoned_run");
    ledger(&world, "send --run=b --to codex two --json");
    let ambiguous = ledger(&world, "list --json");
    assert_eq!([&ambiguous["state"], &ambiguous["candidates"]], [&json!("ambiguous_run"), &json!(["a", "b"])]);
    assert!(world.cli(&["ledger", "list"]).exits(1).stdout.contains("a, b"));
}

#[test]
fn unknown_flags_are_text() {
    let world = project();
    ledger(&world, "send --force is --to codex wrong --json --data-dir elsewhere -- --to --help");
    let listed = ledger(&world, "list --data-dir elsewhere --json");
    assert_eq!(listed["handoffs"][0]["content"], "--force is wrong --to --help");
    assert!(!world.path("project/.omx").exists());
    assert!(world.cli(&["ledger", "send", "--help"]).ok().stdout.contains("--verdict"));
}

#[test]
fn fifty_writers_at_once_lose_nothing() {
    let world = project();
    let writers: Vec<_> =
        (0..50).map(|_| world.spawn(&["ledger", "send", "--to", "codex", "text", "--json"])).collect();
    let replies = writers.into_iter().map(|writer| Ran::from(writer.wait_with_output().unwrap()).ok().json());
    let sent: BTreeSet<_> = replies.map(|reply| reply["handoff_id"].to_string()).collect();
    assert_eq!(sent.len(), 50);
    assert_eq!(listed_ids(&world), sent);
}

#[test]
fn killed_writers_cost_no_acknowledged_entry() {
    let world = project();
    let text = "x".repeat(100_000);
    let send = || world.spawn(&["ledger", "send", "--to", "codex", &text, "--json"]);
    let mut acknowledged = BTreeSet::new();
    for _ in 0..20 {
        // The victims race the survivor for the lock, so they die at all stages of a send.
        let (survivor, victims) = (send(), [send(), send(), send()]);
        acknowledged.insert(Ran::from(survivor.wait_with_output().unwrap()).ok().json()["handoff_id"].to_string());
        for mut victim in victims {
            victim.kill().unwrap();
            victim.wait().unwrap();
        }
    }
    assert!(listed_ids(&world).is_superset(&acknowledged));
}

#[test]
fn list_filters_by_each_flag_of_send() {
    let world = project();
    ledger(&world, "send --to codex --from ann --action review --task T-1 one --json");
    ledger(&world, "send --to claude-code --from bob two --json");
    for (flags, contents) in [
        ("--to Codex", &["one"][..]),
        ("--to claude", &["two"]),
        ("--from bob --open", &["two"]),
        ("--action review", &["one"]),
        ("--task T-1", &["one"]),
        ("--to codex --from bob", &[]),
        ("", &["two", "one"]),
    ] {
        let listed = ledger(&world, &format!("list {flags} --json"));
        let found: Vec<_> = listed["handoffs"].as_array().unwrap().iter().map(|handoff| &handoff["content"]).collect();
        assert_eq!(json!(found), json!(contents), "{flags}");
    }
}

#[test]
fn no_flag_and_no_word_is_dropped_in_silence() {
    let world = project();
    let id = &ledger(&world, "send --to codex one --json")["handoff_id"];
    for (line, cause) in [
        ("send --to codex use --open here".into(), "--open"),
        ("send --to codex --verdict block text".into(), "--verdict"),
        ("send --to codex --to omp text".into(), "twice"),
        ("snd --to codex text".into(), "snd"),
        ("list --comments x".into(), "--comments"),
        ("list --too codex".into(), "--too"),
        ("list --to".into(), "no value"),
        (format!("feedback {id} --verdict block --task T"), "--task"),
    ] {
        let refusal = ledger(&world, &format!("--json {line}"));
        assert!(
            refusal["state"] == "invalid_request" && refusal["detail"].as_str().unwrap().contains(cause),
            "{refusal}"
        );
    }
    assert_eq!(ledger(&world, "list --action merge --json")["state"], "bad_action");
    ledger(&world, &format!("feedback {id} --verdict block --comments It drops rows --json"));
    let listed = ledger(&world, "list --json");
    assert_eq!(
        (listed_ids(&world).len(), &listed["handoffs"][0]["feedback"][0]["comments"]),
        (1, &json!("It drops rows"))
    );
}

#[test]
fn a_session_is_told_the_last_days_entries_and_counts_only_older_ones_sent_on_purpose() {
    let world = project();
    let hook = |mut event: Value| {
        (event["session_id"], event["cwd"]) = (json!("s"), json!(world.project()));
        world.write("tmp/event", event.to_string());
        world.sh("handover-display hook --agent claude <../tmp/event").ok().stdout
    };
    let start = || hook(json!({"hook_event_name": "SessionStart", "source": "startup"}));
    let age = |run: &Value| {
        let file = format!("project/.omx/ledger/{}.jsonl", run.as_str().unwrap());
        world.write(&file, world.read(&file).replace(r#""at":"2"#, r#""at":"1"#));
    };
    hook(json!({"hook_event_name": "SubagentStop", "agent_type": "finder", "last_assistant_message": "Found it"}));
    assert!(start().contains("Found it"));
    age(&ledger(&world, "list --json")["run_id"]);
    assert!(start().contains("with nothing open."), "{}", start());

    let sent = ledger(&world, "send --to claude-code Try TOKEN=abc123 --json");
    assert!(start().contains("Try TOKEN=[redacted]"));
    age(&sent["run_id"]);
    assert!(start().contains("still open: 1.") && !start().contains("Try"), "{}", start());
}
