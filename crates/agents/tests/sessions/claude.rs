//! Records as Claude Code writes them.

use serde_json::{Value, json};

pub(crate) fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

pub(crate) fn reply(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": text}})
}

pub(crate) fn call(tool: &str, input: Value, output: &str, is_error: bool) -> [Value; 2] {
    let call = json!({"type": "tool_use", "id": "x", "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": "x", "content": output, "is_error": is_error});
    [
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "user", "message": {"content": [result]}}),
    ]
}

pub(crate) fn command(line: &str, output: &str, is_error: bool) -> [Value; 2] {
    call("Bash", json!({"command": line}), output, is_error)
}

pub(crate) fn edit(path: &str) -> [Value; 2] {
    call("Write", json!({"file_path": path}), "written", false)
}
