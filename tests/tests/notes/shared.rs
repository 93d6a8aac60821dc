//! `note save` and `note resume`.

use handover_display_tests::world;
use serde_json::json;

use crate::{project, sample};

#[test]
fn save_writes_the_exact_template() {
    let mut world = project();
    world.set("CLAUDECODE", "1");
    let saved = world.sh("handover-display note save --task 'Import CSV' --title Import --model m --status blocked \
        --completed Tokenizer --state Compiles --remaining One --remaining Two --question Why? --verify 'cargo test'");
    let note = world.read("project/HANDOFF.md");
    let time = note.lines().nth(3).unwrap().strip_prefix("timestamp: ").unwrap();
    assert_eq!(time.replace(char::is_numeric, "0"), "0000-00-00T00:00:00Z");
    let (cwd, commit) = (world.project().display().to_string(), world.git(&["rev-parse", "--short", "HEAD"]));
    let expected = format!(
        "---\ntool: claude-code\nmodel: m\ntimestamp: {time}\ncwd: {cwd}\ngit_branch: main\ngit_commit: {commit}\n\
         status: blocked\n---\n\n# Handoff: Import\n\n## Goal\n\nImport CSV\n\n## Done so far\n\n- Tokenizer\n\n\
         ## Current state\n\n- Compiles\n\n## Next steps\n\n1. One\n2. Two\n\n## Key files & references\n\n- (none)\n\n\
         ## Open questions / gotchas\n\n- Why?\n\n## How to verify / run\n\n- cargo test\n"
    );
    assert_eq!(note, expected);
    assert!(saved.ok().stdout.starts_with(&format!("Saved {cwd}/HANDOFF.md\nStatus: blocked\n")));
    assert!(world.panes().is_empty() && !world.path("project/.omx").exists());
}

#[test]
fn the_printed_command_picks_the_note_up() {
    let world = world!();
    let saved = world.cli(&["note", "save", "--task", "Ship", "--remaining", "Test", "--path", "it's $HOME.md"]).ok();
    assert!(world.read("project/it's $HOME.md").contains("\ngit_branch: n/a\ngit_commit: n/a\n"));
    let command = saved.stdout.lines().find_map(|line| line.strip_prefix("In the other agent, run: ")).unwrap();
    let resumed = world.sh(command).ok().stdout;
    assert!(resumed.contains("Goal:\nShip\n") && resumed.contains("Next steps:\n1. Test\n"), "{resumed}");
    assert!(resumed.contains("not a git repository"), "{resumed}");
}

#[test]
fn aliases_work_and_the_previous_note_is_kept() {
    let world = project();
    for (save, resume) in [("out", "in"), ("保存", "接续"), ("交接", "恢复")] {
        assert_eq!(world.cli(&["note", save, "--task", save, "--json"]).ok().json()["mode"], "save");
        let resumed = world.cli(&["note", resume, "--json"]).ok().json();
        assert_eq!(
            [&resumed["mode"], &resumed["goal"], &resumed["drift"]],
            [&json!("resume"), &json!(save), &json!([])]
        );
    }
    assert!(world.read("project/HANDOFF.prev.md").contains("## Goal\n\n保存\n"));
}

#[test]
fn with_no_mode_it_says_why() {
    let world = project();
    world.cli(&["note"]).refused("nothing to resume");
    let first = world.cli(&["note", "--tool", "codex", "--task", "One"]).ok().stdout;
    assert!(first.starts_with("Mode: save, because there is no HANDOFF.md yet.\n"), "{first}");
    let other = world.cli(&["note", "--tool", "claude-code", "--task", "Two", "--json"]).ok().json();
    assert_eq!([&other["mode"], &other["goal"], &other["tool"]], ["resume", "One", "codex"]);
    assert!(other["reason"].as_str().unwrap().contains("another tool, codex; nothing was saved"));
    assert_eq!(world.cli(&["note", "--tool", "codex", "--json"]).ok().json()["mode"], "resume");
}

#[test]
fn resume_reports_drift_with_both_values() {
    let world = project();
    world.write("project/a.txt", "two\n");
    let resumed = world.cli(&["note", "resume", "--path", &sample("shared"), "--json"]).ok().json();
    let drift = json!([
        {"kind": "branch", "recorded": "fix/csv", "current": "main"},
        {"kind": "commit", "recorded": "0012e45", "current": world.git(&["rev-parse", "--short", "HEAD"])},
        {"kind": "uncommitted", "recorded": "(not listed)", "current": "a.txt"},
    ]);
    assert_eq!(resumed["drift"], drift);
    assert_eq!(resumed["next_steps"], json!(["Fix the last row", "Add a test"]));
    let text = world.cli(&["note", "resume", "--path", &sample("shared")]).ok().stdout;
    assert!(text.contains("Handed off by claude-code") && text.contains("was fix/csv and is now main"), "{text}");
}

#[test]
fn what_is_missing_is_said() {
    let world = project();
    world.cli(&["note", "resume"]).refused("there is nothing to resume");
    assert_eq!(world.cli(&["note", "resume", "--json"]).exits(1).error()["kind"], "invalid_input");
    world.cli(&["note", "save"]).refused("the task is empty");
    world.cli(&["note", "save", "--task", "x", "--cwd", "typo"]).refused("typo");
    world.cli(&["note", "save", "--task", "x", "--status", "late"]).exits(2);
    assert_eq!(world.git(&["status", "--short"]), "");
    world.write("project/HANDOFF.md", "## Goal\nShip\n");
    assert!(world.cli(&["note", "resume"]).ok().stdout.contains("no next step was found"));
}
