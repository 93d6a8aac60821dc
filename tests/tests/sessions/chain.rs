//! A session that was handed its work hands it on, with scripted receivers.

use std::path::{Path, PathBuf};

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::checkpoint::pages;
use crate::{hook, json_of, refusal};

const TASK: &str = "Make the importer accept quoted commas";
const LASTING: [[&str; 2]; 4] = [
    ["--task", TASK],
    ["--success", "Every fixture imports"],
    ["--decision", "No new dependency"],
    ["--note", "Leave the schema alone"],
];

/// Makes a run, and returns its directory.
fn init(sandbox: &Sandbox, flags: &[&str]) -> PathBuf {
    json_of(sandbox, &[&["init", "--target", "claude"], flags].concat())["run_dir"].as_str().unwrap().into()
}

fn first_run(sandbox: &Sandbox, more: &[&str]) -> PathBuf {
    init(sandbox, &[LASTING.as_flattened(), &["--remaining", "Rewrite split_row"], more].concat())
}

fn offer(sandbox: &Sandbox, run: &Path) -> Value {
    serde_json::from_str(&sandbox.read(run.join("handoff.json"))).unwrap()
}

fn receipt(sandbox: &Sandbox, run: &Path) -> String {
    sandbox.read(run.join("handoff.md")).rsplit_once("Receipt: ").unwrap().1.trim().to_owned()
}

fn said(words: &str) -> Value {
    json!({"type": "user", "message": {"content": words}})
}

fn ran(line: &str, output: &str, failed: bool) -> Vec<Value> {
    let call = json!({"type": "tool_use", "id": "x", "name": "Bash", "input": {"command": line}});
    let result = json!({"type": "tool_result", "tool_use_id": "x", "content": output, "is_error": failed});
    [("assistant", call), ("user", result)]
        .map(|(kind, block)| json!({"type": kind, "message": {"content": [block]}}))
        .into()
}

/// Writes the session `id`, which takes `run` over and then has the records `then`.
fn receive(sandbox: &Sandbox, run: &Path, id: &str, then: &[Value]) {
    let (prompt, brief) = (sandbox.read(run.join("target-prompts/claude.txt")), run.join("handoff.md"));
    let ready =
        prompt.lines().find(|line| line.contains(" ready ")).unwrap().replace("<receipt code>", &receipt(sandbox, run));
    let reading = ran(&format!("cat {}", brief.display()), &sandbox.read(&brief), false);
    let mut summary =
        said(&format!("So far:\n{ready}\nIts code was {}.\nThe parser is mended.", receipt(sandbox, run)));
    summary["isCompactSummary"] = json!(true);
    let mut records = [&[said(&prompt)][..], &reading, &ran(&ready, "ready.json", false), &[summary], then].concat();
    records[0]["cwd"] = json!(sandbox.project());
    let folder = sandbox.project().to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    sandbox.write(format!("home/.claude/projects/{folder}/{id}.jsonl"), lines);
}

#[test]
fn twenty_hops_keep_the_task_once_and_do_not_double_the_brief() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let mut run = first_run(&sandbox, &[]);
    let first_size = sandbox.read(run.join("handoff.md")).len();
    for hop in 1..=20 {
        let (id, old_receipt) = (format!("session-{hop}"), receipt(&sandbox, &run));
        receive(&sandbox, &run, &id, &ran(&format!("make part{hop}"), "broken", true));
        let earlier = std::mem::replace(&mut run, init(&sandbox, &["--from-session", &id]));
        let (page, tail) = pages(&sandbox, &["--session", &id]);
        for old in [&old_receipt, "--run-dir", "taking over"] {
            assert!(!page.contains(old) && !tail.contains(old), "{old:?} in:\n{page}\n{tail}");
        }
        assert_eq!(offer(&sandbox, &run)["parent"], offer(&sandbox, &earlier)["run_id"]);
        std::fs::remove_dir_all(earlier).unwrap();
    }
    let (brief, offer) = (sandbox.read(run.join("handoff.md")), offer(&sandbox, &run));
    for words in LASTING.map(|[_, words]| words).into_iter().chain(["Rewrite split_row", "The parser is mended"]) {
        assert_eq!(brief.matches(words).count(), 1, "{words:?} in:\n{brief}");
    }
    assert!(brief.len() <= 2 * first_size, "{first_size} bytes became {}:\n{brief}", brief.len());
    assert_eq!(
        (&offer["task"], &offer["risks"]),
        (&json!(TASK), &json!(["`make part20` failed when it was last tried"]))
    );

    let report = json_of(&sandbox, &["status", "--run-dir", run.to_str().unwrap()]);
    let last = json!({"agent": "claude-code", "session_id": "session-20", "run_id": offer["run_id"]});
    assert_eq!((&report["chain"][0]["agent"], &report["chain"][20]), (&Value::Null, &last));
}

#[test]
fn new_requests_lead_in_turn_and_the_first_stays() {
    let sandbox = Sandbox::new();
    let mut run = first_run(&sandbox, &[]);
    for (id, then) in [("a", vec![said("Handle tabs too")]), ("b", vec![]), ("c", vec![said("Now add a test")])] {
        receive(&sandbox, &run, id, &then);
        run = init(&sandbox, &["--from-session", id]);
    }
    let offer = offer(&sandbox, &run);
    assert_eq!(offer["task"], format!("Now add a test\n\nThe work began with this request:\n\n{TASK}"));
    assert_eq!(offer["remaining_steps"].to_string().matches("had not answered").count(), 1);
    assert_eq!(offer["decisions"], json!(["No new dependency", "The user later said: Handle tabs too"]));
    assert_eq!(json_of(&sandbox, &["sessions"])["sessions"].as_array().unwrap().last().unwrap()["task"], TASK);
}

#[test]
fn the_earlier_steps_stay_steps_only_while_nothing_was_done() {
    let sandbox = Sandbox::new();
    let run = first_run(&sandbox, &[]);
    receive(&sandbox, &run, "idle", &[]);
    receive(&sandbox, &run, "busy", &ran("make", "", false));
    let [idle, busy] = ["idle", "busy"].map(|id| offer(&sandbox, &init(&sandbox, &["--from-session", id])));
    assert_eq!(idle["remaining_steps"], json!(["Rewrite split_row"]));
    assert!(!busy["remaining_steps"].to_string().contains("split_row"), "{busy:#}");
    let set_aside =
        json!({"heading": "Next steps of an earlier brief, which may be done by now", "text": "- Rewrite split_row"});
    assert_eq!(busy["other_sections"][0], set_aside);
}

#[test]
fn the_writers_note_travels_on() {
    let sandbox = Sandbox::new();
    sandbox.write("project/mine.md", "## Goal\n\nShip it\n\n<!-- Mind the CRLF -->\n");
    let first = init(&sandbox, &["--brief", "mine.md"]);
    receive(&sandbox, &first, "a", &[]);
    for flags in [["--from-session", "a"], ["--brief", first.join("handoff.md").to_str().unwrap()]] {
        assert_eq!(sandbox.read(init(&sandbox, &flags).join("note.md")), sandbox.read("project/mine.md"));
    }
}

#[test]
fn an_agent_that_writes_its_own_brief_is_a_link_too() {
    let mut sandbox = Sandbox::new();
    receive(&sandbox, &first_run(&sandbox, &["--run-id", "first"]), "mine", &[]);
    sandbox.set("CLAUDE_CODE_SESSION_ID", "mine");
    let offer = offer(&sandbox, &init(&sandbox, &["--task", "Review it", "--run-id", "second"]));
    let link = json!({"agent": "claude-code", "session_id": "mine", "run_id": "second"});
    assert_eq!((&offer["parent"], &offer["chain"][1], &offer["task"]), (&json!("first"), &link, &json!("Review it")));
}

#[test]
fn a_run_that_is_gone_or_replaced_needs_a_task() {
    let sandbox = Sandbox::new();
    let run = first_run(&sandbox, &["--run-id", "first"]);
    receive(&sandbox, &run, "a", &[said("Handle tabs too")]);
    init(&sandbox, &["--task", "Other work", "--run-id", "first", "--force"]);
    let replaced = refusal(&sandbox, &["checkpoint"]);
    std::fs::remove_dir_all(&run).unwrap();
    for message in [replaced, refusal(&sandbox, &["init", "--from-session", "a"])] {
        assert!(message.contains("first, which is gone") && message.contains("--task"), "{message}");
    }
    let offer = offer(&sandbox, &init(&sandbox, &["--from-session", "a", "--task", "Finish it"]));
    assert_eq!(
        (&offer["task"], &offer["decisions"]),
        (&json!("Finish it"), &json!(["The user later said: Handle tabs too"]))
    );
    assert!(!offer["other_sections"].to_string().contains("--run-dir"), "{offer:#}");
}

#[test]
fn a_compaction_gives_back_the_handed_task_or_at_least_the_corrections() {
    let sandbox = Sandbox::new();
    let run = first_run(&sandbox, &[]);
    receive(&sandbox, &run, "a", &[said("Handle tabs too")]);
    let transcript = json_of(&sandbox, &["sessions"])["sessions"][0]["transcript"].take();
    let handed_back = || {
        let mut event = json!({"session_id": "a", "transcript_path": transcript, "cwd": sandbox.project()});
        event["hook_event_name"] = json!("PreCompact");
        hook(&sandbox, &event);
        (event["hook_event_name"], event["source"]) = (json!("SessionStart"), json!("compact"));
        hook(&sandbox, &event)
    };
    let text = handed_back();
    assert!(text.contains(TASK) && text.contains("Handle tabs too") && !text.contains("--run-dir"), "{text}");
    std::fs::remove_dir_all(run).unwrap();
    assert!(handed_back().contains("Handle tabs too"));
}
