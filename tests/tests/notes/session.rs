//! `note session`. The tests with real agents run the resume commands.

use crate::{CLAUDE_SESSION, claude_session, project};

const SAVE: &str = "handover-display note session --task Ship --remaining Test --json";

#[test]
fn it_binds_to_the_sessions_own_id_at_the_top_of_the_repository() {
    let mut world = project();
    let transcript = claude_session(&world);
    world.set("CLAUDECODE", "1");
    world.set("CLAUDE_CODE_SESSION_ID", CLAUDE_SESSION);
    let saved = world.sh(&format!("mkdir sub && cd sub && {SAVE} --do-not-redo Regex")).ok().json();
    let path = world.path(format!("project/handoff-{CLAUDE_SESSION}.md"));
    assert_eq!(saved["path"], path.to_str().unwrap());

    let note = world.read(path);
    assert!(note.starts_with("# Handoff — Ship @ 2"), "{note}");
    assert!(note.lines().nth(1).unwrap().starts_with(&format!("written by session {CLAUDE_SESSION} @ ")));
    let headings: Vec<_> = note.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(headings, ["Session", "Goal", "Done", "In flight", "Next steps", "Verify", "Do not redo", "Context"]);
    let way_back = format!("\nsession file: {}\nresume: claude --resume {CLAUDE_SESSION}\n\n", transcript.display());
    assert!(note.contains(&way_back) && note.contains("## Do not redo\n\n- Regex\n"), "{note}");
}

#[test]
fn taking_the_newest_session_is_said() {
    let mut world = project();
    let transcript = claude_session(&world);
    // Its last record makes it recent.
    world.write(&transcript, world.read(&transcript) + "{\"timestamp\":\"2999-01-01T00:00:00Z\"}\n");
    world.set("CLAUDECODE", "1");
    let saved = world.sh(SAVE).ok().json();
    assert_eq!(saved["session_id"], CLAUDE_SESSION);
    assert!(saved["warnings"][0].as_str().unwrap().contains("newest"));
    assert!(world.read(saved["path"].as_str().unwrap()).contains("\ncaution: "));
}

#[test]
fn an_unknown_agent_gets_no_resume_command() {
    let world = project();
    claude_session(&world);
    let saved = world.sh(SAVE).ok().json();
    assert!(saved["resume"].is_null() && saved["transcript"].is_null());
    let note = world.read(saved["path"].as_str().unwrap());
    assert!(note.contains("no resume") && !note.contains("\nresume:"), "{note}");
    assert_eq!(world.cli(&["note", "resume", "--json"]).ok().json()["path"], saved["path"]);
}

#[test]
fn a_note_with_no_next_step_is_refused() {
    let world = project();
    world.cli(&["note", "session", "--task", "Ship", "--remaining", " "]).refused("needs a next step");
    assert_eq!(world.git(&["status", "--short"]), "");
}
