//! Verbs that run once and exit, beside the least that any program doing their job must pay.

use std::time::Duration;

use serde_json::json;

use crate::measure::alternate;
use crate::runner::Job;
use crate::stage::{Stage, cli_job, job, text};
use crate::table::{Table, Target};
use crate::transcripts;

const SESSION: &str = "5e42e127-0570-4076-9778-41e4bf80c15b";

fn beside_true(table: &mut Table, stage: &Stage, name: &str, work: &dyn Fn() -> Duration) {
    let nothing = job(if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" }, &[""; 0]);
    let [ours, floor] = alternate(501, [work, &|| stage.run_job(&nothing).printing("")]);
    table.compare((name, &ours), ("starting `/bin/true`", &floor), Target::AtMost(2.0));
}

fn beside_git(table: &mut Table, stage: &Stage, name: &str, work: &dyn Fn() -> Duration) {
    let git = |args: &[&str], expected| stage.run_job(&job("git", args)).printing(expected);
    let both = || git(&["status"], "modified:") + git(&["diff", "--stat"], "files changed");
    let [ours, floor] = alternate(201, [work, &both]);
    table.compare((name, &ours), ("`git status`, then `git diff --stat`", &floor), Target::AtMost(2.0));
}

pub(super) fn validate(table: &mut Table) {
    let stage = Stage::new();
    let (run_dir, _) = stage.init();
    stage.ready(&run_dir);
    let validate = || stage.cli(&["validate", "--run-dir", &run_dir]).printing(r#""complete": true"#);
    beside_true(table, &stage, "`validate`", &validate);
}

/// The hook that runs on every prompt, in a session whose context window is 40% full.
pub(super) fn hook(table: &mut Table) {
    for (agent, file) in [("Claude Code", format!("{SESSION}.jsonl")), ("Codex", format!("rollout-{SESSION}.jsonl"))] {
        let stage = Stage::new();
        let transcript = stage.path("home").join(file);
        if agent == "Codex" {
            transcripts::codex(&transcript, 500);
        } else {
            transcripts::claude(&transcript, 500);
            stage.write(format!("home/.cache/claude-statusline/context-{SESSION}.json"), r#"{"used_percentage":40}"#);
        }
        let event = json!({
            "hook_event_name": "UserPromptSubmit",
            "session_id": SESSION,
            "transcript_path": text(transcript),
            "cwd": text(stage.project()),
            "prompt": "Carry on",
        });
        let mut hook = Job { stdin: Some(stage.write("event.json", event.to_string())), ..cli_job(&["hook"]) };
        beside_true(table, &stage, &format!("`hook`, 500 MB of {agent}"), &|| stage.run_job(&hook).printing(""));

        // The hook is silent below its threshold and after any failure. This tells the two apart.
        hook.vars.push(("HANDOFF_USAGE_THRESHOLD".to_owned(), "30".to_owned()));
        stage.run_job(&hook).printing("40% full");
    }
}

pub(super) fn init(table: &mut Table) {
    let stage = Stage::new();
    beside_git(table, &stage, "`init`", &|| stage.init().1);
}

pub(super) fn ready(table: &mut Table) {
    let stage = Stage::new();
    beside_git(table, &stage, "`ready`", &|| stage.ready(&stage.init().0));
}
