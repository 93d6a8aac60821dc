//! The files of a run, which anyone who can write the project can write.

use std::path::{Path, PathBuf};

use handover_display_core::{Context, Registry};
use handover_run::{Handover, Run, Verdict};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::setting::{block_on, holds, home_with, records, write};

const TOKEN: &str = "0123456789abcdefghijklmn";
const MOST_ROUNDS: usize = 3;

/// A run whose offer has these keys besides, and whose `files` each hold a line of `input`.
fn run_with(mut offer: Value, files: &[&str], input: &[u8]) -> (TempDir, PathBuf) {
    let usual = json!({"schema_version": 1, "run_id": "run", "cwd": "/work", "token": TOKEN});
    offer.as_object_mut().unwrap().extend(usual.as_object().unwrap().clone());
    let (home, _, file) = home_with("run/handoff.json", offer.to_string().as_bytes());
    let dir = file.parent().unwrap().to_owned();
    files.iter().zip(input.split(|byte| *byte == b'\n')).for_each(|(name, line)| write(&dir.join(name), line));
    (home, dir)
}

/// No name in an offer leads out of its run.
pub(crate) fn offer(input: &[u8]) {
    let (_home, _, file) = home_with("run/handoff.json", input);
    let Ok(validation) = Run::load(file.parent().unwrap()).map(|run| run.validate()) else { return };
    assert!(!validation.complete);
    for name in validation.targets.keys().chain([&validation.run_id]) {
        assert_eq!(Path::new(name).file_name(), Some(name.as_ref()));
    }
}

/// A run is complete only if its ACK, its confirmation and its READY each have its token and their own status.
pub(crate) fn markers(input: &[u8]) {
    let files = ["targets/one/ack.json", "source-confirmed.json", "targets/one/ready.json"];
    let (_home, dir) = run_with(json!({"handshake": "verified", "targets": [{"name": "one"}]}), &files, input);
    if Run::load(&dir).unwrap().validate().complete {
        let markers = records(input);
        for (index, status) in ["acknowledged", "confirmed", "ready"].into_iter().enumerate() {
            assert!(markers[index]["token"] == TOKEN && markers[index]["status"] == status, "{}", markers[index]);
        }
        assert_eq!(markers[1]["confirmed_at"], markers[2]["saw_source_confirmed_at"]);
    }
}

/// Rounds are numbered in turn up to their limit, only a reviewer has a verdict, and an executor's `done` has none.
pub(crate) fn rounds(input: &[u8]) {
    let targets = json!([{"name": "maker", "role": "executor"}, {"name": "critic", "role": "reviewer"}]);
    let review = json!({"executor": "targets", "rounds": MOST_ROUNDS});
    let files = ["rounds/events.json", "rounds/1-maker.json", "rounds/1-critic.json"];
    let (home, dir) = run_with(json!({"handshake": "fast", "targets": targets, "review": review}), &files, input);
    let context = Context::new([("HOME", home.path()), ("PATH", home.path())], home.path());
    let handover = Handover::new(context, Registry::new(), "/opt/handover-display").unwrap();
    let report = block_on(handover.status(dir)).unwrap();

    assert!(report.reviewed.rounds.len() <= MOST_ROUNDS);
    for (number, round) in (1..).zip(&report.reviewed.rounds) {
        assert!(round.round == number && round.verdicts.keys().all(|name| name == "critic"), "{round:?}");
    }
    // Outside a repository, no approval is of the present tree.
    assert_ne!(report.reviewed.verdict, Some(Verdict::Approve));
    if let Some(done) = &report.validation.targets["maker"].done {
        assert!(done.verdict.is_none() && holds(&records(input)[1], TOKEN), "{done:?}");
    }
}
