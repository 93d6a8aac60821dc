//! The `sessions` command.

use handover_display_testkit::Sandbox;
use serde_json::json;

use crate::{helper, json_of, recorded_session};

#[test]
fn it_lists_the_projects_sessions_or_all_with_no_credential_or_control_character() {
    let sandbox = Sandbox::new();
    assert_eq!(json_of(&sandbox, &["sessions"]), json!({"sessions": []}));
    let transcript = recorded_session(&sandbox);
    let words = format!("Log in\x1b[2J with ghp_{}\nand more", "a1".repeat(18));
    let said =
        json!({"type": "user", "cwd": "/else", "timestamp": "2020-01-02T03:04:05.6Z", "message": {"content": words}});
    let other = sandbox.write("home/.claude/projects/-else/other.jsonl", said.to_string());

    let all = json_of(&sandbox, &["sessions", "--all"])["sessions"].take();
    let expected = json!({
        "id": "other", "agent": "claude-code", "updated_at": "2020-01-02T03:04:05Z", "task": "Log in with [redacted]",
        "transcript": other, "directory": "/else",
    });
    assert_eq!((&all[0]["transcript"], &all[1]), (&json!(transcript), &expected));
    assert_eq!(json_of(&sandbox, &["sessions"])["sessions"], json!([all[0]]));
    let shown = sandbox.run(helper(), ["sessions", "--all"]);
    assert!(shown.ends_with("claude-code  2020-01-02T03:04:05Z  Log in with [redacted]\n  in /else"), "{shown}");

    for name in ["claude", &all[0]["id"].as_str().unwrap()[..4]] {
        assert_eq!(json_of(&sandbox, &["checkpoint", "--session", name])["session_id"], all[0]["id"]);
    }
}
