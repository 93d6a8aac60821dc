//! Ten times the input should cost no more than about ten times the time.

use serde_json::{Value, json};

use crate::measure::alternate;
use crate::stage::{Stage, text};
use crate::table::{Table, Target};
use crate::transcripts;

pub(super) fn checkpoint(table: &mut Table) {
    let stage = Stage::new();
    let [large, small] = [500, 50].map(|megabytes| {
        let path = stage.path(format!("{megabytes}.jsonl"));
        (transcripts::claude(&path, megabytes), text(path))
    });
    let checkpoint = |(last_command, transcript): &(String, String)| {
        let ran = stage.cli(&["checkpoint", "--json", "--transcript", transcript]);
        ran.printing("path");
        let saved = serde_json::from_str::<Value>(&ran.stdout).unwrap();
        let brief = stage.read(stage.project().join(saved["path"].as_str().unwrap()));
        assert!(brief.contains(transcripts::GOAL) && brief.contains(last_command), "{brief}");
        ran
    };
    let [ours, tenth] = alternate(9, [&|| checkpoint(&large).elapsed, &|| checkpoint(&small).elapsed]);
    table.compare(("`checkpoint` on 500 MB", &ours), ("on 50 MB", &tenth), Target::AtMost(11.0));
    table.resource("Peak memory of `checkpoint` on 500 MB", checkpoint(&large).peak_megabytes, 50.0, " MB");
}

/// Of every three entries two are handoffs, and the third answers one of them.
fn ledger_entry(number: usize) -> Value {
    let (id, at) = (|number: usize| format!("ho-{number:014x}"), "2026-01-01T00:00:00.000Z");
    match number % 3 {
        2 => json!({
            "schema_version": 1, "kind": "feedback", "id": format!("fb-{number:014x}"), "at": at, "from": "codex",
            "handoff_id": id(number - 2), "verdict": "approve", "comments": "The test covers it.",
        }),
        _ => json!({
            "schema_version": 1, "kind": "handoff", "id": id(number), "at": at, "from": "claude-code",
            "to": "codex", "action": "review", "content": format!("Review part {number} of the importer."),
        }),
    }
}

pub(super) fn ledger(table: &mut Table) {
    let stage = Stage::new();
    let (large, small) = (100_000, 10_000);
    for entries in [large, small] {
        let lines: String = (0..entries).map(|number| format!("{}\n", ledger_entry(number))).collect();
        stage.write(format!("project/.omx/ledger/run-{entries}.jsonl"), lines);
    }
    let list = |entries: usize| {
        let (run, open) = (format!("run-{entries}"), entries - 2 * (entries / 3));
        stage.cli(&["ledger", "list", "--open", "--run", &run]).printing(&format!("{run}: {open}\n"))
    };
    let [ours, tenth] = alternate(31, [&|| list(large), &|| list(small)]);
    table.compare(("`ledger list --open`, 100,000 entries", &ours), ("10,000 entries", &tenth), Target::AtMost(11.0));
}
