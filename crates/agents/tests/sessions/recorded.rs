//! What a checkpoint makes of each agent's records.

use std::fs;

use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{ALL, append, checkpoint, place, task};

const GOAL: &str = "Make the importer accept quoted commas";
const CORRECTION: &str = "No, do not add a dependency";

#[test]
fn every_agents_session_gives_the_same_brief_and_stays_as_it_was() {
    for agent in ALL {
        let sandbox = Sandbox::new();
        let transcript = place(&sandbox, agent);
        let before = fs::read(&transcript).unwrap();
        let Checkpoint { brief, recent, .. } = checkpoint(&sandbox, &transcript);

        assert_eq!(brief.task.replace('"', ""), task("Now handle tabs too", GOAL), "{agent}");
        let said: Vec<_> = brief.decisions.iter().map(|text| text.replace('"', "")).collect();
        assert_eq!(said, [format!("The user later said: {CORRECTION}")], "{agent}");
        assert_eq!(brief.completed_steps, ["Rewrite split_row"], "{agent}");
        assert!(brief.remaining_steps[0].contains("had not answered"), "{agent}");
        assert!(brief.remaining_steps[1].starts_with("Add a test for quotes"), "{agent}");
        assert_eq!(brief.artifacts, ["Changed `import.rs`"], "{agent}");
        assert!(brief.current_state[0].contains("usage limit"), "{agent}");
        let commands = ["Ran `cat missing.csv`, which failed", "Ran `echo API_KEY=[redacted]`"];
        assert_eq!(brief.current_state.last_chunk().unwrap(), &commands, "{agent}");
        assert!(brief.quotes.iter().any(|quote| quote.text.contains("cat: missing.csv: No such file")), "{agent}");
        assert_eq!(brief.other_sections[0].heading, "Earlier summary of the session", "{agent}");
        assert_eq!(recent.matches("API_KEY=[redacted]").count(), 2, "{agent}: {recent}");
        assert!(!recent.contains("made-up-key") && !recent.contains("Perl"), "{agent}");
        assert!(fs::read(&transcript).unwrap() == before, "{agent}");
    }
}

#[test]
fn unknown_records_windows_line_ends_and_a_cut_off_last_line_change_nothing() {
    for agent in ["claude-code", "codex", "omp"] {
        let sandbox = Sandbox::new();
        let transcript = place(&sandbox, agent);
        let clean = checkpoint(&sandbox, &transcript);
        let unknown = "\r\n{\"type\":\"hologram\",\"message\":7,\"payload\":[]}\r\n\r\n[1]\r\n";
        let text = fs::read_to_string(&transcript).unwrap().replace('\n', unknown);
        fs::write(&transcript, [text.as_bytes(), b"{\"type\":\"user\",\"message\":{\"content\":\"\xed\x95"].concat())
            .unwrap();

        let mut read = checkpoint(&sandbox, &transcript);
        assert_eq!(read.brief.notes.last().unwrap(), "Records of the transcript that could not be read: 1.");
        read.brief.notes = clean.brief.notes.clone();
        assert_eq!(read, clean, "{agent}");
    }
}

#[test]
fn an_omp_handoff_on_an_abandoned_branch_is_left_out() {
    let sandbox = Sandbox::new();
    let transcript = place(&sandbox, "omp");
    let text = fs::read_to_string(&transcript).unwrap();
    let mut entries = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let handoff = entries.find(|entry| entry["method"] == "handoff").unwrap();
    let message = json!({"role": "user", "content": "Try another way"});
    append(
        &transcript,
        &[json!({"type": "message", "id": "new", "parentId": handoff["parentId"], "message": message})],
    );

    let brief = checkpoint(&sandbox, &transcript).brief;
    assert_eq!(brief.other_sections, []);
    assert_eq!(brief.task, task("Try another way", GOAL));

    let reset = json!({"type": "reset_boundary", "id": "clear", "parentId": "new"});
    append(&transcript, &[reset, json!({"type": "message", "id": "next", "parentId": "clear", "message": message})]);
    assert_eq!(checkpoint(&sandbox, &transcript).brief.task, "Try another way");
}

#[test]
fn opencodes_undone_messages_are_left_out() {
    let sandbox = Sandbox::new();
    let path = place(&sandbox, "opencode");
    let undo = "UPDATE session SET revert = json_object('messageID',
        (SELECT message_id FROM part WHERE data LIKE '%Now handle tabs%'))";
    rusqlite::Connection::open(&path).unwrap().execute(undo, []).unwrap();
    assert_eq!(checkpoint(&sandbox, &path).brief.task.replace('"', ""), task(CORRECTION, GOAL));
}

#[test]
fn opencodes_enormous_message_keeps_its_ends() {
    let sandbox = Sandbox::new();
    let path = place(&sandbox, "opencode");
    let grow = "UPDATE part SET data = json_set(data, '$.text', ?1) WHERE data LIKE '%Now handle tabs%'";
    rusqlite::Connection::open(&path).unwrap().execute(grow, [format!("START{}END", "x".repeat(5 << 20))]).unwrap();
    let task = checkpoint(&sandbox, &path).brief.task;
    assert!(task.starts_with("STARTxxx") && task.contains("xxxEND\n"), "{task:.80}");
}

#[test]
fn a_turn_that_an_older_codex_rolled_back_is_left_out() {
    let sandbox = Sandbox::new();
    let rollout = place(&sandbox, "codex");
    append(&rollout, &[json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}})]);
    assert_eq!(checkpoint(&sandbox, &rollout).brief.task, task(CORRECTION, GOAL));
}

#[test]
fn parallel_calls_and_words_typed_during_a_turn_are_kept_and_the_programs_own_are_not() {
    let sandbox = Sandbox::new();
    let record = |id: &str, parent: &str, kind: &str, content: Value| json!({"uuid": id, "parentUuid": parent, "type": kind, "message": {"content": content}});
    let call = |id: &str| json!([{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}}]);
    let result =
        |id: &str| json!([{"type": "tool_result", "tool_use_id": id, "content": "oops", "is_error": id == "b"}]);
    let queued = json!({"type": "queued_command", "prompt": "Use tabs", "origin": {"kind": "human"}});
    let path = sandbox.path("t.jsonl");
    append(
        &path,
        &[
            record("0", "", "user", json!("<command-name>/model</command-name><command-args>opus</command-args>")),
            record(
                "1",
                "0",
                "user",
                json!(
                    "<command-message>fix</command-message><command-name>/fix</command-name><command-args>#7</command-args>"
                ),
            ),
            record("2", "1", "assistant", call("a")),
            record("3", "2", "assistant", call("b")),
            record("4", "3", "user", result("b")),
            record("5", "2", "user", result("a")),
            json!({"uuid": "6", "parentUuid": "5", "type": "attachment", "attachment": queued}),
            record("7", "6", "user", json!("<task-notification>done</task-notification>")),
            record("8", "7", "user", json!("<div>keep this</div>")),
        ],
    );
    let brief = checkpoint(&sandbox, &path).brief;
    assert_eq!(brief.task, task("<div>keep this</div>", "/fix #7"));
    assert_eq!(brief.current_state, ["Ran `b`, which failed", "Ran `a`"]);
    assert_eq!(brief.decisions, ["The user later said: Use tabs"]);
}

#[test]
fn a_session_without_a_request_is_an_error() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("t.jsonl", r#"{"type":"session_meta","payload":{"id":"a"}}"#);
    let session = Session::from_transcript(&path, &sandbox.project(), &sandbox.vars()).unwrap();
    let error = Checkpoint::read(&session, &sandbox.vars(), &CheckpointOptions::default()).unwrap_err();
    assert!(error.message().contains("nothing to checkpoint"), "{error}");
}
