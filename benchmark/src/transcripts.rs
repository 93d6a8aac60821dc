//! Long transcripts in the agents' formats: a prompt, then turns of one command and its output.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use handover_display_testkit::Sandbox;
use ruzstd::encoding::CompressionLevel;
use serde_json::{Value, json};

pub(crate) const GOAL: &str = "Fix the importer";
pub(crate) const CODEX_COMMAND: &str = "grep -rn name src";

/// About 8 kB, with the quotes and newlines that make JSON slow.
fn command_output() -> String {
    "src/importer.rs:41:    let name = row.get(\"name\").unwrap_or_default();\n".repeat(110)
}

/// Returns the last turn's number.
fn write(path: &Path, megabytes: usize, head: &[Value], turn: impl Fn(usize) -> Vec<Value>) -> usize {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut append = |records: &[Value]| {
        let text: String = records.iter().map(|record| format!("{record}\n")).collect();
        file.write_all(text.as_bytes()).unwrap();
        text.len()
    };
    let (mut written, mut turns) = (append(head), 0);
    while written < megabytes * 1_000_000 {
        turns += 1;
        written += append(&turn(turns));
    }
    // Or the system would write it out during the samples.
    file.into_inner().unwrap().sync_all().unwrap();
    turns
}

/// Returns the last command that was run.
pub(crate) fn claude(path: &Path, megabytes: usize) -> String {
    let uuid = |number: usize| format!("00000000-0000-4000-8000-{number:012}");
    let record = |number: usize, role: &str, content: Value| {
        let (parent, message) = (number.checked_sub(1).map(uuid), json!({"role": role, "content": content}));
        json!({"uuid": uuid(number), "parentUuid": parent, "type": role, "message": message})
    };
    let (output, command) = (command_output(), |turn| format!("grep -rn name part{turn}"));
    command(write(path, megabytes, &[record(0, "user", json!(GOAL))], |turn| {
        let id = format!("toolu_{turn}");
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command(turn)}});
        vec![
            record(2 * turn - 1, "assistant", json!([{"type": "text", "text": "I will look at the next part."}, call])),
            record(2 * turn, "user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
        ]
    }))
}

/// Its context window is 40% full.
pub(crate) fn codex(path: &Path, megabytes: usize) {
    let record = |kind: &str, payload: Value| json!({"type": kind, "payload": payload});
    let prompt = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": GOAL}]});
    let (output, arguments) = (command_output(), json!({"cmd": CODEX_COMMAND}).to_string());
    let usage = json!({"last_token_usage": {"total_tokens": 100_000}, "model_context_window": 250_000});
    write(path, megabytes, &[record("response_item", prompt)], |turn| {
        let id = format!("call_{turn}");
        let call = json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments});
        vec![
            record("response_item", call),
            record("event_msg", json!({"type": "token_count", "info": usage})),
            record("response_item", json!({"type": "function_call_output", "call_id": id, "output": output})),
        ]
    });
}

/// Replaces the file with a compressed one, and returns that.
pub(crate) fn compress(path: &Path) -> PathBuf {
    let packed = path.with_extension("jsonl.zst");
    let (source, target) = (BufReader::new(File::open(path).unwrap()), BufWriter::new(File::create(&packed).unwrap()));
    ruzstd::encoding::compress(source, target, CompressionLevel::Fastest);
    std::fs::remove_file(path).unwrap();
    packed
}

/// A Zstandard frame whose blocks each repeat a line feed 128 Ki times.
pub(crate) fn endless() -> Vec<u8> {
    [&b"\x28\xb5\x2f\xfd\x00\x38"[..], &b"\x02\x00\x10\n".repeat(819_200)].concat()
}

/// A session of the sandbox's project, where its agent keeps it: Claude Code's for an even number, else Codex's.
pub(crate) fn session(sandbox: &Sandbox, number: usize, turns: usize) {
    let (id, project, at) = (format!("session-{number}"), sandbox.project(), "2026-01-01T00:00:00Z");
    let (path, head, turn) = if number.is_multiple_of(2) {
        let said =
            |role, text: &str| json!({"type": role, "cwd": project, "timestamp": at, "message": {"content": text}});
        let folder = project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        (format!(".claude/projects/{folder}/{id}"), vec![said("user", GOAL)], said("assistant", &command_output()))
    } else {
        let record = |kind: &str, payload| json!({"type": kind, "timestamp": at, "payload": payload});
        let said =
            |role: &str, text: &str| record("response_item", json!({"type": "message", "role": role, "content": text}));
        let head = vec![record("session_meta", json!({"id": id, "cwd": project})), said("user", GOAL)];
        (format!(".codex/sessions/2026/01/01/rollout-{id}"), head, said("assistant", &command_output()))
    };
    let head: String = head.iter().map(|record| format!("{record}\n")).collect();
    sandbox.write(format!("home/{path}.jsonl"), head + &format!("{turn}\n").repeat(turns));
}
