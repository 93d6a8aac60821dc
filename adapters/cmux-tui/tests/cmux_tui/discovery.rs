//! What the probe finds, and which tab it proves.

use handover_display_cmux_tui::CmuxTuiFactory;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_core::*;
use handover_display_testkit::{Sandbox, eventually, skip};

use crate::{context, context_in};

async fn find(context: &Context) -> Finding {
    Finding::new("cmux-tui", CmuxTuiFactory.probe(context).await, context)
}

#[tokio::test]
async fn without_a_server_the_probe_runs_nothing_and_makes_nothing() {
    let sandbox = Sandbox::new();
    for name in ["cmux", "cmux-tui"] {
        sandbox.script(name, r#": >"$XDG_RUNTIME_DIR/ran""#);
    }
    let Probe::Unavailable { error } = find(&context(&sandbox)).await.probe else { panic!("a server was found") };
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.hint().unwrap().contains("CMUX_TUI_SOCKET"));
    assert_eq!(std::fs::read_dir(sandbox.path("sockets")).unwrap().count(), 0);
}

#[tokio::test]
async fn only_a_process_in_the_named_tab_is_proven() {
    for storage in [Storage::Ephemeral, Storage::Durable] {
        let sandbox = Sandbox::new();
        let Some(host) = CmuxTui::start(&sandbox, storage) else { return };
        assert!(matches!(find(&context(&sandbox)).await.probe, Probe::Available { .. }));
        assert_eq!(host.list("workspace").len(), 0);

        let own = host.run("own", &["/bin/sh", "-c", r#"sleep 600 & echo $! >"$HOME/pid"; wait"#]);
        let other = host.run("other", &["/bin/cat"]);
        let pid = eventually("the child", || sandbox.read("home/pid").strip_suffix('\n')?.parse().ok());
        let inside = find(&context_in(&sandbox, &host, &own).with_pid(pid)).await;
        assert_eq!(inside.own_tab().map(Surface::id), Some(own.as_str()), "{inside:?}");
        let leaked = find(&context_in(&sandbox, &host, &other).with_pid(pid)).await;
        assert_eq!((leaked.nominated().map(Surface::id), leaked.own_tab()), (Some(other.as_str()), None));
    }
}

#[tokio::test]
async fn stale_or_vague_variables_never_nominate_the_focused_tab() {
    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, Storage::Ephemeral) else { return };
    let [closed, tabless, focused] = ["a", "b", "c"].map(|name| host.run(name, &["/bin/cat"]));
    host.cli(&["terminal", &closed, "close"]);
    host.cli(&["tab", host.tab_of(&tabless).unwrap()["id"].as_str().unwrap(), "close"]);
    for terminal in [&closed, &tabless, "", "current", &focused[..20]] {
        let probe = find(&context_in(&sandbox, &host, terminal)).await.probe;
        assert!(matches!(probe, Probe::Available { .. }), "{terminal}: {probe:?}");
    }
}

#[tokio::test]
async fn a_dead_socket_is_passed_over_if_inherited_and_is_an_error_if_chosen() {
    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, Storage::Ephemeral) else { return };
    let (terminal, dead) = (host.run("a", &["/bin/cat"]), sandbox.path("sockets/dead"));
    let inherited = context_in(&sandbox, &host, &terminal).with_var("CMUX_TUI_SOCKET", &dead);
    assert!(matches!(find(&inherited).await.probe, Probe::Available { .. }));
    let chosen = context(&sandbox).with_var("CMUX_TUI_SOCKET", &dead);
    assert!(matches!(find(&chosen).await.probe, Probe::Unavailable { .. }));
}

#[tokio::test]
async fn a_socket_that_is_not_ours_to_use_is_denied() {
    use std::os::unix::fs::{PermissionsExt, chown};

    let sandbox = Sandbox::new();
    let Some(host) = CmuxTui::start(&sandbox, Storage::Ephemeral) else { return };
    // Only root can give a file away, and only others can be kept out by its mode.
    let probe = if nix::unistd::getuid().is_root() {
        skip("the half with a forbidden socket needs a user other than root");
        chown(host.socket(), Some(65534), None).unwrap();
        find(&context(&sandbox)).await.probe
    } else {
        skip("the half with another user's socket needs root");
        std::fs::set_permissions(host.socket(), PermissionsExt::from_mode(0o000)).unwrap();
        let probe = find(&context(&sandbox).with_var("CMUX_TUI_SOCKET", host.socket())).await.probe;
        assert!(matches!(probe, Probe::Denied { .. }), "{probe:?}");
        probe
    };
    let (Probe::Denied { error } | Probe::Unavailable { error }) = probe else { panic!("{probe:?}") };
    assert_eq!(error.kind(), ErrorKind::Denied);
}
