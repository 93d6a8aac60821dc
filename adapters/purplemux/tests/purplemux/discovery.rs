//! Finding the server and the caller's tab.

use std::time::Duration;

use handover_display_core::{BackendFactory, Context, Error, ErrorKind, Finding, Health, Probe, Result};
use handover_display_purplemux::PurplemuxFactory;
use handover_display_purplemux_rig::{Fault, PORT_FILE, Relay, Server, TOKEN_FILE, purple_tmux};
use handover_display_testkit::Sandbox;

use crate::world::{World, connect, context_of, fails, line, pasted, registry};

async fn find(context: &Context) -> Finding {
    Finding::new("purplemux", PurplemuxFactory.probe(context).await, context)
}

async fn unavailable(context: &Context) -> Result<()> {
    match PurplemuxFactory.probe(context).await {
        Probe::Unavailable { error } => Err(error),
        other => panic!("{other:?}"),
    }
}

async fn denied(context: &Context) -> Result<()> {
    match PurplemuxFactory.probe(context).await {
        Probe::Denied { error } => Err(error),
        other => panic!("{other:?}"),
    }
}

async fn assert_available(context: &Context) {
    let probe = PurplemuxFactory.probe(context).await;
    assert!(matches!(probe, Probe::Available { .. }), "{probe:?}");
}

#[test]
fn where_purplemux_is_absent_the_probe_needs_no_socket_process_or_timer() {
    let sandbox = Sandbox::new();
    let context = context_of(&sandbox).with_var("TMUX", "/tmp/tmux-0/default,1,0").with_var("TMUX_PANE", "%0");
    // Outside a runtime, any of those would panic.
    let answer = futures_util::FutureExt::now_or_never(unavailable(&context)).unwrap();
    fails(answer, ErrorKind::Unavailable, "~/.purplemux/port");
}

#[tokio::test]
async fn each_variable_falls_back_to_its_own_file_and_a_probe_only_reads() {
    let Some(world) = World::new() else { return };
    assert_available(&world.context).await;
    assert!(world.request_lines().iter().all(|line| line.starts_with("GET ")));

    world.sandbox.write(TOKEN_FILE, "wrong");
    assert_available(&world.context.clone().with_var("PMUX_TOKEN", &world.server.token)).await;
    world.sandbox.write(TOKEN_FILE, format!("{}\r\n", world.server.token));
    world.sandbox.write(PORT_FILE, "not a port");
    assert_available(&world.context.clone().with_var("PMUX_PORT", format!(" {}\n", world.server.port))).await;
}

#[tokio::test]
async fn a_malformed_port_or_token_is_named_and_not_shown() {
    let context = context_of(&Sandbox::new()).with_var("PMUX_TOKEN", "token");
    for port in ["00", "65536", "80/x", "80@localhost", "localhost:8022", "s3cret"] {
        let error = fails(
            unavailable(&context.clone().with_var("PMUX_PORT", port)).await,
            ErrorKind::InvalidInput,
            "PMUX_PORT",
        );
        assert!(!format!("{error:?}").contains(port), "{error:?}");
    }
    let listener = Relay::always(Fault::Hang);
    let context = context.with_var("PMUX_PORT", listener.port.to_string()).with_var("PMUX_TOKEN", "two\nlines");
    fails(unavailable(&context).await, ErrorKind::InvalidInput, "PMUX_TOKEN");
}

#[tokio::test]
async fn both_variables_and_a_chosen_workspace_are_attached_but_unproven() {
    let Some(world) = World::new() else { return };
    let named = world.context.clone().with_var("PMUX_PORT", world.server.port.to_string());
    let named = named.with_var("PMUX_TOKEN", &world.server.token);
    assert_available(&named).await;
    assert_available(&world.context.clone().with_var("HANDOVER_WORKSPACE", "w")).await;
    assert_eq!(find(&named.with_var("HANDOVER_WORKSPACE", "w")).await.probe, Probe::Attached { here: None });
}

#[tokio::test]
async fn variables_nominate_a_tab_and_only_a_process_in_it_is_proven() {
    let Some(world) = World::new() else { return };
    let first = world.server.add_workspace("project", world.sandbox.project());
    let second = world.server.add_tab(&first.workspace);
    let inside = world.inside(&second);
    let resolved = connect(&world.context).await.resolve(&second.id).await.unwrap();
    assert_eq!(find(&inside).await.own_tab(), Some(resolved.surface()));

    let leaked = find(&inside.clone().with_pid(world.inside(&first).pid())).await;
    assert_eq!((leaked.nominated(), leaked.own_tab()), (Some(resolved.surface()), None));

    let socket = inside.var("TMUX").unwrap().split(',').next().unwrap();
    assert_available(&inside.clone().with_var("TMUX", format!("{socket},1,0"))).await;
    assert_eq!(find(&inside.clone().with_var("PATH", "/nowhere")).await.probe, Probe::Attached { here: None });
    world.server.close(&second);
    assert_available(&inside).await;
}

#[tokio::test]
async fn a_caller_in_a_pane_beside_the_active_one_is_given_no_tab() {
    let Some(world) = World::new() else { return };
    let tab = world.server.add_workspace("project", world.sandbox.project());
    let inside = world.inside(&tab);
    purple_tmux(&world.sandbox, &["split-window", "-t", &tab.session, "sleep 600"]);
    assert_eq!(find(&inside).await.probe, Probe::Attached { here: None });
}

#[tokio::test]
async fn a_wrong_token_stops_selection_only_where_the_variables_name_this_host() {
    let Some(world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    let wrong = world.context.clone().with_var("PMUX_TOKEN", "wrong");
    fails(unavailable(&wrong).await, ErrorKind::Denied, "Forbidden");
    fails(registry().tab(&wrong, tab.surface()).await, ErrorKind::Denied, "Forbidden");
    fails(denied(&wrong.with_var("PMUX_PORT", world.server.port.to_string())).await, ErrorKind::Denied, "PMUX_TOKEN");
    let inside = world.inside(&world.server.tab_named("tab"));
    world.sandbox.write(TOKEN_FILE, "wrong");
    fails(denied(&inside).await, ErrorKind::Denied, "~/.purplemux/cli-token");
}

#[tokio::test]
async fn a_stale_port_file_is_unavailable_and_tabs_work_again_on_the_next_port() {
    let Some(mut world) = World::new() else { return };
    let tab = world.recorder("tab").await;
    world.server.crash();
    world.sandbox.write(PORT_FILE, world.server.port.to_string());
    let stale = |error: Error| assert!(error.hint().unwrap().contains("stale") && !error.may_have_arrived());
    stale(fails(unavailable(&world.context).await, ErrorKind::Unavailable, "~/.purplemux/port"));
    stale(fails(tab.health().await, ErrorKind::Unavailable, "nothing answers"));
    stale(fails(tab.close().await, ErrorKind::Unavailable, "nothing answers"));
    stale(fails(tab.send(&line("lost")).await, ErrorKind::Unavailable, "nothing answers"));

    world.server = Server::start(&world.sandbox).unwrap();
    assert_eq!(tab.health().await.unwrap(), Health::Running);
    tab.send(&line("back")).await.unwrap();
    assert_eq!(world.received("tab").await, pasted("back") + "\r");
}

#[tokio::test]
async fn a_server_that_hangs_costs_one_deadline() {
    let hung = Relay::always(Fault::Hang);
    let context = context_of(&Sandbox::new()).with_var("PMUX_PORT", hung.port.to_string()).with_var("PMUX_TOKEN", "t");
    fails(unavailable(&context.with_call_timeout(Duration::from_millis(300))).await, ErrorKind::Timeout, "300ms");
    assert!(hung.take().len() <= 1);
}

#[tokio::test]
async fn a_refused_address_is_denied_with_its_own_remedy() {
    let gate = Relay::always(Fault::Reply(403, "Forbidden".into()));
    let context = context_of(&Sandbox::new()).with_var("PMUX_PORT", gate.port.to_string()).with_var("PMUX_TOKEN", "t");
    assert!(fails(denied(&context).await, ErrorKind::Denied, "Forbidden").hint().unwrap().contains("HOST"));
}
