//! A server behind a relay, and tabs that record what they receive.

use std::fmt::Debug;

use handover_display_core::{Context, Error, ErrorKind, Host, Input, Poll, Registry, Result, Tab, TabSpec};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{HostTab, Relay, Server, purple_tmux};
use handover_display_testkit::{PATIENCE, Sandbox};

pub(crate) struct World {
    pub(crate) server: Server,
    pub(crate) relay: Relay,
    pub(crate) context: Context,
    pub(crate) sandbox: Sandbox,
}

pub(crate) fn registry() -> Registry {
    Registry::new().with(PurplemuxFactory).unwrap()
}

pub(crate) fn context_of(sandbox: &Sandbox) -> Context {
    Context::new(sandbox.vars(), sandbox.project()).with_call_timeout(PATIENCE)
}

pub(crate) async fn connect(context: &Context) -> Host {
    registry().connect(context, "purplemux", None).await.unwrap()
}

/// The same tab, as another process would reach it.
pub(crate) async fn reach(context: &Context, tab: &Tab) -> Tab {
    registry().tab(context, tab.surface()).await.unwrap()
}

pub(crate) fn line(text: &str) -> Input {
    Input::line(text).unwrap()
}

pub(crate) fn pasted(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

#[track_caller]
pub(crate) fn fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
    assert!(error.hint().is_some(), "no remedy for: {error}");
    error
}

/// Waits without blocking the runtime, on which the adapter's own task runs.
pub(crate) async fn until(what: &str, condition: impl Fn() -> bool) {
    let poll = Poll::within(PATIENCE);
    while !condition() {
        assert!(poll.again().await, "timed out waiting for {what}");
    }
}

impl World {
    /// `None` means that the test was skipped.
    pub(crate) fn new() -> Option<Self> {
        let sandbox = Sandbox::new();
        let server = Server::start(&sandbox)?;
        Some(Self { relay: Relay::before(&server, &sandbox), server, context: context_of(&sandbox), sandbox })
    }

    pub(crate) async fn open(&self, spec: TabSpec) -> Result<Tab> {
        connect(&self.context).await.open(spec.timeout(PATIENCE)).await
    }

    /// A tab in raw mode that copies its input to the file `name`.
    pub(crate) async fn recorder(&self, name: &str) -> Tab {
        let script = r#"stty raw -echo; printf 'recording %s' "$0"; exec cat >"../$0""#;
        let tab = self.open(TabSpec::command(["sh", "-c", script, name]).title(name)).await.unwrap();
        tab.expect(PATIENCE, |screen| screen.contains("recording")).await.unwrap();
        tab
    }

    /// All that the recorder has received. A last line, typed past the adapter, shows that no more is coming.
    pub(crate) async fn received(&self, name: &str) -> String {
        self.server.type_line(&self.server.tab_named(name), "the end");
        until("the recorder's last line", || self.sandbox.read(name).ends_with("the end\r")).await;
        self.sandbox.read(name).replace("the end\r", "")
    }

    /// The context of a process in `tab`: its variables, and its shell as the caller.
    pub(crate) fn inside(&self, tab: &HostTab) -> Context {
        let format = "#{socket_path},#{pid},0 #{pane_id} #{pane_pid}";
        let shown = purple_tmux(&self.sandbox, &["display-message", "-p", "-t", &tab.session, format]);
        let [tmux, pane, shell] = shown.split(' ').collect::<Vec<_>>()[..] else { panic!("{shown}") };
        self.context.clone().with_var("TMUX", tmux).with_var("TMUX_PANE", pane).with_pid(shell.parse().unwrap())
    }

    pub(crate) fn workspace_of(&self, tab: &Tab) -> String {
        self.server.tabs().into_iter().find(|listed| listed.id == tab.surface().id()).unwrap().workspace
    }

    pub(crate) fn request_lines(&self) -> Vec<String> {
        self.relay.take().into_iter().map(|seen| seen.line).collect()
    }
}
