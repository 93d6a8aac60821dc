//! Notes, the ledger, and briefs that become handovers, through the built command.

#![allow(clippy::unwrap_used, clippy::panic)]

mod into_handover;
mod ledger;
mod saving;
mod session;
mod shared;

use std::path::PathBuf;

use handover_display_tests::{World, repository, world};

const CLAUDE_SESSION: &str = "a1026e23-3377-4bfd-be7a-b45eae8b5236";

/// A world whose project is a repository with one commit.
fn project() -> World {
    let world = world!();
    world.init_repository();
    world
}

fn sample(name: &str) -> String {
    repository().join(format!("fixtures/notes/{name}.md")).to_str().unwrap().into()
}

/// Gives the project a session that Claude Code really recorded, and returns its transcript.
fn claude_session(world: &World) -> PathBuf {
    let recorded = repository().join(format!("fixtures/transcripts/claude/{CLAUDE_SESSION}.jsonl"));
    let recorded = std::fs::read_to_string(recorded).unwrap();
    let mut records = recorded.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let recorded_in = records.find_map(|record| record["cwd"].as_str().map(str::to_owned)).unwrap();
    let project = world.project().to_str().unwrap().to_owned();
    let folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write(
        format!("home/.claude/projects/{folder}/{CLAUDE_SESSION}.jsonl"),
        recorded.replace(&recorded_in, &project),
    )
}
