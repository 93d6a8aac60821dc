//! The adapter on the real cmux-tui.

#![allow(clippy::unwrap_used, clippy::panic)]

mod bad_replies;
mod discovery;
mod limit;
mod proxy;
mod splits;
mod tabs;
mod viewer;

use std::sync::Arc;

use handover_display_cmux_tui::CmuxTuiFactory;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_conformance::{Outcome, Suite};
use handover_display_core::{BackendFactory, Context, DisplayBackend, SurfaceSpec};
use handover_display_testkit::{PATIENCE, Sandbox};

fn context(sandbox: &Sandbox) -> Context {
    Context::new(sandbox.vars(), sandbox.project()).with_call_timeout(PATIENCE)
}

/// The variables that a program in this terminal has.
fn context_in(sandbox: &Sandbox, host: &CmuxTui, terminal: &str) -> Context {
    context(sandbox).with_var("CMUX_TUI_SOCKET", host.socket()).with_var("CMUX_TUI_TERMINAL_ID", terminal)
}

async fn connect(context: &Context) -> Arc<dyn DisplayBackend> {
    CmuxTuiFactory.connect(context, None).await.unwrap()
}

fn cat(sandbox: &Sandbox) -> SurfaceSpec {
    SurfaceSpec::new("cat", sandbox.project(), vec!["/bin/cat".to_owned()])
}

async fn passes_the_suite(storage: Storage) {
    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, storage) else { return };
    let report = Suite::new().patience(PATIENCE).run(CmuxTuiFactory, &context(&sandbox)).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    assert_eq!(skipped.collect::<Vec<_>>(), ["focus", "changed", "sessions", "no-tab-claimed", "has-focus", "log"]);
    assert_eq!(host.list("terminal").len(), 0);
}

#[tokio::test]
async fn an_ephemeral_server_passes_the_suite() {
    passes_the_suite(Storage::Ephemeral).await;
}

#[tokio::test]
async fn a_durable_server_passes_the_suite() {
    passes_the_suite(Storage::Durable).await;
}
