//! purplemux among the other hosts.

use handover_display_purplemux_rig::{Fault, PORT_FILE, Relay, TOKEN_FILE, purple_tmux};
use handover_display_tests::{Ran, eventually, world};
use serde_json::Value;

use crate::{run_in, server_with_shell};

const DETECT: [&str; 2] = ["detect", "--json"];

/// Asserts the winner, and returns what was said of purplemux.
#[track_caller]
fn chosen(ran: Ran, backend: &str, tier: &str) -> String {
    let found: Value = ran.ok().json();
    assert_eq!((&found["backend"], &found["tier"]), (&backend.into(), &tier.into()), "{found:#}");
    let candidates = found["candidates"].as_array().unwrap();
    candidates.iter().find(|candidate| candidate["backend"] == "purplemux").unwrap()["reason"].to_string()
}

#[test]
fn inside_a_tab_it_is_purplemux_and_not_tmux_and_the_tab_is_proven() {
    let world = world!();
    let Some((server, first)) = server_with_shell(&world) else { return };
    let second = server.add_tab(&first.workspace);
    for tab in [&first, &second] {
        let reason = chosen(run_in(&world, &server, tab, "handover-display detect --json"), "purplemux", "attached");
        assert!(reason.contains("is proven"), "{reason}");
        let own = run_in(&world, &server, tab, "handover-display resolve --self").ok();
        assert_eq!(own.text(), world.cli(&["resolve", "--backend", "purplemux", &tab.id]).ok().text());
    }
    chosen(world.cli(&DETECT), "purplemux", "available");
}

#[test]
fn a_tab_of_the_tests_looks_for_tmux_in_its_sandbox() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let exported = run_in(&world, &server, &shell, "/bin/sh -c 'echo $TMUX_TMPDIR'").ok();
    assert_eq!(exported.text(), world.path("sockets").to_str().unwrap());
}

#[test]
fn tmux_inside_a_tab_is_tmux() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let sockets = world.path("sockets");
    let inner = "handover-display detect --json >~/nested";
    server.type_line(&shell, &format!("TMUX= TMUX_TMPDIR='{}' tmux -L inner new '{inner}'", sockets.display()));
    let stdout = eventually("its answer", || Some(world.read("home/nested")).filter(|text| text.ends_with("}\n")));
    chosen(Ran { code: 0, stdout, stderr: String::new() }, "tmux", "attached");
}

#[test]
fn a_wrong_token_is_an_error_in_a_tab_and_passed_over_outside() {
    let world = world!();
    let Some((server, shell)) = server_with_shell(&world) else { return };
    let inside = run_in(&world, &server, &shell, "PMUX_TOKEN=wrong handover-display open --json");
    assert_eq!(inside.refused("Forbidden").error()["kind"], "denied");
    assert_eq!(purple_tmux(&world, &["list-panes", "-a"]).lines().count(), 1);

    world.write(TOKEN_FILE, "wrong");
    assert!(chosen(world.cli(&DETECT), "tmux", "available").contains("refuses the token"));
    world.cli(&["open", "--backend", "purplemux"]).refused("refuses the token");
}

#[test]
fn a_stale_port_file_is_passed_over_unless_purplemux_was_named() {
    let world = world!();
    let Some((mut server, _)) = server_with_shell(&world) else { return };
    server.crash();
    assert!(chosen(world.cli(&DETECT), "tmux", "available").contains("nothing answers"));
    world.cli(&["open", "--backend", "purplemux"]).refused("is stale");
    assert!(world.panes().is_empty());
}

#[test]
fn a_server_that_hangs_holds_selection_up_for_the_probes_deadline_alone() {
    let world = world!();
    world.write(PORT_FILE, Relay::always(Fault::Hang).port.to_string());
    world.write(TOKEN_FILE, "token");
    assert!(chosen(world.cli(&DETECT), "tmux", "available").contains("no answer within 3 s"));
}
