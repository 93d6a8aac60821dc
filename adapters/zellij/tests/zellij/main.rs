//! The adapter on the real zellij.

#![allow(clippy::unwrap_used, clippy::panic)]

mod finding;
mod lost_replies;
mod relay;
mod servers;
mod splits;
mod tabs;

use std::sync::Arc;

use handover_display_conformance::{Outcome, Suite};
use handover_display_core::{BackendFactory, Context, DisplayBackend, Surface, SurfaceSpec};
use handover_display_testkit::{PATIENCE, Sandbox};
use handover_display_zellij::ZellijFactory;
use handover_display_zellij_rig::{Viewing, Zellij};

fn context(sandbox: &Sandbox) -> Context {
    Context::new(sandbox.vars(), sandbox.project()).with_call_timeout(PATIENCE)
}

/// The variables that a program in this pane has.
fn context_in(sandbox: &Sandbox, host: &Zellij, pane: u64) -> Context {
    host.variables_naming(pane).into_iter().fold(context(sandbox), |all, (name, value)| all.with_var(name, value))
}

async fn connect(context: &Context) -> Arc<dyn DisplayBackend> {
    ZellijFactory.connect(context, None).await.unwrap()
}

/// Adds a line to `project/starts`, and then copies its input to `project/input`.
fn recorder(sandbox: &Sandbox) -> SurfaceSpec {
    let command = ["/bin/sh", "-c", "echo >>starts; exec cat >>input"];
    SurfaceSpec::new("recorder", sandbox.project(), command.map(str::to_owned).into())
}

fn starts(sandbox: &Sandbox) -> usize {
    sandbox.read("project/starts").lines().count()
}

fn pane_of(surface: &Surface) -> u64 {
    surface.id().strip_prefix("terminal_").unwrap().split('@').next().unwrap().parse().unwrap()
}

async fn passes_the_suite(viewing: Viewing) {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, viewing) else { return };
    let report = Suite::new().patience(PATIENCE).run(ZellijFactory, &context(&sandbox)).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    let only_on_linux = if cfg!(target_os = "linux") { &[][..] } else { &["terminal", "notify"] };
    assert_eq!(skipped.collect::<Vec<_>>(), [&["changed", "no-tab-claimed"], only_on_linux, &["log"]].concat());
    assert_eq!((host.panes().len(), host.screen(0).lines().count()), (1, 1), "the user's shell is as it was");
}

#[tokio::test]
async fn the_suite_passes_with_a_client() {
    passes_the_suite(Viewing::Attached).await;
}

#[tokio::test]
async fn the_suite_passes_with_no_client() {
    passes_the_suite(Viewing::Detached).await;
}
