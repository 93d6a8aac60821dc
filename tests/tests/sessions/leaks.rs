//! Credentials, control characters and flags that must not pass unnoticed.

use handover_display_testkit::Sandbox;
use serde_json::json;

use crate::checkpoint::pages;
use crate::{hook, json_of, refusal, run, text};

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && c != '\n')
}

#[test]
fn a_credential_in_a_transcript_is_redacted_wherever_a_cut_falls() {
    let (sandbox, token) = (Sandbox::new(), format!("glpat-{}", "a1B2".repeat(5)));
    let said = |words: String| format!("{}\n", json!({"type": "user", "message": {"content": words}}));
    // A later message keeps its last 1500 bytes.
    let cut =
        |shift: usize| said(format!("{} Bearer hunter22hunter22 {}", "a ".repeat(2000), "b".repeat(1475 + shift)));
    sandbox.write(
        "t.jsonl",
        said(format!("Use {token} or Bearer hunter22hunter22")) + &(0..12).map(cut).collect::<String>(),
    );
    let (brief, recent) = pages(&sandbox, &["--transcript", "../t.jsonl"]);
    assert!(brief.contains("Use [redacted] or Bearer [redacted]") && brief.contains("bytes left out"));
    assert!(!(brief + &recent).contains("hunter22"));
}

#[test]
fn a_subagents_name_and_result_are_cleaned_before_they_are_filed() {
    let sandbox = Sandbox::new();
    let event = |name| json!({"hook_event_name": name, "session_id": "s", "cwd": sandbox.project()});
    let mut stop = event("SubagentStop");
    (stop["agent_type"], stop["agent_id"]) = (json!("Ex\u{1b}[2Jplore"), json!("a\u{9b}"));
    stop["last_assistant_message"] = json!(format!("glpat-{} and Bearer hunter22hunter22", "a1B2".repeat(5)));
    hook(&sandbox, &stop);
    let filed = &json_of(&sandbox, &["ledger", "list"])["handoffs"][0];
    assert_eq!((&filed["from"], &filed["content"]), (&json!("Explore"), &json!("[redacted] and Bearer [redacted]")));
    assert!(!has_controls(&hook(&sandbox, &event("SessionStart"))));
}

#[test]
fn a_status_lines_input_cannot_act_on_the_terminal() {
    let input = json!({"model": {"display_name": "Opus\u{1b}]0;x\u{7}\u{9b}2J\nforged"}});
    let shown = text(&run(&Sandbox::new(), &["statusline"], input.to_string()).stdout);
    assert_eq!(shown, "Opus\\u{1b}]0;x\\u{7}\\u{9b}2J\\nforged\n");
}

#[test]
fn odd_names_of_folders_and_sessions_stay_on_their_line_in_checkpoints_and_hooks() {
    let sandbox = Sandbox::new();
    let record = json!({"type": "user", "sessionId": "id\nSaved x\u{1b}", "message": {"content": "Paint"}});
    let transcript = sandbox.write("project/a\u{9b}2J\u{1b}\nSaved y/t.jsonl", record.to_string());
    let folder = transcript.parent().unwrap();
    let mut command = sandbox.command(crate::helper());
    let shown =
        text(&command.current_dir(folder).args(["checkpoint", "--transcript", "t.jsonl"]).output().unwrap().stdout);
    assert!(!has_controls(&shown) && shown.lines().count() == 3, "{shown:?}");

    let event = |name| json!({"hook_event_name": name, "source": "compact", "session_id": "s", "cwd": folder, "transcript_path": transcript});
    hook(&sandbox, &event("PreCompact"));
    let told = hook(&sandbox, &event("SessionStart"));
    assert!(told.contains("Paint") && !has_controls(&told), "{told:?}");
}

#[test]
fn no_flag_is_passed_over_in_silence() {
    let sandbox = Sandbox::new();
    let warning = |arguments: &[&str]| {
        let output = run(&sandbox, arguments, "{}");
        assert!(output.status.success());
        text(&output.stderr)
    };
    assert!(warning(&["hook", "--agent=emacs"]).contains("--agent=emacs"));
    assert!(warning(&["hook", "--agent", "opencode"]).contains("no command hooks"));
    assert_eq!(warning(&["hook", "--agent", "codex"]) + &warning(&["hook", "--agent=claude"]), "");
    assert!(refusal(&sandbox, &["statusline", "--json"]).contains("no JSON form"));
}
