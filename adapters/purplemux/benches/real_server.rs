//! Times a read and a short send on a real purplemux, against its own CLI and its documented route.
//!
//! `HANDOVER_TEST_PURPLEMUX=/path/to/purplemux cargo bench -p handover-display-purplemux`

#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::process::ExitCode;
use std::time::Instant;

use handover_display_core::{Context, Input, ReadOptions, Registry, TabSpec};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{REAL_SERVER, Server, real_server};
use handover_display_testkit::{PATIENCE, Sandbox, skip, system_tool};
use serde_json::json;

const WARM_UP: usize = 3;
const SAMPLES: usize = 31;
const ROWS: [&str; 5] = [
    "read: this adapter",
    "read: node bin/cli.js tab result",
    "read: purplemux tab result",
    "short send: this adapter",
    "short send: documented route",
];

async fn milliseconds(work: impl AsyncFnOnce()) -> f64 {
    let started = Instant::now();
    work().await;
    started.elapsed().as_secs_f64() * 1000.0
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Some(launcher) = real_server() else {
        skip(&format!("{REAL_SERVER} does not name a real purplemux, and a stand-in's timings mean nothing"));
        return ExitCode::SUCCESS;
    };
    let mut sandbox = Sandbox::new();
    sandbox.set("NO_UPDATE_NOTIFIER", "1");
    let (node, server) = (system_tool("node").unwrap(), Server::start(&sandbox).unwrap());
    let context = Context::new(sandbox.vars(), sandbox.project());
    let host = Registry::new().with(PurplemuxFactory).unwrap().select(&context).await.unwrap();
    let sink = TabSpec::command(["sh", "-c", "stty raw -echo; echo ready; exec cat >input"]).title("sink");
    let tab = host.open(sink).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.contains("ready")).await.unwrap();
    let listed = server.tab_named("sink");
    let read_with = |script: &std::path::Path| {
        let words = [script.to_str().unwrap(), "tab", "result", "-w", &listed.workspace, &listed.id];
        assert!(sandbox.run(&node, words).contains("ready"));
    };
    let cli = launcher.canonicalize().unwrap().with_file_name("cli.js");

    // Each round takes one sample of every row, so that a change in load falls on all alike.
    let mut rounds = Vec::new();
    for _ in 0..WARM_UP + SAMPLES {
        rounds.push([
            milliseconds(async || assert!(tab.read(&ReadOptions::default()).await.unwrap().text.contains("ready")))
                .await,
            milliseconds(async || read_with(&cli)).await,
            milliseconds(async || read_with(&launcher)).await,
            milliseconds(async || _ = tab.send(&Input::line("ours").unwrap()).await.unwrap()).await,
            milliseconds(async || _ = server.on_tab("POST", &listed, "/send", json!({ "content": "theirs" }))).await,
        ]);
    }
    assert_eq!(sandbox.read("project/input").matches("ours\x1b[201~\r").count(), rounds.len());

    println!("{:<36}{:>9}{:>9}{:>9}   (ms, {SAMPLES} samples)", "", "median", "least", "most");
    let medians: [f64; ROWS.len()] = std::array::from_fn(|row| {
        let mut samples: Vec<_> = rounds[WARM_UP..].iter().map(|round| round[row]).collect();
        samples.sort_by(f64::total_cmp);
        let median = samples[SAMPLES / 2];
        println!("{:<36}{median:>9.1}{:>9.1}{:>9.1}", ROWS[row], samples[0], samples[SAMPLES - 1]);
        median
    });
    let [.., ours, documented] = medians;
    println!("A short send takes {:.0}% of the documented route's time; the bar is 25%.", 100.0 * ours / documented);
    if ours < documented / 4.0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
