//! `checkpoint`, `hook`, `statusline`, `install` and `uninstall`, alone and inside real agents.

#![allow(clippy::unwrap_used, clippy::panic)]

mod cached;
mod chain;
mod checkpoint;
mod continuation;
mod decisions;
mod in_agents;
mod install;
mod install_mishaps;
mod leaks;
mod listing;
mod marketplace;
mod nudge;
mod own_session;
mod prune;
mod recording;
mod scene;
mod skills;
mod upgrade;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use handover_display_testkit::Sandbox;
use handover_display_tests::recorded_session;
use serde_json::Value;

fn helper() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_handover-display-under-test")).canonicalize().unwrap()
}

/// Runs the command with `input` on its standard input.
fn run(sandbox: &Sandbox, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut command = sandbox.command(helper());
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may have no use for its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The JSON that a successful command prints.
#[track_caller]
fn json_of(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(helper(), [arguments, &["--json"]].concat())).unwrap()
}

/// The message of a command that fails with exit 1 and prints nothing else.
#[track_caller]
fn refusal(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = run(sandbox, arguments, "");
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), String::new()));
    text(&output.stderr)
}

/// What the hook tells the model about `event`; empty if nothing.
#[track_caller]
fn hook(sandbox: &Sandbox, event: &Value) -> String {
    let output = run(sandbox, &["hook"], event.to_string());
    assert!(output.status.success());
    if output.stdout.is_empty() {
        return String::new();
    }
    let answer = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["hookSpecificOutput"];
    assert_eq!(answer["hookEventName"], event["hook_event_name"]);
    answer["additionalContext"].as_str().unwrap().to_owned()
}

/// Every file and folder below one of the sandbox's, with the files' content.
fn snapshot(sandbox: &Sandbox, folder: &str) -> Vec<(String, String)> {
    let listing = sandbox.run("find", [sandbox.path(folder)]);
    let mut entries: Vec<_> = listing.lines().map(|path| (path.to_owned(), sandbox.read(path))).collect();
    entries.sort();
    entries
}
