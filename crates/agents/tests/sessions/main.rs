//! Finding sessions and reading their transcripts, on those that real agents wrote.

#![allow(clippy::unwrap_used, clippy::panic)]

mod actions;
mod claude;
mod lookup;
mod recorded;
mod requests;
mod rollouts;
mod selection;

use std::fs;
use std::path::{Path, PathBuf};

use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
use handover_brief::Brief;
use handover_display_testkit::{Sandbox, repository};
use serde_json::Value;

const ALL: [&str; 4] = ["claude-code", "codex", "opencode", "omp"];

/// Puts a recorded session where its agent keeps it, as one of the sandbox's project. Returns its last file.
fn place(sandbox: &Sandbox, agent: &str) -> PathBuf {
    let project = sandbox.project().to_str().unwrap().to_owned();
    let (name, folder) = match agent {
        "claude-code" => ("claude", format!(".claude/projects/{}", project.replace('/', "-"))),
        "codex" => ("codex", ".codex/sessions/2026/01/02".into()),
        "omp" => ("omp", ".omp/agent/sessions/-project".into()),
        _ => ("opencode", ".local/share/opencode".into()),
    };
    let recorded = fs::read_dir(repository().join("fixtures/transcripts").join(name)).unwrap();
    let mut files: Vec<_> = recorded.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let moved = |text: &str| text.replace("/sandbox/project", &project);
    let mut placed = PathBuf::new();
    for file in &files {
        let mut text = moved(&fs::read_to_string(file).unwrap());
        // A Codex rollout names a byte of the one before it, which the longer path has moved.
        if let Some((_, rest)) = text.split_once("\"end_byte_offset\":") {
            let offset: usize = rest.split(',').next().unwrap().parse().unwrap();
            let now = moved(&fs::read_to_string(&files[0]).unwrap()[..offset]).len();
            text = text.replace(&format!("offset\":{offset},"), &format!("offset\":{now},"));
        }
        if agent == "opencode" {
            placed = sandbox.write(format!("home/{folder}/opencode.db"), "");
            let database = rusqlite::Connection::open(&placed).unwrap();
            database.execute_batch(&format!("PRAGMA foreign_keys = OFF; BEGIN; {text} COMMIT;")).unwrap();
        } else {
            placed = sandbox.write(Path::new("home").join(&folder).join(file.file_name().unwrap()), text);
        }
    }
    placed
}

fn append(path: &Path, records: &[Value]) {
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    fs::write(path, fs::read_to_string(path).unwrap_or_default() + &lines).unwrap();
}

fn checkpoint_with(sandbox: &Sandbox, transcript: &Path, options: &CheckpointOptions) -> Checkpoint {
    let session = Session::from_transcript(transcript, &sandbox.project(), &sandbox.vars()).unwrap();
    let checkpoint = Checkpoint::read(&session, &sandbox.vars(), options).unwrap();
    checkpoint.brief.check().unwrap();
    checkpoint
}

fn checkpoint(sandbox: &Sandbox, transcript: &Path) -> Checkpoint {
    checkpoint_with(sandbox, transcript, &CheckpointOptions::default())
}

/// The brief of a transcript with these records.
fn brief_of(records: &[Value]) -> Brief {
    let sandbox = Sandbox::new();
    append(&sandbox.path("t.jsonl"), records);
    checkpoint(&sandbox, &sandbox.path("t.jsonl")).brief
}

/// The brief of one of the small transcripts that each stand for a kind.
fn brief_of_case(name: &str) -> Brief {
    checkpoint(&Sandbox::new(), &repository().join("fixtures/transcripts/cases").join(name)).brief
}

/// The Task section of a session with two requests or more.
fn task(latest: &str, opening: &str) -> String {
    format!("{latest}\n\nThe work began with this request:\n\n{opening}")
}
