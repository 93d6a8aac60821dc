//! Rounds of review: how soon the next member is told, and what it costs to wait for one.

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use handover_display_core::shell;
use handover_display_testkit::{PATIENCE, eventually, wait_until};
use notify::{Event, RecursiveMode, Watcher};
use serde_json::Value;

use crate::crew::{Crew, ENDLESS};
use crate::measure::alternate;
use crate::stage::{Stage, built, job, text};
use crate::table::{Table, Target};

/// A coordinator cannot say that it has gone to sleep, so it is given this long to. It first polls for 50 ms.
const SETTLE: Duration = Duration::from_millis(100);
const START: [&str; 5] = ["start", "--task", "Fix the importer", "--rounds", "3"];
const DEMOS: &str = "home/.local/state/handover-display/demo";

/// A loop of the `demo`s `a` and `b`. Both stay at work on their first prompt, so that `done` is said for them.
struct Loop<'a> {
    stage: &'a Stage,
    run_dir: String,
    coordinator: Child,
}

impl<'a> Loop<'a> {
    fn start(stage: &'a Stage, member: &str) -> Self {
        let mut start = stage.command(built("handover-display"));
        start.args(START).args([
            "--run-id=run",
            "--target=a=demo,b=demo",
            "--assign=a=executor",
            "--assign=b=reviewer",
        ]);
        start.env("HANDOVER_DEMO_COMMAND", member).stdout(Stdio::null()).stderr(Stdio::null());
        let (coordinator, run_dir) = (start.spawn().unwrap(), stage.project().join(".omx/artifacts/run"));
        wait_until("both READYs", || {
            ["a", "b"].iter().all(|it| run_dir.join(format!("targets/{it}/ready.json")).exists())
        });
        Self { stage, run_dir: text(run_dir), coordinator }
    }

    /// From before `done` is started until the next message is in a member's inbox. It must hold `expected`.
    fn done(&self, flags: &[&str], expected: &str) -> Duration {
        let (arrived, arrivals) = mpsc::channel();
        let note = move |event: notify::Result<Event>| drop(arrived.send((SystemTime::now(), event.unwrap().paths)));
        let mut watcher = notify::recommended_watcher(note).unwrap();
        for demo in fs::read_dir(self.stage.path(DEMOS)).unwrap() {
            watcher.watch(&demo.unwrap().path().join("inbox"), RecursiveMode::NonRecursive).unwrap();
        }
        std::thread::sleep(SETTLE);
        let ran = self.stage.cli(&[&["done", "--run-dir", &self.run_dir, "--summary", "Finished"], flags].concat());
        ran.printing(r#""done":true"#);
        let is_message = |path: &Path| !path.file_name().unwrap().to_string_lossy().starts_with('.');
        loop {
            let (at, paths) = arrivals.recv_timeout(PATIENCE).expect("no message was queued");
            if paths.iter().any(|path| is_message(path) && self.stage.read(path).contains(expected)) {
                return at.duration_since(ran.started).unwrap();
            }
        }
    }

    fn submit(&self) -> Duration {
        self.done(&["--target", "a"], "Round 1 of 3")
    }

    fn ask_for_changes(&self) -> Duration {
        self.submit();
        self.done(&["--target", "b", "--verdict", "request_changes"], "Round 2 of 3")
    }
}

impl Drop for Loop<'_> {
    fn drop(&mut self) {
        self.stage.cli(&["abort", "--force", "--run-dir", &self.run_dir]);
        let _ = self.coordinator.wait();
        wait_until("the loop to be pruned", || {
            self.stage.cli(&["prune", "--older-than", "0"]);
            !Path::new(&self.run_dir).exists()
                && fs::read_dir(self.stage.path(DEMOS)).into_iter().flatten().count() == 0
        });
    }
}

pub(super) fn done(table: &mut Table) {
    let stage = Stage::new();
    // A `demo` runs the last `done` of its prompt, and this one never ends.
    stage.script("work", "exec sleep 3600");
    let receive = shell::join([&built("handover-display"), "demo-receiver"]);
    let member = format!("exec {receive} -- \"$2\nwork done --run-dir . --target any --round 1\"");
    let member = text(stage.script("member", &member));
    let [executors, reviewers, ready] = alternate(
        51,
        [&|| Loop::start(&stage, &member).submit(), &|| Loop::start(&stage, &member).ask_for_changes(), &|| {
            let run_dir = stage.init().0;
            // The same rest as before a `done`, as a processor that has slept is slower.
            std::thread::sleep(SETTLE);
            stage.ready(&run_dir)
        }],
    );
    for (whose, ours) in [("An executor's", &executors), ("A reviewer's", &reviewers)] {
        let what = format!("{whose} `done`, until the next message is queued");
        table.compare((&what, ours), ("`ready`", &ready), Target::AtMost(2.0));
    }
}

/// Claude Code is at work as the executor, and Codex waits to review. The model runs no tool, so READY is said for them.
pub(super) fn waiting(table: &mut Table) {
    let crew = Crew::new();
    let executor = format!("--assign=claude=executor:{ENDLESS}");
    let started = crew.cli(&[&START[..], &[&executor, "--assign=codex=reviewer", "--json", "--timeout=1"]].concat());
    let report: Value = serde_json::from_str(&started.stdout).unwrap_or_else(|_| panic!("no report: {started:#?}"));
    let run_dir = report["run_dir"].as_str().unwrap();
    let brief = crew.read(Path::new(run_dir).join("handoff.md"));
    let receipt = brief.lines().last().unwrap().strip_prefix("Receipt: ").unwrap();
    for (target, state) in [("claude", "working"), ("codex", "idle")] {
        let is_it = |it: &Value| it["name"] == target && it["state"] == state && it["session_id"].is_string();
        eventually(&format!("{target} to be {state}"), || crew.agents().into_iter().find(is_it));
        let texts = [
            "--receipt",
            receipt,
            "--summary",
            "The importer drops empty files",
            "--next-action",
            "Add a failing test",
        ];
        crew.cli(&[&["ready", "--run-dir", run_dir, "--target", target], &texts[..]].concat()).printing("ready.json");
    }
    let script = r#""$0" launch --run-dir "$1" >&2 & "$0" wait --run-dir "$1" --done --json --timeout 60; kill $! && { wait $!; true; }"#;
    let ran = crew.run_job(&job("sh", &["-c", script, &built("handover-display"), run_dir]));
    let elapsed = ran.printing(r#""outcome": "in_review""#);
    assert!(elapsed.as_secs() >= 60 && ran.stdout.contains(r#""activity": "working""#), "{ran:#?}");
    let share = 100.0 * ran.processor_time.div_duration_f64(elapsed);
    table.resource("Share of one core, a loop and `wait --done` waiting a minute on real agents", share, 1.0, "%");
}
