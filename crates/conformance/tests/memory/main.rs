//! The in-memory backend as an embedder uses it, and what `Tab` does under each of its faults.

#![allow(clippy::unwrap_used, clippy::panic)]

mod cancellation;
mod faults;
mod splits;

use handover_display_conformance::memory::Memory;
use handover_display_conformance::{Outcome, check};
use handover_display_core::process::ProcessId;
use handover_display_core::{Context, Health, Host, Input, Poll, ReadOptions, Registry, Tab, TabSpec};
use handover_display_testkit::{PATIENCE, Sandbox};

/// A sandbox without tmux, and an in-memory host in it.
struct World {
    memory: Memory,
    context: Context,
    host: Host,
    sandbox: Sandbox,
}

impl World {
    async fn new() -> Self {
        Self::with(|context| context).await
    }

    async fn with(adjust: impl FnOnce(Context) -> Context) -> Self {
        let (sandbox, memory) = (Sandbox::new(), Memory::new());
        let _ = std::fs::remove_file(sandbox.path("bin/tmux"));
        let context = adjust(Context::new(sandbox.vars(), sandbox.project()));
        let host = Registry::new().with(memory.clone()).unwrap().select(&context).await.unwrap();
        Self { memory, context, host, sandbox }
    }

    async fn open(&self) -> Tab {
        self.host.open(worker()).await.unwrap()
    }
}

/// Notes its process in the file `starts`, and answers each line with `got <line>`.
fn worker() -> TabSpec {
    TabSpec::command(["sh", "-c", r#"echo $$ >>starts; while read -r line; do echo "got $line"; done; exit 3"#])
}

async fn ask(tab: &Tab, line: &str) -> String {
    tab.send_line(line).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.contains(&format!("got {line}"))).await.unwrap().text
}

async fn until(what: &str, holds: impl Fn() -> bool) {
    let poll = Poll::within(PATIENCE);
    while !holds() {
        assert!(poll.again().await, "timed out waiting for {what}");
    }
}

#[tokio::test]
async fn it_passes_the_suite() {
    let world = World::new().await;
    let report = check(world.memory.clone(), &world.context).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    assert_eq!(skipped.collect::<Vec<_>>(), ["changed", "sessions", "no-tab-claimed", "log"]);
    assert_eq!(world.memory.tabs(), []);
}

#[tokio::test]
async fn a_test_sees_what_its_code_did() {
    let world = World::new().await;
    let (tab, other) = (world.open().await, world.open().await);
    ask(&tab, "one").await;
    tab.focus().await.unwrap();
    let end_of_input = Input::Key { key: "ctrl+d".parse().unwrap() };
    tab.send(&end_of_input).await.unwrap();
    assert_eq!(tab.wait(PATIENCE).await.unwrap(), Health::Exited { code: Some(3) });
    tab.close().await.unwrap();

    assert_eq!(world.memory.inputs(tab.surface()), [Input::line("one").unwrap(), end_of_input]);
    assert_eq!(world.memory.inputs(other.surface()), []);
    assert_eq!(world.memory.focused().as_ref(), Some(tab.surface()));
    assert_eq!(world.memory.tabs(), [other.surface().clone()]);
}

#[tokio::test]
async fn only_the_open_that_started_a_named_tab_calls_it_new() {
    let world = World::new().await;
    let first = world.host.open(worker().name("w")).await.unwrap();
    let adopted = world.host.open(worker().name("w")).await.unwrap();
    assert_eq!((first.is_new(), adopted.is_new(), adopted.surface()), (true, false, first.surface()));
    world.memory.close_tab(first.surface());
    assert!(world.host.open(worker().name("w")).await.unwrap().is_new());
}

#[tokio::test]
async fn long_lines_are_read_whole_from_the_screen_and_the_scrollback() {
    let world = World::new().await;
    let script = r#"for n in $(seq 100); do printf '%0300d\n' "$n"; done; echo end; exec cat"#;
    let tab = world.host.open(TabSpec::command(["sh", "-c", script])).await.unwrap();
    tab.expect(PATIENCE, |screen| screen.ends_with("end")).await.unwrap();
    let expected: String = (42..=100).map(|number| format!("{number:0300}\n")).collect();
    assert_eq!(tab.read(&ReadOptions::last(60)).await.unwrap().text, expected + "end");
}

#[tokio::test]
async fn dropping_the_host_ends_its_programs() {
    let World { memory, host, sandbox, .. } = World::new().await;
    let tab = host.open(worker()).await.unwrap();
    ask(&tab, "alive").await;
    let process = ProcessId::of(sandbox.read("project/starts").trim().parse().unwrap()).unwrap();
    drop((memory, host, tab));
    until("the program to end", || !process.is_running()).await;
}
