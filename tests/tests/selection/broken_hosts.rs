//! A stale port file, a wrong token and hosts that hang.

use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use handover_display_cmux_rig::StandIn;
use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_core::process::ProcessId;
use handover_display_purplemux_rig::{PORT_FILE, Server, TOKEN_FILE};
use handover_display_tests::{system_tool, wait_until, world};
use serde_json::json;

use crate::{Seen, open_tmux_pane};

const WRONG_TOKEN: &str = "made-up-wrong-token";

#[test]
fn a_stale_port_file_is_passed_over_unless_purplemux_was_named() {
    let world = world!();
    let (Some(mut server), Some(_)) = (Server::start(&world), system_tool("tmux")) else { return };
    Seen::outside(&world, "").chose("purplemux", "available");

    server.crash();
    assert_eq!(world.read(PORT_FILE), server.port.to_string());
    Seen::outside(&world, "").chose("tmux", "available").says("purplemux", &server.port.to_string());
    let named = world.cli(&["open", "--json", "--backend", "purplemux"]).exits(1);
    assert_eq!((&named.error()["kind"], world.panes().len()), (&json!("unavailable"), 0));
}

#[test]
fn a_wrong_token_stops_selection_only_where_the_variables_name_purplemux_and_no_tab_is_proven() {
    let world = world!();
    let (Some(server), Some(_)) = (Server::start(&world), system_tool("tmux")) else { return };
    let variables = |token: &str| format!("PMUX_PORT={} PMUX_TOKEN={token} HANDOVER_WORKSPACE=mine", server.port);
    Seen::outside(&world, &variables(&server.token)).chose("purplemux", "attached");

    let refused = Seen::outside(&world, &variables(WRONG_TOKEN));
    let error = refused.detect.clone().exits(1).error();
    assert!(error["kind"] == "denied" && error["hint"].as_str().unwrap().contains("PMUX_TOKEN"), "{error}");
    world.sh(&format!("{} handover-display open", variables(WRONG_TOKEN))).exits(1);
    assert_eq!(world.panes().len(), 0, "no tab is opened where the user is not");

    let pane = open_tmux_pane(&world);
    let proven = Seen::in_tmux(&world, &pane, &variables(WRONG_TOKEN)).proves("tmux", &pane).says("purplemux", "token");
    world.write(TOKEN_FILE, WRONG_TOKEN);
    let unnamed = Seen::outside(&world, "").chose("tmux", "available").says("purplemux", "token");
    assert!(!format!("{refused:?}{proven:?}{unnamed:?}").contains(WRONG_TOKEN));
}

#[test]
fn three_hung_hosts_cost_one_deadline_together_and_leave_no_process() {
    let mut world = world!();
    let (Some(app), Some(_)) = (StandIn::start(&world, "0.64.22"), system_tool("tmux")) else { return };
    app.control("fault", json!({"method": "*", "times": -1, "hang": true}));
    let silent_port = TcpListener::bind("127.0.0.1:0").unwrap();
    world.write(PORT_FILE, silent_port.local_addr().unwrap().port().to_string());
    world.write(TOKEN_FILE, WRONG_TOKEN);
    let socket = world.path("sockets/silent");
    let _silent_socket = UnixListener::bind(&socket).unwrap();
    world.set("CMUX_TUI_SOCKET", socket);

    let started = Instant::now();
    let seen = Seen { detect: world.cli(&["detect", "--json"]), own_tab: None };
    assert!(started.elapsed() < Duration::from_secs(9), "one after another, the probes would take 9 s");
    let seen = seen.chose("tmux", "available");
    ["cmux", "purplemux", "cmux-tui"].iter().fold(seen, |seen, hung| seen.says(hung, "no answer"));
    for call in app.calls() {
        wait_until("the app's command to end", || ProcessId::of(call.pid).is_none());
    }
}

#[test]
fn a_frozen_outer_host_does_not_hide_the_callers_tab_and_is_an_error_when_named() {
    let world = world!();
    let (Some(host), Some(_)) = (CmuxTui::start(&world, Storage::Ephemeral), system_tool("tmux")) else { return };
    let outer = host.run("outer", &["/bin/cat"]);
    let variables = format!("CMUX_TUI_SOCKET={} CMUX_TUI_TERMINAL_ID={outer}", host.socket().display());
    let pane = open_tmux_pane(&world);

    world.run("kill", ["-STOP", &host.pid().to_string()]);
    let named = world.spawn(&["open", "--json", "--backend", "cmux-tui"]);
    let seen = Seen::in_tmux(&world, &pane, &variables);
    let named = handover_display_tests::Ran::from(named.wait_with_output().unwrap());
    world.run("kill", ["-CONT", &host.pid().to_string()]);

    seen.proves("tmux", &pane).says("cmux-tui", "no answer");
    assert_eq!(named.exits(1).error()["kind"], "timeout");
    assert_eq!((world.panes().len(), host.list("tab").len()), (1, 1));
}
