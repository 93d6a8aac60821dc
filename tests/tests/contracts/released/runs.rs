//! The runs of 0.2.0: rounds, reviews, chains and models.

use handover_display_tests::{World, system_tool, world};
use serde_json::{Value, json};

use super::hooks::hook;
use super::samples::{STATE, digest, restore, restore_run, text, value};

const CONTINUATION: &str = "Your claude.ai usage limit has reset. Continue the task you were working on when the limit \
    was reached; do not repeat work that is already complete.";

/// The checkout that was reviewed. Its commit has the same hash wherever it is made.
fn reviewed_checkout() -> World {
    let mut world = world!();
    for date in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        world.set(date, "1700000000 +0000");
    }
    world.init_repository();
    world.write("project/import.rs", "fn main() {}\n");
    world
}

#[track_caller]
fn assert_same(now: &Value, saved: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert_eq!((key, &now[key]), (key, saved.get(key).unwrap())));
}

pub(super) fn finished_rounds_keep_their_verdicts_and_answers() -> Option<()> {
    let world = reviewed_checkout();
    let (dir, _) = restore_run(&world, "0.2.0/rounds/");
    let (saved, now) = (world.json_file(dir.join("report.json")), world.cli(&["status", "loop", "--json"]).ok().json());
    assert_same(&now, &saved, "complete outcome ending verdict rounds chain drift errors handshake");
    for name in ["maker", "critic"] {
        let keys = "role ready_at summary next_action done surface command";
        assert_same(&now["targets"][name], &saved["targets"][name], keys);
        let answer = world.cli(&["wait", "loop", "--result", name]).ok();
        assert_eq!(answer.text(), world.read(dir.join(format!("rounds/2-{name}.md"))).trim_end());
    }

    let next = world.cli(&["init", "--brief", dir.join("handoff.md").to_str().unwrap()]).ok().json();
    assert_eq!(world.json_file(next["handoff_json"].as_str().unwrap())["remaining_steps"], json!(["Fix the last row"]));
    let note = world.read(format!("{}/note.md", next["run_dir"].as_str().unwrap()));
    assert_eq!(note, text(&world, "0.2.0/rounds/run/note.md"));
    assert!(note.ends_with("<!-- Mind the CRLF -->\n"), "{note}");
    // The approval is of that tree alone.
    world.write("project/import.rs", "fn other() {}\n");
    assert_ne!(world.cli(&["wait", "loop", "--done"]).code, 0);
    Some(())
}

pub(super) fn a_reviews_verdict_stands_and_its_tree_is_remembered() -> Option<()> {
    system_tool("tmux")?;
    let world = reviewed_checkout();
    world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);
    let (dir, state) = restore_run(&world, "0.2.0/review/");
    for reviewer in ["None", r#"Some("critic=demo")"#] {
        let name = digest(&format!(r#"review "{}" "main" {reviewer}"#, world.project().display()), 32);
        restore(&world, "0.2.0/review/pointer", &format!("{STATE}/briefs/{name}"));
    }
    for by in [&[][..], &["--by", "critic=demo"]] {
        let review = world.cli(&[&["review", "--json"], by].concat()).exits(6).json();
        let findings = "The demo asks for changes once\n";
        let standing = json!({"run_dir": dir, "round": 1, "verdict": "request_changes", "findings": findings});
        assert_same(&review, &standing, "run_dir round verdict findings");
    }

    // Its reviewer still runs, and is asked about what has changed since.
    let prompt = world.read(dir.join("target-prompts/critic.txt"));
    let handshake: Vec<_> = prompt.lines().take_while(|line| !line.starts_with("Your role is")).collect();
    std::fs::remove_file(dir.join("targets/critic/ready.json")).unwrap();
    let tab = world.cli(&["open", "--", "handover-display", "demo-receiver", "--", &handshake.join("\n")]).ok();
    let mut receiver = world.json_file(state.join("receiver-critic.json"));
    receiver["place"]["surface"] = json!(tab.text());
    world.write(state.join("receiver-critic.json"), receiver.to_string());
    world.cli(&["expect", tab.text(), "--pattern", "would start work"]).ok();
    world.write("project/mended.rs", "");
    assert_same(&world.cli(&["review", "--json"]).ok().json(), &json!({"run_dir": dir, "round": 2}), "run_dir round");
    world.cli(&["expect", tab.text(), "--pattern", r"changed since round 1: \W?mended\.rs\W?$"]).ok();
    Some(())
}

pub(super) fn a_chain_goes_on() -> Option<()> {
    let world = world!();
    restore(&world, "0.2.0/chain", "project/.omx/artifacts/chained");
    let prompt = text(&world, "0.2.0/chain/target-prompts/demo.txt");
    let record = json!({"type": "user", "cwd": world.project(), "message": {"content": prompt}});
    let folder = world.project().to_str().unwrap().replace('/', "-");
    world.write(format!("home/.claude/projects/{folder}/third.jsonl"), format!("{record}\n"));

    world.cli(&["init", "--from-session", "third", "--run-id", "next"]).ok();
    let (next, mut earlier) =
        (world.json_file("project/.omx/artifacts/next/handoff.json"), value(&world, "0.2.0/chain/handoff.json"));
    let hop = json!({"agent": "claude-code", "session_id": "third", "run_id": "next"});
    earlier["chain"].as_array_mut().unwrap().push(hop);
    assert_same(&next, &earlier, "chain task decisions completed_steps remaining_steps current_state risks quotes");
    assert_eq!(next["parent"], "chained");
    Some(())
}

pub(super) fn a_run_keeps_its_model_and_holds_its_limited_source() -> Option<()> {
    let world = world!();
    restore(&world, "0.2.0/config.toml", "home/.config/handover-display/config.toml");
    world.script("my-agent", r#"echo "$1 $2""#);
    let (dir, _) = restore_run(&world, "0.2.0/limits/");
    let offer = world.json_file(dir.join("handoff.json"));
    let session = offer["chain"][0]["session_id"].as_str().unwrap();
    let folder = format!("{STATE}/limits/{}", digest(session, 32));
    let moved = format!("{folder}/moved-{}.json", digest(offer["token"].as_str().unwrap(), 16));
    restore(&world, "0.2.0/limits/moved.json", &moved);
    restore(&world, "0.2.0/limits/hold.json", &format!("{folder}/hold.json"));

    let go_on = || hook(&world, &json!({"session_id": session, "prompt": CONTINUATION}));
    let went = value(&world, "0.2.0/limits/hold.json")["went"].take();
    assert!(go_on()["reason"].as_str().unwrap().starts_with(went.as_str().unwrap()));
    assert_eq!(world.cli(&["launch", "moved", "--here", "--target", "tuned"]).ok().text(), "--brain large");
    // Only the record of the move leads from the run to the hold.
    world.cli(&["abort", "moved", "--force"]).ok();
    assert_eq!((go_on(), world.path(moved).exists()), (Value::Null, false));
    Some(())
}
