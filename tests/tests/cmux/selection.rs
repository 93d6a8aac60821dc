//! When cmux is chosen, passed over or an error.

use handover_display_cmux_rig::{StandIn, TabState};
use handover_display_tests::{Ran, World, system_tool, world};
use serde_json::{Value, json};

use crate::{outcome, run_in, start_app, type_into};

const DETECT: &str = "handover-display detect --json";

fn choice(detected: &Value) -> (&str, &str) {
    (detected["backend"].as_str().unwrap(), detected["tier"].as_str().unwrap())
}

fn reason(detected: &Value) -> &str {
    let mut candidates = detected["candidates"].as_array().unwrap().iter();
    candidates.find(|candidate| candidate["backend"] == "cmux").unwrap()["reason"].as_str().unwrap()
}

fn inherit(world: &mut World, tab: &TabState) {
    world.set("CMUX_SURFACE_ID", &tab.id);
    world.set("CMUX_WORKSPACE_ID", &tab.workspace);
}

#[test]
fn a_tab_is_attached_and_proven() {
    let world = world!();
    let Some((app, home)) = start_app(&world, "0.64.22") else { return };
    let detected = run_in(&world, &app, &home, DETECT).ok().json();
    assert_eq!(choice(&detected), ("cmux", "attached"));
    assert!(reason(&detected).contains("is proven"), "{detected:#}");
    let by_id = run_in(&world, &app, &home, &format!("handover-display resolve {}", home.id)).ok();
    assert_eq!(run_in(&world, &app, &home, "handover-display resolve --self").ok().text(), by_id.text());
}

#[test]
fn tmux_inside_a_tab_is_tmux_even_when_its_shell_reports_its_device_to_the_app() {
    let world = world!();
    let (Some(_), Some((app, home))) = (system_tool("tmux"), start_app(&world, "0.64.22")) else { return };
    let report = r#"cmux rpc surface.report_tty "{\"surface_id\":\"$CMUX_SURFACE_ID\",\"tty_name\":\"$(tty)\"}""#;
    type_into(&world, &app, &home, &format!("{report} && {DETECT}"), |job| format!("tmux new-session '{job}'"));
    let detected = outcome(&world).ok().json();
    assert_eq!(choice(&detected), ("tmux", "attached"));
    assert!(reason(&detected).contains("unproven"), "{detected:#}");
}

#[test]
fn an_editor_that_inherited_the_variables_uses_cmux_but_does_not_own_the_tab() {
    let mut world = world!();
    let Some(app) = StandIn::start(&world, "0.65.0") else { return };
    inherit(&mut world, &app.tabs()[0]);
    let detected = world.sh(DETECT).ok().json();
    assert_eq!(choice(&detected), ("cmux", "attached"));
    assert!(reason(&detected).contains("unproven"), "{detected:#}");
    world.cli(&["resolve", "--self"]).exits(1);
}

#[test]
fn variables_from_a_closed_tab_leave_cmux_merely_available() {
    let mut world = world!();
    let Some(app) = StandIn::start(&world, "0.65.0") else { return };
    let closed = app.open_shell(None);
    app.rpc("workspace.close", json!({ "workspace_id": closed.workspace, "force": true }));
    inherit(&mut world, &closed);
    assert_eq!(choice(&world.sh(DETECT).ok().json()), ("cmux", "available"));
}

#[test]
fn a_denial_is_an_error_only_for_a_caller_that_names_the_app() {
    let mut world = world!();
    let Some((app, home)) = start_app(&world, "0.65.0") else { return };
    let detected = world.sh(DETECT).ok().json();
    assert!(choice(&detected).0 != "cmux" && reason(&detected).contains("Access denied"), "{detected:#}");
    world.cli(&["open", "--backend", "cmux"]).refused("socketControlMode");
    inherit(&mut world, &home);
    assert_eq!(world.cli(&["open", "--json"]).refused("socketControlMode").error()["kind"], "denied");
    assert_eq!((app.tabs().len(), world.panes().len()), (1, 0));
}

#[test]
fn an_old_app_that_is_named_is_an_error_with_the_minimum_version() {
    let world = world!();
    let Some(_app) = StandIn::start(&world, "0.64.14") else { return };
    world.cli(&["open", "--backend", "cmux"]).refused("0.64.15");
}

#[test]
fn a_hung_app_is_passed_over_and_its_command_is_ended() {
    let world = world!();
    let Some(app) = StandIn::start(&world, "0.65.0") else { return };
    app.control("fault", json!({ "method": "*", "hang": true, "times": -1 }));
    let detected = world.sh(DETECT).ok().json();
    assert!(choice(&detected).0 != "cmux" && reason(&detected).contains("no answer within 3 s"), "{detected:#}");
    let hung = app.calls()[0].pid;
    handover_display_tests::wait_until("the command to end", || {
        handover_display_core::process::ProcessId::of(hung).is_none()
    });
}

#[test]
fn a_denial_in_another_language_is_still_one() {
    let mut world = world!();
    let Some((app, home)) = start_app(&world, "0.65.0") else { return };
    app.control("set", json!({ "language": "ja" }));
    inherit(&mut world, &home);
    assert_eq!(world.cli(&["open", "--json"]).refused("socketControlMode").error()["kind"], "denied");
    assert_eq!(world.panes().len(), 0);
}

/// Codex's shared daemon, which starts its MCP servers, need not descend from the app.
#[test]
fn the_variables_that_codex_passes_to_our_mcp_server_get_it_admitted() {
    let world = world!();
    let Some((app, home)) = start_app(&world, "0.65.0") else { return };
    world.write("home/.codex/config.toml", "");
    world.cli(&["install", "--mcp", "codex"]).ok();
    let config: toml::Table = world.read("home/.codex/config.toml").parse().unwrap();
    let passed_on = config["mcp_servers"]["handover-display"]["env_vars"].as_array().unwrap();
    let of_the_tab = run_in(&world, &app, &home, "env").ok().stdout;
    let variables = of_the_tab.lines().filter_map(|line| line.split_once('='));
    let variables = variables.filter(|(name, _)| passed_on.iter().any(|passed| passed.as_str() == Some(name)));
    let detected = Ran::from(world.cli_command(&["detect", "--json"]).envs(variables).output().unwrap());
    assert_eq!(choice(&detected.ok().json()), ("cmux", "attached"));
}
