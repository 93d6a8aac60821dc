//! Long transcripts in the agents' formats: a prompt, then turns of one command and its output.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

pub(crate) const GOAL: &str = "Fix the importer";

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
    let (output, arguments) = (command_output(), json!({"cmd": "grep -rn name src"}).to_string());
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
