//! Below the limits, the peak of resident memory is a small multiple of the input, whatever its shape.

#![allow(clippy::print_stderr)]

use handover_display_tests::{World, system_tool, world};
use serde_json::json;

use crate::{objects, with_a_run};

const MB: usize = 1_000_000;
const GOAL: &str = "## Goal\nShip\n";
const STEPS: &str = "## Goal\nShip\n## Next steps\n";
/// Prints the exit code and the peak of a command. One that this large process started would count from our own peak.
const MEASURE: &str = "import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))";

/// Runs the command with `project/input` as its stdin. It must take at most `most` MB more than `ledger list` in an
/// empty folder does.
#[track_caller]
fn assert_takes(world: &World, words: &str, code: usize, most: usize) {
    let Some(python) = system_tool("/usr/bin/python3") else { return };
    world.write("tmp/measure.py", MEASURE);
    let measure = |words: &str| {
        let script = world.path("tmp/measure.py");
        let ran =
            world.sh(&format!("'{}' -IS '{}' handover-display {words} <input", python.display(), script.display()));
        let figures: Vec<usize> = ran.stdout.split_whitespace().map(|figure| figure.parse().unwrap()).collect();
        (figures[0], figures[1], ran.stderr)
    };
    let ((_, floor, _), (exit, peak, said)) = (measure("ledger list --data-dir none"), measure(words));
    let taken = peak.saturating_sub(floor) / MB;
    eprintln!("{words}: {taken} MB over {}", floor / MB);
    assert!(exit == code && taken <= most, "{words}: exit {exit} with {taken} MB. {said:.2000}");
}

/// `start`, then `piece` up to 4 MB.
fn filled(start: &str, piece: &str) -> String {
    start.to_owned() + &piece.repeat(4 * MB / piece.len())
}

#[track_caller]
fn assert_resumed(start: &str, piece: &str, most: usize) -> World {
    let world = world!();
    world.write("project/input", filled(start, piece));
    assert_takes(&world, "note resume --path input", 0, most);
    world
}

#[test]
fn a_note_of_tiny_items() {
    let world = assert_resumed(&format!("{GOAL}## Notes\n"), "- a\n", 40);
    // The peak includes the pages of code that are mapped, of which `start` runs much more than the floor does.
    assert_takes(&world, "start --backend artifact --target demo --brief input", 4, 80);
}

#[test]
fn a_note_of_blank_lines() {
    assert_resumed(GOAL, "\n", 40);
}

#[test]
fn a_note_of_headings() {
    assert_resumed(GOAL, "## a\n", 40);
}

#[test]
fn a_note_of_nested_items() {
    let nested: String = (0..400).map(|depth| format!("{}- a\n", "  ".repeat(depth))).collect();
    assert_resumed(&format!("{GOAL}## Notes\n"), &nested, 40);
}

#[test]
fn a_note_with_one_row_of_a_table() {
    assert_resumed(&format!("{STEPS}|a|b|\n|-|-|\n"), "|a", 60);
}

#[test]
fn a_note_with_one_line_of_marks() {
    let world = assert_resumed(&format!("{STEPS}- "), "**a~~\"\"", 40);
    assert_takes(&world, "note save --brief input", 0, 60);
}

#[test]
fn a_hook_holds_one_entry_of_the_ledger_at_a_time() {
    let world = world!();
    let entry = json!({"kind": "handoff", "id": "one", "at": "2999-01-01T00:00:00Z", "content": filled("", "word ")});
    world.write("project/.omx/ledger/run.jsonl", format!("{entry}\n").repeat(8));
    let event = json!({"session_id": "session", "hook_event_name": "SessionStart", "cwd": world.project()});
    world.write("project/input", event.to_string());
    assert_takes(&world, "hook --agent claude", 0, 20);
    assert_takes(&world, "ledger list --to nobody", 0, 20);
}

#[test]
fn a_transcripts_line() {
    let world = world!();
    let prompt = json!({"type": "user", "uuid": "1", "message": {"role": "user", "content": "Fix the importer"}});
    let lines = [45_000, 140_000].map(|count| objects(r#"{"type": "other", "more": "#, count));
    let transcript = world.write("tmp/session.jsonl", format!("{prompt}\n{}", lines.concat()));
    let event = json!({
        "session_id": "session", "hook_event_name": "PreCompact", "cwd": world.project(), "transcript_path": transcript,
    });
    world.write("project/input", event.to_string());
    assert_takes(&world, "hook --agent claude", 0, 50);
    assert!(world.path("project/.omx/checkpoints").is_dir());
}

#[test]
fn a_marker() {
    let world = with_a_run();
    world.write("project/input", "");
    world.write(
        "project/run/targets/demo/ready.json",
        objects(&(filled("{\"summary\": \"", "a") + "\", \"more\": "), 4_000),
    );
    assert_takes(&world, "validate --run-dir run", 1, 20);
}

#[test]
fn a_hosts_reply_of_tiny_lines() {
    let world = world!();
    world.write("project/input", "");
    world.write("home/reply", filled("%1 1 1 1 0 2000 80 24 0 0\n", "a\n"));
    world.script("tmux", r#"cat "$HOME/reply"; for last; do :; done; echo "$last""#);
    assert_takes(&world, "read hd1.tmux.WyIvc29ja2V0IiwiJTEiLCIxLjEuMSJd", 0, 25);
}
