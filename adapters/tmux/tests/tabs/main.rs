//! Tabs on real tmux: core's verified open, and the states that tmux can be in.

#![allow(clippy::unwrap_used, clippy::panic)]

mod open;
mod shells;
mod states;

use handover_display_core::{Context, Host, Input, Registry, Tab, TabSpec};
use handover_display_testkit::{PATIENCE, Sandbox, eventually, system_tool};
use handover_display_tmux::TmuxFactory;

/// A private server with one window, which stands for the user's own.
fn server() -> Option<Sandbox> {
    system_tool("tmux")?;
    let sandbox = Sandbox::new();
    sandbox.tmux(&["new-session", "-d", "-s", "handover", "-x", "120", "-y", "30", "cat"]);
    Some(sandbox)
}

fn context(sandbox: &Sandbox) -> Context {
    Context::new(sandbox.vars(), sandbox.project())
}

async fn host_in(context: &Context) -> Host {
    Registry::new().with(TmuxFactory).unwrap().select(context).await.unwrap()
}

async fn open(sandbox: &Sandbox, spec: TabSpec) -> Tab {
    host_in(&context(sandbox)).await.open(spec.timeout(PATIENCE)).await.unwrap()
}

async fn shows(tab: &Tab, text: &str) {
    let seen = tab.expect(PATIENCE, |screen| screen.contains(text)).await;
    seen.unwrap_or_else(|error| panic!("{text:?}: {error}\n{}", error.screen().unwrap_or_default()));
}

async fn say(tab: &Tab, text: &str) {
    tab.send(&Input::line(text).unwrap()).await.unwrap();
}

async fn press(tab: &Tab, key: &str) {
    tab.send(&Input::Key { key: key.parse().unwrap() }).await.unwrap();
}

fn pane_count(sandbox: &Sandbox) -> usize {
    sandbox.tmux(&["list-panes", "-a"]).lines().count()
}

/// A tab that writes its raw input to `project/<file>`, with bracketed paste on.
async fn recorder(sandbox: &Sandbox, file: &str) -> Tab {
    let script = r#"stty raw -echo; printf '\033[?2004hready'; exec cat >"$0""#;
    let tab = open(sandbox, TabSpec::command(["sh", "-c", script, file])).await;
    shows(&tab, "ready").await;
    tab
}

/// Everything that a recorder has received, once it has received `last`.
fn recorded(sandbox: &Sandbox, file: &str, last: &str) -> String {
    eventually(last, || Some(sandbox.read(format!("project/{file}"))).filter(|text| text.ends_with(last)))
}
