//! The backend on real kitty: the suite, what the suite cannot see, and the command.

mod rig;

use std::time::Duration;

use handover_display_conformance::{Outcome, check};
use handover_display_core::{
    BackendFactory, Closed, Context, ErrorKind, Health, Host, Probe, Registry, Surface, TabSpec,
};
use handover_display_kitty::KittyFactory;
use handover_display_testkit::{PATIENCE, Sandbox, eventually};
use serde_json::Value;

use rig::Rig;

const COMMAND: &str = env!("CARGO_BIN_EXE_handover-display-kitty");

fn registry() -> Registry {
    Registry::new().with(KittyFactory).unwrap()
}

async fn host(context: &Context) -> Host {
    registry().connect(context, "kitty", None).await.unwrap()
}

#[tokio::test]
async fn it_passes_the_suite() {
    let Some(rig) = Rig::start() else { return };
    let report = check(KittyFactory, &rig.context()).await;
    assert!(report.passed(), "{report}");
    let skipped = report.cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| case.id);
    assert_eq!(skipped.collect::<Vec<_>>(), ["changed", "sessions", "no-tab-claimed", "split", "notify", "log"]);
}

#[tokio::test]
async fn handles_from_an_earlier_kitty_or_with_an_expression_reach_no_window() {
    let Some(mut rig) = Rig::start() else { return };
    let host = host(&rig.context()).await;
    let old = host.open(TabSpec::command(["cat"])).await.unwrap();
    rig.stop();
    assert_eq!(old.health().await.unwrap_err().kind(), ErrorKind::Unavailable);

    rig.restart("socket-only");
    let new = host.open(TabSpec::command(["cat"])).await.unwrap();
    let live = new.surface();
    assert_eq!(old.surface().id(), live.id());
    let expression = Surface::new("kitty", live.server().clone(), format!("99 or id:{}", live.id()), live.proof());
    for tab in [old, registry().tab(&rig.context(), &expression).await.unwrap()] {
        assert_eq!(tab.send_line("stale").await.unwrap_err().kind(), ErrorKind::Gone);
        assert_eq!(tab.close().await.unwrap(), Closed::AlreadyGone);
    }
    new.send_line("fresh").await.unwrap();
    assert!(!new.expect(PATIENCE, |screen| screen.contains("fresh")).await.unwrap().text.contains("stale"));

    let hurried = registry().tab(&rig.context().with_call_timeout(Duration::from_millis(200)), live).await.unwrap();
    rig.signal("-STOP");
    let hung = hurried.health().await.unwrap_err();
    rig.signal("-CONT");
    assert_eq!((hung.kind(), hung.message()), (ErrorKind::Timeout, "no answer within 200ms"));
    assert_eq!(new.health().await.unwrap(), Health::Running);
}

#[tokio::test]
async fn without_a_socket_the_probe_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    let missing = format!("unix:{}", sandbox.path("sockets/none").display());
    for address in ["", "fd:7", "unix:relative", &missing] {
        let context = Context::new(sandbox.vars(), sandbox.project()).with_var("KITTY_LISTEN_ON", address);
        let Probe::Unavailable { error } = KittyFactory.probe(&context).await else { panic!("{address}") };
        assert!(error.hint().unwrap().contains("--listen-on"), "{error:?}");
    }
}

#[tokio::test]
async fn a_kitty_that_wants_a_password_is_a_denial() {
    let Some(mut rig) = Rig::start() else { return };
    rig.restart("password");
    let probe = KittyFactory.probe(&rig.context()).await;
    assert!(matches!(&probe, Probe::Denied { error } if error.hint().unwrap().contains("socket-only")), "{probe:?}");
}

/// The command runs in a kitty tab, finds kitty by itself, hands over, and closes that tab.
#[tokio::test]
async fn the_command_hands_over_from_one_kitty_tab_to_another() {
    let Some(rig) = Rig::start() else { return };
    rig.sandbox.init_repository();
    let script = r#""$0" detect --json >../detected
        "$0" start --json --task 'Fix the importer' --target demo --close-current --delay 0 >../report 2>../log"#;
    let host = host(&rig.context()).await;
    let bystander = host.open(TabSpec::command(["cat"]).title("{title} $HOME")).await.unwrap();
    let tabs = rig.tabs();
    assert_eq!((&tabs[0]["is_active_tab"], &tabs[1]["title"]), (&true.into(), &"{title} $HOME".into()), "{tabs:?}");

    let source = host.open(TabSpec::command(["sh", "-c", script, COMMAND])).await.unwrap();
    let read = |file| eventually(file, || serde_json::from_str::<Value>(&rig.sandbox.read(file)).ok());
    let detected = read("detected");
    assert_eq!((&detected["backend"], &detected["tier"]), (&"kitty".into(), &"attached".into()), "{detected}");
    let report = read("report");
    assert_eq!((&report["backend"], &report["source_closed"]), (&"kitty".into(), &true.into()), "{report}");
    assert_eq!((source.health().await.unwrap(), bystander.health().await.unwrap()), (Health::Gone, Health::Running));

    let receiver = report["targets"]["demo"]["surface"].as_str().unwrap_or_else(|| panic!("{report}"));
    rig.sandbox.run(COMMAND, ["expect", receiver, "--pattern", "Fix the importer"]);
    rig.sandbox.run(COMMAND, ["close", receiver]);
    assert_eq!(rig.tabs().len(), 2);
}

#[test]
fn an_mcp_server_is_given_the_variables_of_every_backend() {
    let sandbox = Sandbox::new();
    sandbox.run(COMMAND, ["install", "codex", "--mcp"]);
    let settings = sandbox.read("home/.codex/config.toml");
    assert!(settings.contains("\"KITTY_LISTEN_ON\"") && settings.contains("\"TMUX_PANE\""), "{settings}");
}
