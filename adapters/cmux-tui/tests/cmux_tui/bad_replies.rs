//! Replies that are wrong, too long or missing, and a server that restarts.

use std::collections::BTreeSet;
use std::os::unix::net::UnixListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use handover_display_cmux_tui::CmuxTuiFactory;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_core::*;
use handover_display_testkit::{Sandbox, wait_until};
use serde_json::{Value, json};

use crate::proxy::{EMPTY_WRITE, Proxy};
use crate::{cat, connect, context};

/// Our tab behind a proxy, and a later tab that has the server's focus.
struct Bench {
    host: Arc<Mutex<CmuxTui>>,
    proxy: Proxy,
    backend: Arc<dyn DisplayBackend>,
    surface: Surface,
    focused: String,
    sandbox: Sandbox,
}

impl Bench {
    async fn new(storage: Storage) -> Option<Self> {
        let sandbox = Sandbox::new();
        let host = CmuxTui::start(&sandbox, storage)?;
        let proxy = Proxy::start(&sandbox, host.socket());
        let backend = connect(&context(&sandbox).with_var("CMUX_TUI_SOCKET", &proxy.socket)).await;
        let surface = backend.create_surface(&cat(&sandbox)).await.unwrap().surface;
        let focused = host.run("other", &["/bin/cat"]);
        Some(Self { host: Arc::new(Mutex::new(host)), proxy, backend, surface, focused, sandbox })
    }

    async fn send(&self) -> Result<Delivery> {
        self.backend.send(&self.surface, &Input::paste("once").unwrap()).await
    }

    fn writes(&self) -> usize {
        self.proxy.requests().iter().filter(|request| request["operation"] == "terminal.input.write").count()
    }

    fn has_named_the_other_tab(&self) -> bool {
        json!(self.proxy.requests()).to_string().contains(&self.focused)
    }
}

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words) && error.hint().is_some(), "{error:?}");
    error
}

#[tokio::test]
async fn a_reply_that_is_not_understood_is_an_error_and_never_a_closed_tab() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    let focused = bench.focused.clone();
    let faults: [(&str, &dyn Fn()); 9] = [
        ("ERROR: Unknown command", &|| bench.proxy.spoil("terminal.get", |_| "ERROR: Unknown command\n".into())),
        ("bad request", &|| bench.proxy.spoil("terminal.get", |_| "{\"ok\":false,\"error\":\"bad request\"}\n".into())),
        ("16 MiB", &|| bench.proxy.edit("terminal.get", |reply| reply["more"] = "x".repeat(MAX_REPLY_BYTES).into())),
        ("frozen", &|| bench.proxy.edit("terminal.get", |reply| reply["result"]["lifecycle"] = "frozen".into())),
        ("\"77\"", &|| bench.proxy.edit("terminal.get", |reply| reply["id"] = "77".into())),
        ("tab_id", &|| {
            bench.proxy.edit("terminal.get", |reply| drop(reply["result"].as_object_mut().unwrap().remove("tab_id")));
        }),
        (&bench.focused, &|| {
            let focused = focused.clone();
            bench.proxy.edit("terminal.get", move |reply| reply["result"]["id"] = focused.as_str().into());
        }),
        ("quota.exceeded: later", &|| {
            let error = json!({"code": "quota.exceeded", "message": "later"});
            bench.proxy.edit("terminal.get", move |reply| *reply = json!({"id": "1", "ok": false, "error": error}));
        }),
        ("no session", &|| {
            let error = json!({"code": "selector.not_found", "message": "no session", "details": {"scope": "session"}});
            bench.proxy.edit("terminal.get", move |reply| *reply = json!({"id": "1", "ok": false, "error": error}));
        }),
    ];
    for (words, spoil) in faults {
        spoil();
        assert_error(bench.backend.health(&bench.surface).await, ErrorKind::Protocol, words);
        assert!(!assert_error(bench.send().await, ErrorKind::Protocol, words).may_have_arrived());
    }
    assert_eq!((bench.writes(), bench.has_named_the_other_tab()), (0, false));
    let host = bench.host.lock().unwrap();
    host.type_line(&focused, "mark");
    wait_until("the mark alone", || host.screen(&focused) == "mark\nmark");
}

#[tokio::test]
async fn a_read_needs_no_request_for_the_state_and_still_finds_that_the_tab_is_gone() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    let focused = bench.backend.resolve(&bench.focused).await.unwrap();
    for (surface, requests) in [(&focused, 1), (&bench.surface, 2)] {
        let before = bench.proxy.requests().len();
        bench.backend.read_screen(surface, &ReadOptions::default()).await.unwrap();
        let made: Vec<_> = bench.proxy.requests().drain(before..).map(|mut it| it["operation"].take()).collect();
        assert_eq!(made, vec!["terminal.screen.read"; requests]);
    }
    for surface in [&focused, &bench.surface] {
        let tab = bench.host.lock().unwrap().tab_of(surface.id()).unwrap();
        bench.host.lock().unwrap().cli(&["tab", tab["id"].as_str().unwrap(), "close"]);
        assert_error(bench.backend.read_screen(surface, &ReadOptions::default()).await, ErrorKind::Gone, "unseen");
    }
}

#[tokio::test]
async fn unknown_fields_are_ignored() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    bench.proxy.edit("terminal.get", |reply| {
        reply["trace"] = json!([1]);
        reply["result"]["colour"] = json!({"r": 1});
    });
    assert_eq!(bench.backend.health(&bench.surface).await, Ok(Health::Running));
}

#[tokio::test]
async fn every_change_has_a_key_of_its_own_so_equal_input_arrives_twice() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    for _ in 0..2 {
        bench.send().await.unwrap();
    }
    wait_until("both pastes", || bench.host.lock().unwrap().screen(bench.surface.id()) == "onceonce");
    let requests = bench.proxy.requests();
    let keys: BTreeSet<_> = requests.iter().filter_map(|request| request["idempotency_key"].as_str()).collect();
    assert_eq!(keys.len(), 6, "the workspace, the tab, and two writes with an empty one before each");
}

#[tokio::test]
async fn a_restart_during_a_send_is_reported_and_the_input_is_not_sent_again() {
    let Some(bench) = Bench::new(Storage::Durable).await else { return };
    let host = Arc::downgrade(&bench.host);
    bench.proxy.spoil("terminal.input.write", move |_| {
        let host = host.upgrade().unwrap();
        let mut host = host.lock().unwrap();
        host.crash();
        host.resume();
        r#"{"id":"#.into()
    });
    let error = assert_error(bench.send().await, ErrorKind::Unavailable, "closed the connection");
    assert!(error.may_have_arrived() && !error.is_retry_safe());

    assert!(!bench.backend.health(&bench.surface).await.unwrap().has_ended());
    wait_until("the one paste", || bench.host.lock().unwrap().screen(bench.surface.id()) == "once");
    // The only write is accounted for. A mark would prove no more, and a restarted server may drop it.
    assert_eq!((bench.writes(), bench.has_named_the_other_tab()), (1, false));
    assert_eq!(bench.host.lock().unwrap().screen(&bench.focused), "");
}

#[tokio::test]
async fn input_waits_until_the_server_has_connected_to_the_terminal() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    let replies = AtomicUsize::new(0);
    bench.proxy.edit("terminal.get", move |reply| {
        if replies.fetch_add(1, Ordering::Relaxed) < 3 {
            reply["result"]["lifecycle"] = "launching".into();
        }
    });
    assert_eq!(bench.send().await, Ok(Delivery::Accepted));
    let requests = bench.proxy.requests();
    let before_the_write = requests.iter().take_while(|request| request["operation"] != "terminal.input.write");
    assert_eq!(before_the_write.filter(|request| request["operation"] == "terminal.get").count(), 4);
    wait_until("the one paste", || bench.host.lock().unwrap().screen(bench.surface.id()) == "once");
}

fn lose_confirmation(reply: &mut Value) {
    *reply = json!({"id": reply["id"], "ok": false, "error": {"code": "mutation.indeterminate"}});
}

#[tokio::test]
async fn input_waits_until_the_server_confirms_an_empty_write() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    let replies = AtomicUsize::new(0);
    bench.proxy.edit(EMPTY_WRITE, move |reply| {
        if replies.fetch_add(1, Ordering::Relaxed) < 2 {
            lose_confirmation(reply);
        }
    });
    assert_eq!(bench.send().await, Ok(Delivery::Accepted));
    let requests = bench.proxy.requests();
    let operations = requests.iter().filter_map(|request| request["operation"].as_str());
    let writes: Vec<_> = operations.filter(|operation| operation.ends_with("write")).collect();
    assert_eq!(writes, [EMPTY_WRITE, EMPTY_WRITE, EMPTY_WRITE, "terminal.input.write"]);
    wait_until("the one paste", || bench.host.lock().unwrap().screen(bench.surface.id()) == "once");
}

#[tokio::test]
async fn a_terminal_that_stays_unconnected_is_sent_nothing() {
    let Some(bench) = Bench::new(Storage::Ephemeral).await else { return };
    let context = context(&bench.sandbox).with_var("CMUX_TUI_SOCKET", &bench.proxy.socket);
    let backend = connect(&context.with_call_timeout(Duration::from_secs(2))).await;
    let launching: fn(&mut Value) = |reply| reply["result"]["lifecycle"] = "launching".into();
    for (operation, edit, words) in
        [("terminal.get", launching, "still connecting"), (EMPTY_WRITE, lose_confirmation, "confirms no write")]
    {
        bench.proxy.edit(operation, edit);
        for input in [Input::paste("once").unwrap(), Key::Enter.into()] {
            let error = assert_error(backend.send(&bench.surface, &input).await, ErrorKind::Timeout, words);
            assert!(error.is_retry_safe());
        }
    }
    assert!(!json!(bench.proxy.requests()).to_string().contains("terminal.input"));
}

#[tokio::test]
async fn a_write_that_the_host_cannot_confirm_may_have_arrived() {
    let sandbox = Sandbox::new();
    let Some(_host) = CmuxTui::start(&sandbox, Storage::Durable) else { return };
    let backend = connect(&context(&sandbox)).await;
    let never_reads = ["/bin/sh", "-c", "stty raw -echo; : >raw; exec sleep 600"].map(str::to_owned).to_vec();
    let surface = backend.create_surface(&SurfaceSpec::new("t", sandbox.project(), never_reads)).await.unwrap().surface;
    wait_until("raw mode", || sandbox.path("project/raw").exists());
    let sent = backend.send(&surface, &Input::line("x".repeat(500_000)).unwrap()).await;
    assert!(assert_error(sent, ErrorKind::Timeout, "mutation.indeterminate").may_have_arrived());
}

#[tokio::test]
async fn a_stopped_server_is_an_error_and_its_successor_does_not_inherit_the_handle() {
    let sandbox = Sandbox::new();
    let Some(mut host) = CmuxTui::start(&sandbox, Storage::Ephemeral) else { return };
    let backend = connect(&context(&sandbox)).await;
    let surface = backend.create_surface(&cat(&sandbox)).await.unwrap().surface;
    host.crash();
    assert!(assert_error(backend.health(&surface).await, ErrorKind::Unavailable, "main.sock").is_retry_safe());

    host.resume();
    let newcomer = host.run("handover", &["/bin/cat"]);
    assert_error(backend.send(&surface, &Key::Enter.into()).await, ErrorKind::Gone, "no terminal matches");
    assert_eq!(backend.close(&surface).await, Ok(Closed::AlreadyGone));
    assert!(host.tab_of(&newcomer).is_some());
}

#[tokio::test]
async fn a_hung_server_costs_one_deadline() {
    let sandbox = Sandbox::new();
    let socket = sandbox.path("sockets/hung");
    let _never_answers = UnixListener::bind(&socket).unwrap();
    let context = context(&sandbox).with_var("CMUX_TUI_SOCKET", socket).with_call_timeout(Duration::from_millis(200));
    assert_error(connect(&context).await.create_surface(&cat(&sandbox)).await, ErrorKind::Timeout, "within 200ms");
}

#[tokio::test]
async fn prune_closes_the_ended_tab_of_an_open_whose_server_died() {
    let Some(Bench { host, proxy, sandbox, .. }) = &Bench::new(Storage::Durable).await else { return };
    let context = context(sandbox).with_var("CMUX_TUI_SOCKET", &proxy.socket);
    let (registry, list) = (Registry::new().with(CmuxTuiFactory).unwrap(), |it| host.lock().unwrap().list(it));
    proxy.keep_ended_tabs();
    let opener = registry.select_for(&context, &Preference::backend(Some("cmux-tui"))).await.unwrap();
    let users = SurfaceSpec::new("user's", sandbox.project(), vec!["/bin/true".to_owned()]);
    connect(&context).await.create_surface(&users).await.unwrap();
    proxy.spoil("workspace.run", |_| String::new());
    let opened = opener.open(TabSpec::command(["/bin/cat"]).title("stray")).await;
    assert_eq!(opened.err().map(|error| error.kind()), Some(ErrorKind::Unavailable));
    wait_until("both to end", || list("terminal").iter().filter(|it| it["lifecycle"] == "exited").count() == 2);
    let has_tab = |name: &str| list("tab").iter().any(|tab| tab["name"] == name);
    assert!(has_tab("stray"));
    // Such a server gives the terminal a new id, so the one that the tab knew must not be relied on.
    let folder = std::fs::read_dir(context.state_dir().unwrap().join("tabs")).unwrap().next().unwrap().unwrap().path();
    let noted = sandbox.read(folder.join("progress"));
    assert!(noted.contains("unclaimed") && !noted.contains("term_"), "{noted}");

    registry.prune_tabs(&context, &mut Sweep::new(Duration::MAX, false)).await.unwrap();
    assert!(!has_tab("stray") && has_tab("user's"));
    assert!(!folder.exists());
}
