//! The examples on real tmux, and the promises that an embedder relies on.

mod cancellation;
mod in_memory;
mod programs;
mod threads;

use std::path::PathBuf;

use handover_display_core::{Context, Host, Registry};
use handover_display_testkit::{PATIENCE, Sandbox, skip, system_tool};
use handover_display_tmux::TmuxFactory;

fn with_tmux() -> Option<Sandbox> {
    system_tool("tmux").map(|_| Sandbox::new())
}

fn context(sandbox: &Sandbox) -> Context {
    Context::new(sandbox.vars(), sandbox.project()).with_call_timeout(PATIENCE)
}

fn registry() -> Registry {
    Registry::new().with(TmuxFactory).unwrap()
}

async fn host(sandbox: &Sandbox) -> Host {
    registry().connect(&context(sandbox), "tmux", None).await.unwrap()
}

/// Any build of the command. Cargo cannot give a test another workspace's binary.
fn helper() -> Option<PathBuf> {
    let helper = std::env::var_os("HANDOVER_TEST_HELPER").map(PathBuf::from);
    if helper.is_none() {
        let reason =
            "HANDOVER_TEST_HELPER does not name the handover-display command; scripts/checks/10-examples sets it";
        assert!(std::env::var_os("CI").is_none(), "{reason}");
        skip(reason);
    }
    helper
}

/// Starts the server, with a pane that keeps it alive when every tab has closed.
fn start_server(sandbox: &Sandbox) {
    sandbox.tmux(&["new-session", "-d", "-n", "keeper", "cat"]);
}

/// The names of the tmux windows, sorted, without that first pane's.
fn windows(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.tmux(&["list-windows", "-a", "-F", "#{window_name}"]);
    let mut names: Vec<_> = listed.lines().filter(|name| *name != "keeper").map(str::to_owned).collect();
    names.sort();
    names
}
