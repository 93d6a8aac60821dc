//! What `hook` does around a compaction, a `/clear`, a subagent and a new session.

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{hook, json_of, recorded_session, snapshot};

fn event(sandbox: &Sandbox, name: &str, session: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = json!(name);
    fields["session_id"] = json!(session);
    fields["cwd"] = json!(sandbox.project());
    hook(sandbox, &fields)
}

fn start(sandbox: &Sandbox, session: &str, source: &str) -> String {
    event(sandbox, "SessionStart", session, json!({"source": source}))
}

#[test]
fn only_the_compacted_session_gets_its_checkpoint_back_and_only_once() {
    let sandbox = Sandbox::new();
    let transcript = recorded_session(&sandbox);
    assert_eq!(event(&sandbox, "PreCompact", "s1", json!({"transcript_path": transcript})), "");
    // The compaction may yet be cancelled.
    assert_eq!(event(&sandbox, "UserPromptSubmit", "s1", json!({})), "");
    assert_eq!(start(&sandbox, "s2", "compact") + &start(&sandbox, "s2", "clear"), "");

    let told = start(&sandbox, "s1", "compact");
    assert!(told.contains("do not add a dependency") && told.contains("- Add a test for quotes"), "{told}");
    assert!(sandbox.read(told.split('`').nth(1).unwrap()).contains("No such file"));
    assert_eq!(start(&sandbox, "s1", "compact"), "");
}

#[test]
fn a_long_checkpoint_and_a_full_ledger_together_stay_under_the_agents_limit() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let said = |number| {
        let words = format!("Rule {number}: {}", "keep every row. ".repeat(100));
        format!("{}\n", json!({"type": "user", "message": {"content": words}}))
    };
    let transcript = sandbox.write("long.jsonl", (0..10).map(said).collect::<String>());
    event(&sandbox, "PreCompact", "s1", json!({"transcript_path": transcript}));
    for number in 0..10 {
        json_of(&sandbox, &["ledger", "send", "--to", "claude-code", &format!("{number} {}", "검토 ".repeat(70))]);
    }
    let told = start(&sandbox, "s1", "compact");
    assert!(told.len() < 10_000, "{}", told.len());
    assert!(
        told.contains("checkpoint.md") && told.contains("Rule 9") && told.matches(" 검토 검토").count() > 300,
        "{told}"
    );
}

#[test]
fn codex_gets_it_at_its_next_prompt_and_its_subagents_do_not() {
    let sandbox = Sandbox::new();
    event(&sandbox, "PreCompact", "s1", json!({"transcript_path": recorded_session(&sandbox), "turn_id": "1"}));
    assert_eq!(event(&sandbox, "UserPromptSubmit", "s1", json!({"turn_id": "2", "agent_id": "a"})), "");
    assert!(event(&sandbox, "UserPromptSubmit", "s1", json!({"turn_id": "3"})).contains("quoted commas"));
}

#[test]
fn a_clear_offers_one_line_in_the_tab_where_the_user_ran_checkpoint() {
    let mut sandbox = Sandbox::new();
    let transcript = recorded_session(&sandbox);
    let enter = |sandbox: &mut Sandbox, pane: &str, pid: &str| {
        sandbox.set("TMUX_PANE", pane);
        sandbox.set("CLAUDE_PID", pid);
    };
    enter(&mut sandbox, "%1", "100");
    event(&sandbox, "PreCompact", "s1", json!({"transcript_path": transcript}));
    assert_eq!(start(&sandbox, "s2", "clear"), "");

    let report = json_of(&sandbox, &["checkpoint"]);
    for (pane, pid, source) in [("%2", "200", "clear"), ("%1", "200", "clear"), ("%1", "100", "startup")] {
        enter(&mut sandbox, pane, pid);
        assert_eq!(start(&sandbox, "s3", source), "");
    }
    let offer = start(&sandbox, "s4", "clear");
    assert!(offer.contains(report["path"].as_str().unwrap()) && offer.lines().count() == 1, "{offer}");
    assert_eq!(start(&sandbox, "s5", "clear"), "");
}

#[test]
fn a_subagents_result_is_filed_for_review_and_a_new_session_is_told() {
    let sandbox = Sandbox::new();
    sandbox.init_repository();
    let stop = |kind: &str, message: &str| {
        let fields = json!({"agent_id": "a1", "agent_type": kind, "last_assistant_message": message});
        assert_eq!(event(&sandbox, "SubagentStop", "s1", fields), "");
    };
    let before = snapshot(&sandbox, "");
    assert_eq!(start(&sandbox, "s1", "startup"), "");
    stop("", "A summary for a compaction");
    stop("Explore", " ");
    assert_eq!(snapshot(&sandbox, ""), before);

    stop("Explore", "The bug is in split_row. TOKEN=abcdef123");
    let listed = json_of(&sandbox, &["ledger", "list"]);
    let [filed] = &listed["handoffs"].as_array().unwrap()[..] else { panic!("{listed}") };
    let fields = ["from", "to", "action", "task_id", "content"].map(|key| filed[key].as_str().unwrap());
    assert_eq!(fields, ["Explore", "claude-code", "review", "a1", "The bug is in split_row. TOKEN=[redacted]"]);

    let before = snapshot(&sandbox, "");
    let told = start(&sandbox, "s2", "startup");
    for known in [&listed["run_id"], &filed["id"], &filed["content"]] {
        assert!(told.contains(known.as_str().unwrap()), "{told}");
    }
    assert_eq!(snapshot(&sandbox, ""), before);
}
