//! A plugin that misbehaves gives a typed error within the deadline, and leaves no process.

use std::time::{Duration, Instant};

use handover_display_core::*;
use handover_display_plugin::PluginFactory;
use handover_display_testkit::{PATIENCE, Sandbox, wait_until};

use crate::{GREET, assert_no_process_is_left, context, plugin, starts};

fn surface() -> Surface {
    Surface::new("test", ServerId::new("server"), "1", "")
}

/// The same fault in a probe, in the greeting, and in a send that is larger than a pipe.
async fn assert_fails(fault: &str, kind: ErrorKind, words: &str) {
    let sandbox = Sandbox::new();
    let deadline = if kind == ErrorKind::Timeout { Duration::from_secs(2) } else { PATIENCE };
    let context = context(&sandbox).with_call_timeout(deadline);
    let check = |error: &Error, started: Instant| {
        assert!(started.elapsed() < PATIENCE / 2);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(words) && error.to_string().len() < 3000, "{error}");
        assert!(error.hint().is_some());
        assert_no_process_is_left(&sandbox);
    };

    let (at_once, started) = (plugin(&sandbox, &format!("id=1\n{fault}")), Instant::now());
    let (probe, connected) = tokio::join!(at_once.probe(&context), at_once.connect(&context, None));
    let Probe::Unavailable { error } = probe else { panic!("{probe:?}") };
    check(&error, started);
    check(&connected.err().unwrap(), started);

    let backend =
        plugin(&sandbox, &format!("{GREET}\nid=2\nhead -c 1 >/dev/null\n{fault}")).connect(&context, None).await;
    let (backend, started) = (backend.unwrap(), Instant::now());
    let error = backend.send(&surface(), &Input::line("x".repeat(MAX_TEXT_BYTES)).unwrap()).await.unwrap_err();
    check(&error, started);
    assert!(error.may_have_arrived());
    assert_eq!(starts(&sandbox), 3, "nothing is tried twice");
}

macro_rules! fails {
    ($($name:ident: $fault:literal => $kind:ident $words:literal;)*) => {
        $(#[tokio::test] async fn $name() { assert_fails($fault, ErrorKind::$kind, $words).await })*
    };
}

fails! {
    hangs: "trap '' HUP INT TERM PIPE; echo stuck >&2; wait" => Timeout "within 2s (stuck)";
    never_ends_its_line: "printf '{'; wait" => Timeout "no answer";
    floods_its_log: "exec cat /dev/zero >&2" => Timeout "no answer";
    crashes: "echo 'no module named x' >&2; exit 3" => Unavailable "3) without answering (no module named x)";
    is_killed: "kill -KILL $$" => Unavailable "SIGKILL";
    floods_one_line: "exec cat /dev/zero" => Protocol "16 MiB";
    floods_lines: "while :; do echo '{}'; done" => Protocol "malformed";
    prints_rubbish: "echo 'Welcome!'; wait" => Protocol "not JSON (Welcome!)";
    prints_binary_rubbish: r"printf '\377\033[2J\n'; wait" => Protocol "not JSON (\u{fffd}[2J)";
    speaks_another_version: r#"echo '{"protocol":2,"shape":"new"}'; wait"# => Protocol "protocol 2, and not 1";
    answers_another_request: r#"echo '{"protocol":1,"id":9,"result":{}}'; wait"# => Protocol "request 9";
    answers_nothing: r#"echo '{"protocol":1,"id":'$id'}'; wait"# => Protocol "neither a result nor an error";
    answers_in_another_shape: r#"echo '{"protocol":1,"id":'$id',"result":7}'; wait"# => Protocol "malformed";
}

#[tokio::test]
async fn a_program_that_cannot_start_is_unavailable() {
    let sandbox = Sandbox::new();
    let error = PluginFactory::new("test", sandbox.path("missing")).connect(&context(&sandbox), None).await.err();
    assert_eq!(error.unwrap().kind(), ErrorKind::Unavailable);
}

#[tokio::test]
async fn a_cancelled_call_ends_its_process_and_disturbs_no_other() {
    let sandbox = Sandbox::new();
    let body = r#"read -r request
        case $request in *health*) echo '{"protocol":1,"id":2,"result":{"state":"running","new":1}}' ;; esac
        wait"#;
    let backend = plugin(&sandbox, &format!("{GREET}\n{body}")).connect(&context(&sandbox), None).await.unwrap();
    let surface = surface();
    tokio::select! {
        biased;
        closed = backend.close(&surface) => panic!("{closed:?}"),
        health = backend.health(&surface) => assert_eq!(health, Ok(Health::Running)),
    }
    let first = sandbox.read("home/pids").split(' ').next().unwrap().parse().unwrap();
    assert_eq!((process::ProcessId::of(first), starts(&sandbox)), (None, 2));
    drop(backend);
    assert_no_process_is_left(&sandbox);
}

#[tokio::test]
async fn a_typed_error_is_passed_on_and_keeps_the_process() {
    let sandbox = Sandbox::new();
    let body = r#"
        read -r request; echo '{"protocol":1,"id":2,"error":{"kind":"denied","message":"no","hint":"ask"}}'
        read -r request; echo '{"protocol":1,"id":3,"error":{"kind":"brand_new","message":"what"}}'
        read -r request; echo '{"protocol":1,"id":4,"result":{"surface":{"server":"s","id":""}}}'
        read -r request; echo '{"protocol":1,"id":5,"result":{"state":"frozen"}}'
        wait"#;
    let backend = plugin(&sandbox, &format!("{GREET}\n{body}")).connect(&context(&sandbox), None).await.unwrap();
    let denied = backend.send(&surface(), &Key::Enter.into()).await;
    assert_eq!(denied, Err(Error::new(ErrorKind::Denied, "no").with_hint("ask")));
    assert_eq!(backend.close(&surface()).await, Err(Error::new(ErrorKind::Protocol, "what")));
    let nameless = backend.create_surface(&SurfaceSpec::new("t", "/", vec!["true".into()])).await.unwrap_err();
    assert_eq!(
        (nameless.kind(), nameless.host_words()),
        (ErrorKind::Protocol, Some("malformed handle: it names no tab"))
    );
    assert!(backend.health(&surface()).await.unwrap_err().to_string().contains("frozen"));
    assert_eq!(starts(&sandbox), 1);
}

#[tokio::test]
async fn a_plugin_that_died_between_calls_is_started_again() {
    let sandbox = Sandbox::new();
    let body = r#"read -r request; echo '{"protocol":1,"id":2,"result":{"state":"gone"}}'"#;
    let backend = plugin(&sandbox, &format!("{GREET}\n{body}")).connect(&context(&sandbox), None).await.unwrap();
    let first = sandbox.read("home/pids").split(' ').next().unwrap().to_owned();
    sandbox.run("kill", [&first]);
    wait_until("the plugin to end", || process::ProcessId::of(first.parse().unwrap()).is_none());
    assert_eq!(backend.health(&surface()).await, Ok(Health::Gone));
    drop(backend);
    assert_no_process_is_left(&sandbox);
}

#[tokio::test]
async fn a_plugin_cannot_nominate_another_backends_tab() {
    let sandbox = Sandbox::new();
    let foreign = Surface::new("tmux", ServerId::new("/s"), "%1", "");
    let result = format!(r#"{{"status":"attached","here":{{"surface":"{foreign}","terminal":"unknown"}}}}"#);
    let factory = plugin(&sandbox, &format!(r#"read -r request; echo '{{"protocol":1,"id":1,"result":{result}}}'"#));
    let probe = factory.probe(&context(&sandbox)).await;
    assert!(matches!(&probe, Probe::Unavailable { error } if error.kind() == ErrorKind::Protocol), "{probe:?}");
}
