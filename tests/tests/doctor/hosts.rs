//! The host, the caller's tab and the sandbox.

use std::fs;

use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_tests::{World, eventually, system_tool, world};
use handover_display_zellij_rig::{Viewing, Zellij};

use crate::scene::Checks;

fn version(world: &World, program: &str, flag: &str) -> String {
    handover_sys::checkup::Version::find(&world.run(program, [flag])).unwrap().to_string()
}

#[test]
fn the_remedies_lead_from_no_host_to_a_proven_tab() {
    let Some(tmux) = system_tool("tmux") else { return };
    let mut world = world!();
    fs::remove_file(world.path("bin/tmux")).unwrap();
    assert!(Checks::of(&world).find("host", "warning", "artifact").starts_with("install tmux"));
    let named = Checks::printed(&world.cli(&["doctor", "--backend", "tmux", "--json"]).exits(1).json());
    named.find("host", "failed", "tmux cannot be used");

    world.link("tmux", tmux);
    let chosen = format!("tmux {}, chosen", version(&world, "tmux", "-V"));
    assert!(Checks::of(&world).find("host", "warning", &chosen).contains("work inside tmux"));
    assert_eq!(world.panes(), [""; 0]);

    world.tmux(&["new-session", "-d", "echo $TMUX >tmux; handover-display doctor --json >draft; mv draft said; cat"]);
    let inside = Checks::printed(&eventually("its report", || serde_json::from_str(&world.read("project/said")).ok()));
    inside.are_ok("");
    inside.find("host", "ok", &chosen);
    inside.find("tab", "ok", "a tab of tmux, and that is proven");

    let server = world.read("project/tmux");
    world.set("TMUX", server.trim());
    world.set("TMUX_PANE", "%0");
    Checks::of(&world).find("tab", "warning", "unproven");
}

#[test]
fn zellij_tells_its_version_and_its_session_is_not_named() {
    let world = world!();
    let Some(_zellij) = Zellij::named(&world, "big-plan", Viewing::Detached) else { return };
    let ran = world.cli(&["doctor", "--backend", "zellij", "--json"]);
    Checks::printed(&ran.json()).find(
        "host",
        "warning",
        &format!("zellij {}, ", version(&world, "zellij", "--version")),
    );
    assert!(!ran.stdout.contains("big-plan"), "{}", ran.stdout);
}

#[test]
fn cmux_tui_tells_its_version() {
    let world = world!();
    let Some(_host) = CmuxTui::start(&world, Storage::Ephemeral) else { return };
    Checks::of(&world).find("host", "ok", &format!("cmux-tui {}, ", version(&world, "cmux-tui", "--version")));
}

#[test]
fn a_sandbox_is_told_from_a_command_that_was_let_out_of_it() {
    let mut world = world!();
    world.set("CODEX_SANDBOX_NETWORK_DISABLED", "1");
    Checks::of(&world).are_ok("sandbox");
    world.set("CODEX_SANDBOX", "seatbelt");
    world.write("home/.local", "");
    let checks = Checks::of(&world);
    checks.find("sandbox", "warning", "Codex's sandbox");
    assert!(checks.find("state", "warning", "no folder").contains("outside the sandbox"));
}
