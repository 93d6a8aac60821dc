//! A whole `start`.

use handover_display_purplemux_rig::{PASSWORD, Relay, Server};
use handover_display_tests::{Ran, World, eventually, wait_until, world};
use serde_json::Value;

use crate::server_with_shell;

const START: [&str; 4] = ["start", "--json", "--task", "Fix the importer"];

fn start(more: &[&'static str]) -> Vec<&'static str> {
    [&START, more].concat()
}

fn receivers(server: &Server) -> Vec<String> {
    let titles = server.tabs().into_iter().map(|tab| tab.name);
    let mut targets: Vec<_> = titles.filter_map(|title| Some(title.split('-').nth(1)?.to_owned())).collect();
    targets.sort();
    targets
}

/// Hands over from an interactive shell in a tab, which the command then closes.
fn hand_over_from_a_tab(world: &World, server: &Server, flags: &str) {
    let source = server.add_tab(&server.tabs()[0].workspace);
    let line = "handover-display start --json --task 'Fix it' --target demo --close-current --delay 0";
    server.type_line(&source, &format!("{line} {flags} >~/report 2>~/log"));
    let report: Value = eventually("the report", || serde_json::from_str(&world.read("home/report")).ok());
    assert_eq!((&report["backend"], &report["source_closed"]), (&"purplemux".into(), &true.into()), "{report:#}");
    assert!(!server.tabs().contains(&source));
    assert_eq!((receivers(server), server.workspaces().len()), (vec!["demo".to_owned()], 1));
}

#[test]
fn from_a_tab_in_the_verified_handshake_it_closes_that_tab_last() {
    let world = world!();
    let Some((server, _)) = server_with_shell(&world) else { return };
    hand_over_from_a_tab(&world, &server, "--handshake verified");
}

#[test]
fn it_needs_only_the_documented_routes() {
    let world = world!();
    let Some((server, _)) = server_with_shell(&world) else { return };
    Relay::before(&server, &world).hide_web_routes();
    hand_over_from_a_tab(&world, &server, "");
}

#[test]
fn from_outside_two_targets_share_one_new_workspace_and_no_secret_is_written() {
    let mut world = world!();
    let Some(server) = Server::start(&world) else { return };
    world.receiver("second", "answer; exec cat");
    world.set("PMUX_TOKEN", &server.token);
    world.set("PMUX_PASSWORD", PASSWORD);
    let ran = world.cli(&start(&["--target", "demo", "--target", "second"])).ok();
    assert_eq!(ran.json()["targets"]["demo"]["attach"], format!("http://127.0.0.1:{}/", server.port));
    assert_eq!((receivers(&server), server.workspaces().len()), (vec!["demo".to_owned(), "second".to_owned()], 1));
    let written =
        ran.stdout + &ran.stderr + &world.run("find", [".", "../home/.local", "-type", "f", "-exec", "cat", "{}", "+"]);
    assert!(written.contains("Fix the importer") && !written.contains(&server.token) && !written.contains(PASSWORD));
}

#[test]
fn a_receivers_tab_that_is_closed_during_a_long_wait_is_reported() {
    let mut world = world!();
    let Some((server, _)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    world.receiver("silent", "exec cat");
    world.set("PMUX_PASSWORD", PASSWORD);
    let command = world.spawn(&start(&["--target", "silent"]));
    wait_until("the wait to be long enough for events", || relay.count("GET /api/sync") == 1);
    server.close(server.tabs().iter().find(|tab| tab.name.contains("silent")).unwrap());
    let report = Ran::from(command.wait_with_output().unwrap()).exits(1).json();
    assert_eq!(report["targets"]["silent"]["state"], "gone", "{report:#}");
    assert_eq!((relay.count("/api/auth/login"), relay.count("/api/terminal")), (1, 0));
}

#[test]
fn a_wrong_password_is_tried_by_the_first_process_alone() {
    let mut world = world!();
    let Some((server, _)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    world.receiver("slow", "await go; answer; exec cat");
    world.set("PMUX_PASSWORD", "wrong password");
    let mut first = world.spawn(&start(&["--target", "slow"]));
    wait_until("the login", || relay.count("/api/auth/login") == 1);
    first.kill().unwrap();
    first.wait().unwrap();
    world.cli(&["launch", "--run-dir", &world.run_dir(), "--timeout", "5"]).exits(1);
    world.write("project/go", "");
    world.cli(&["launch", "--run-dir", &world.run_dir()]).ok();
    assert_eq!((relay.count("/api/auth/login"), world.starts("slow")), (1, 1));
}

#[test]
fn a_restart_of_the_server_during_the_wait_costs_nothing() {
    let mut world = world!();
    let Some((mut server, _)) = server_with_shell(&world) else { return };
    let relay = Relay::before(&server, &world);
    world.receiver("slow", "await go; answer; exec cat");
    let command = world.spawn(&start(&["--target", "slow"]));
    wait_until("the receiver", || world.starts("slow") == 1);
    server.crash();
    relay.take();
    wait_until("the command to meet the dead server", || relay.count("GET") > 0);
    let server = Server::start(&world).unwrap();
    world.write("project/go", "");
    Ran::from(command.wait_with_output().unwrap()).ok();
    assert_eq!((receivers(&server), world.starts("slow")), (vec!["slow".to_owned()], 1));
}
