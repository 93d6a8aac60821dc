//! The probe, and the proof of the caller's pane.

use handover_display_core::{BackendFactory, Context, Error, ErrorKind, Finding, Poll, Probe};
use handover_display_testkit::{PATIENCE, Sandbox, eventually};
use handover_display_zellij::ZellijFactory;
use handover_display_zellij_rig::{Viewing, Zellij};

use crate::{connect, context, context_in, pane_of, recorder};

async fn unavailable(context: &Context) -> Error {
    match ZellijFactory.probe(context).await {
        Probe::Unavailable { error } => error,
        other => panic!("{other:?}"),
    }
}

/// The pane that is proven for the process `caller`, whose variables name `named`.
async fn proven(sandbox: &Sandbox, host: &Zellij, caller: u32, named: u64) -> Option<u64> {
    let context = context_in(sandbox, host, named).with_pid(caller);
    let finding = Finding::new("zellij", ZellijFactory.probe(&context).await, &context);
    assert_eq!(finding.nominated().map(pane_of), Some(named), "{finding:?}");
    finding.own_tab().map(pane_of)
}

/// Opens a pane whose script runs `CALLER` as a process that stays, and returns the ids of both.
fn pane_with_caller(sandbox: &Sandbox, host: &Zellij, name: &str, script: &str) -> (u64, u32) {
    let caller = sandbox.script(name, &format!("echo $$ >'{}'; exec /bin/cat", sandbox.path(name).display()));
    let pane = host.run(&["/bin/sh", "-c", &script.replace("CALLER", caller.to_str().unwrap())]);
    (pane, eventually("the caller", || sandbox.read(name).trim().parse().ok()))
}

#[tokio::test]
async fn where_zellij_is_not_in_use_the_probe_runs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.script("zellij", &format!("echo >>'{}'", sandbox.path("ran").display()));
    let error = unavailable(&context(&sandbox)).await;
    assert_eq!((error.message(), sandbox.read("ran").as_str()), ("no zellij session is running", ""));
    unavailable(&context(&sandbox).with_var("ZELLIJ_SESSION_NAME", "ended")).await;
    assert_eq!(sandbox.read("ran"), "\n");
}

#[tokio::test]
async fn a_version_before_0_45_is_too_old() {
    let mut sandbox = Sandbox::new();
    sandbox.set("ZELLIJ_SOCKET_DIR", sandbox.path("sockets/old"));
    let socket = sandbox.write("sockets/old/0.43.1/main", "");
    std::fs::remove_file(&socket).unwrap();
    let _listener = std::os::unix::net::UnixListener::bind(socket).unwrap();
    for (version, is_too_old) in
        [("0.43.1", true), ("0.44.3", true), ("0.9.0", true), ("0.45.0", false), ("1.0.0", false)]
    {
        sandbox.script("zellij", &format!("echo zellij {version}"));
        let created = connect(&context(&sandbox)).await.create_surface(&recorder(&sandbox)).await;
        for error in [unavailable(&context(&sandbox)).await, created.unwrap_err()] {
            assert_eq!(error.message().contains("too old"), is_too_old, "{version}: {error}");
            assert!(error.hint().unwrap().contains("0.45 or later"), "{error:?}");
        }
    }
}

#[tokio::test]
async fn a_session_is_available_from_outside_and_a_dead_ones_socket_is_not() {
    let sandbox = Sandbox::new();
    let Some(mut host) = Zellij::start(&sandbox, Viewing::Detached) else { return };
    let reason = async |context: Context| match ZellijFactory.probe(&context).await {
        Probe::Available { reason } => reason,
        other => panic!("{other:?}"),
    };
    assert!(matches!(ZellijFactory.probe(&context(&sandbox)).await, Probe::Unwatched { .. }));
    host.attach();
    let ended_session = context_in(&sandbox, &host, 0).with_var("ZELLIJ_SESSION_NAME", "ended");
    for outside in [context(&sandbox), ended_session, context_in(&sandbox, &host, 7)] {
        assert_eq!(reason(outside).await, "the zellij session \"main\" is running");
    }
    host.crash();
    assert_eq!(unavailable(&context(&sandbox)).await.kind(), ErrorKind::Unavailable);
    assert!(host.socket().exists(), "a probe changes nothing");
}

#[tokio::test]
async fn only_the_callers_own_pane_is_proven() {
    for viewing in [Viewing::Attached, Viewing::Detached] {
        let sandbox = Sandbox::new();
        let Some(mut host) = Zellij::start(&sandbox, viewing) else { return };
        // As an agent that runs a tool call, which has another pane's variables.
        let (pane, caller) = pane_with_caller(&sandbox, &host, "caller", "ZELLIJ_PANE_ID=0 CALLER; :");
        eventually_proven(&sandbox, &host, caller, pane).await;
        assert_eq!(proven(&sandbox, &host, caller, 0).await, None);
        assert_eq!(proven(&sandbox, &host, std::process::id(), pane).await, None);

        let as_started = context_in(&sandbox, &host, pane).with_pid(caller);
        let nominated = async || {
            Finding::new("zellij", ZellijFactory.probe(&as_started).await, &as_started).nominated().cloned().unwrap()
        };
        let before = nominated().await;
        host.rename("renamed");
        assert_eq!(nominated().await, before);
    }
}

/// zellij may take a few tries to say what runs in a pane.
async fn eventually_proven(sandbox: &Sandbox, host: &Zellij, caller: u32, pane: u64) {
    let poll = Poll::within(PATIENCE);
    while proven(sandbox, host, caller, pane).await != Some(pane) {
        assert!(poll.again().await, "the pane {pane} is not proven");
    }
}

/// Every shell of macOS hides its variables so.
#[tokio::test]
async fn a_pane_whose_first_process_shows_no_variables_is_proven_by_what_runs_in_it() {
    let sandbox = Sandbox::new();
    let Some(host) = Zellij::start(&sandbox, Viewing::Attached) else { return };
    let hidden = "exec /usr/bin/env -i /bin/sh -c";
    let (pane, caller) = pane_with_caller(&sandbox, &host, "alone", &format!("{hidden} 'ZELLIJ_PANE_ID=0 CALLER; :'"));
    eventually_proven(&sandbox, &host, caller, pane).await;
    assert_eq!(proven(&sandbox, &host, caller, 0).await, None);

    // With the same command in another pane, that shows nothing.
    let line = format!("ZELLIJ_PANE_ID=0 {}; :", sandbox.path("bin/alone").display());
    let twin = host.run(&["/usr/bin/env", "-i", "/bin/sh", "-c", &line]);
    eventually("the twin", || sandbox.read("alone").trim().parse().ok().filter(|pid: &u32| *pid != caller));
    for named in [pane, twin] {
        assert_eq!(proven(&sandbox, &host, caller, named).await, None);
    }

    // A program between the shell and the caller, such as an agent, has the variable from that shell.
    let agent = format!(r#"{hidden} "ZELLIJ_PANE_ID=$ZELLIJ_PANE_ID /bin/sh -c 'CALLER; :'; :""#);
    let (pane, caller) = pane_with_caller(&sandbox, &host, "under", &agent);
    // With a twin, what runs in the pane decides nothing.
    let line = format!("ZELLIJ_PANE_ID={pane} /bin/sh -c '{}; :'; :", sandbox.path("bin/under").display());
    let twin = host.run(&["/usr/bin/env", "-i", "/bin/sh", "-c", &line]);
    eventually("the twin", || sandbox.read("under").trim().parse().ok().filter(|pid: &u32| *pid != caller));
    let shows_its_variables = cfg!(target_os = "linux");
    assert_eq!(proven(&sandbox, &host, caller, pane).await, shows_its_variables.then_some(pane));
    assert_eq!(proven(&sandbox, &host, caller, twin).await, None);
}
