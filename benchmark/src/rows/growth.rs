//! Ten times the input should cost no more than about ten times the time.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::measure::alternate;
use crate::stage::{Stage, text};
use crate::table::{Table, Target};
use crate::transcripts;

pub(super) fn checkpoint(table: &mut Table) {
    checkpoints_of(table, "", |path, megabytes| (transcripts::claude(&path, megabytes), path));
}

pub(super) fn compressed(table: &mut Table) {
    checkpoints_of(table, ", compressed", |path, megabytes| {
        transcripts::codex(&path, megabytes);
        (transcripts::CODEX_COMMAND.to_owned(), transcripts::compress(&path))
    });
    let stage = Stage::new();
    let endless = text(stage.write("endless.jsonl.zst", transcripts::endless()));
    let ran = stage.cli(&["checkpoint", "--transcript", &endless]);
    assert!(ran.stderr.contains("expand to over"), "{}", ran.stderr);
    table.resource("Refusing a file that expands to 100 GiB", ran.elapsed.as_secs_f64(), 3.0, " s");
    table.resource("Peak memory of that", ran.peak_megabytes, 50.0, " MB");
}

/// `write` makes a transcript of so many megabytes, and returns its last command and where it ended up.
fn checkpoints_of(table: &mut Table, form: &str, write: impl Fn(PathBuf, usize) -> (String, PathBuf)) {
    let stage = Stage::new();
    let [large, small] = [500, 50].map(|megabytes| write(stage.path(format!("{megabytes}.jsonl")), megabytes));
    let checkpoint = |(last_command, transcript): &(String, PathBuf)| {
        let ran = stage.cli(&["checkpoint", "--json", "--transcript", &text(transcript.clone())]);
        ran.printing("path");
        let saved = serde_json::from_str::<Value>(&ran.stdout).unwrap();
        let brief = stage.read(stage.project().join(saved["path"].as_str().unwrap()));
        assert!(brief.contains(transcripts::GOAL) && brief.contains(last_command), "{brief}");
        ran
    };
    let [ours, tenth] = alternate(9, [&|| checkpoint(&large).elapsed, &|| checkpoint(&small).elapsed]);
    let work = format!("`checkpoint` on 500 MB{form}");
    table.compare((&work, &ours), ("on 50 MB", &tenth), Target::AtMost(11.0));
    table.resource(&format!("Peak memory of {work}"), checkpoint(&large).peak_megabytes, 50.0, " MB");
}

pub(super) fn sessions(table: &mut Table) {
    let with = |count: usize, turns: usize| {
        let stage = Stage::new();
        (0..count).for_each(|number| transcripts::session(&stage, number, turns));
        nix::unistd::sync();
        (stage, count)
    };
    let list = |(stage, count): &(Stage, usize)| {
        let ran = stage.cli(&["sessions", "--json"]);
        assert_eq!(ran.stdout.matches(transcripts::GOAL).count(), *count, "{}", ran.stderr);
        ran.elapsed
    };
    let (many, few, long) = (with(4000, 5), with(400, 5), with(400, 100));
    let [many, few, long] = alternate(31, [&|| list(&many), &|| list(&few), &|| list(&long)]);
    table.compare(("`sessions`, 4,000 transcripts", &many), ("400 transcripts", &few), Target::AtMost(11.0));
    table.compare(("`sessions`, 400 of 800 kB", &long), ("400 of 40 kB", &few), Target::AtMost(1.5));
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

/// A project with so many finished handovers, and a copy of all that they left.
fn with_runs(count: usize) -> (Stage, usize) {
    let stage = Stage::new();
    for number in 0..count {
        let task = format!("Fix importer {number}");
        stage.cli(&["start", "--target", "demo", "--task", &task]).printing("Handover complete");
        stage.tmux(&["kill-window", "-a", "-t", "%0"]);
    }
    stage.run("mkdir", ["../copy"]);
    stage.run("cp", ["-a", ".omx", "../home/.local", "../copy"]);
    (stage, count)
}

pub(super) fn runs(table: &mut Table) {
    let (many, few) = (with_runs(1000), with_runs(100));
    let status = |(stage, count): &(Stage, usize)| {
        let ran = stage.cli(&["status", "--json"]);
        assert_eq!(ran.stdout.matches("Fix importer").count(), *count, "{}", ran.stderr);
        ran.elapsed
    };
    let [ours, tenth] = alternate(31, [&|| status(&many), &|| status(&few)]);
    table.compare(("`status`, 1,000 runs", &ours), ("100 runs", &tenth), Target::AtMost(11.0));

    let prune = |(stage, count): &(Stage, usize)| {
        let runs = || {
            stage
                .path("project/.omx/artifacts")
                .read_dir()
                .map_or(0, |entries| entries.flatten().filter(|entry| entry.path().is_dir()).count())
        };
        stage.run("sh", ["-c", "rm -rf .omx ~/.local && cp -a ../copy/.omx . && cp -a ../copy/.local ~"]);
        nix::unistd::sync();
        let (before, elapsed) = (runs(), stage.cli(&["prune", "--older-than", "0"]).printing(""));
        assert_eq!((before, runs()), (*count, 0));
        elapsed
    };
    let [ours, tenth] = alternate(15, [&|| prune(&many), &|| prune(&few)]);
    table.compare(("`prune`, 1,000 runs", &ours), ("100 runs", &tenth), Target::AtMost(11.0));
}
