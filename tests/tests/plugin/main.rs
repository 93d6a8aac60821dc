//! Plugins through the built command: the example on real GNU screen, and when a plugin runs.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::os::unix::fs::DirBuilderExt;

use handover_display_core::process::ProcessId;
use handover_display_core::{ServerId, Surface};
use handover_display_tests::{World, eventually, installed_tool, repository, system_tool, wait_until, world};

const EXAMPLE: &str = "handover-display-backend-screen";

fn world_with_screen() -> Option<World> {
    let mut world = world!();
    world.link("screen", system_tool("screen")?);
    world.link("python3", installed_tool("python3")?);
    world.link(EXAMPLE, repository().join("examples/screen-plugin").join(EXAMPLE));
    let sockets = world.path("sockets/screen");
    std::fs::DirBuilder::new().mode(0o700).create(&sockets).unwrap();
    world.set("SCREENDIR", sockets);
    Some(world)
}

fn sessions(world: &World) -> usize {
    std::fs::read_dir(world.path("sockets/screen")).unwrap().count()
}

#[test]
fn the_screen_example_passes_check() {
    let Some(world) = world_with_screen() else { return };
    let report = world.cli(&["check", "--backend", "screen", "--json"]).ok().json();
    let passed = report["cases"].as_array().unwrap().iter().filter(|case| case["outcome"] == "passed").count();
    assert_eq!((passed, sessions(&world)), (21, 0), "{report:#}");
}

#[test]
fn a_whole_handover_runs_through_a_plugin_and_its_handle_works_later() {
    let Some(mut world) = world_with_screen() else { return };
    world.receiver("steady", "answer; exec cat");
    let start = world.cli(&[
        "start",
        "--json",
        "--task",
        "Fix it",
        "--target",
        "steady",
        "--backend",
        "screen",
        "--split",
        "right",
    ]);
    let report = start.ok().json();
    let surface = report["targets"]["steady"]["surface"].as_str().unwrap();
    let sent = world.cli(&["send", surface, "안녕 there"]);
    let seen = world.cli(&["expect", surface, "--pattern", "안녕 there"]);
    let focused = world.cli(&["focus", "--json", surface]);
    let notified = world.cli(&["notify", "--json", surface, "look"]);
    world.cli(&["close", surface]).ok();

    assert_eq!((sent.code, seen.code, sessions(&world)), (0, 0, 0), "{sent:?} {seen:?}");
    assert_eq!([&focused.error()["kind"], &notified.error()["kind"]], ["unsupported"; 2]);
    let steady = &report["targets"]["steady"];
    assert_eq!([&steady["placement"], &steady["why_no_split"]], ["tab", "screen has no splits"]);
    assert!(report["targets"]["steady"]["attach"].as_str().unwrap().starts_with("screen -x "), "{report:#}");
}

#[test]
fn a_plugin_runs_only_when_a_flag_a_variable_a_handle_or_the_config_names_it() {
    let world = world!();
    world.script("handover-display-backend-spy", r#": >"$HOME/ran"; echo 'out of order' >&2; exit 9"#);
    let has_run = || std::fs::remove_file(world.path("home/ran")).is_ok();

    assert!(!world.cli(&["detect"]).ok().stdout.contains("spy"));
    world.cli(&["start", "--task", "Fix it", "--target", "demo", "--backend", "artifact"]).exits(4);
    world.cli(&["start", "--task", "Look at spy", "--target", "demo", "--dry-run"]).ok();
    world.cli(&["list"]).ok();
    world.cli(&["detect", "--backend", "spies"]).refused("unknown backend");
    assert!(!has_run());

    let handle = Surface::new("spy", ServerId::new("server"), "1", "");
    for line in [
        "handover-display detect --backend spy",
        "handover-display start --task 'Fix it now' --target demo --backend spy",
        "HANDOVER_BACKEND=spy handover-display open",
        &format!("handover-display read {handle}"),
        "mkdir -p ~/.config/handover-display; echo 'backend = \"spy\"' >~/.config/handover-display/config.toml
         handover-display open",
    ] {
        let ran = world.sh(line).exits(1);
        assert!(has_run() && format!("{ran:?}").contains("out of order"), "{line}: {ran:?}");
    }
}

#[test]
fn a_plugin_that_is_slow_to_start_has_the_time_of_any_request() {
    let Some(world) = world_with_screen() else { return };
    let slow = format!("[ -e ~/started ] || sleep 3.2; : >~/started; exec {EXAMPLE}");
    world.script("handover-display-backend-slow", &slow);
    assert_eq!(world.cli(&["detect", "--json", "--backend", "slow"]).ok().json()["backend"], "slow");
}

#[test]
fn a_hung_plugin_is_ended_by_the_deadline_and_by_ctrl_c() {
    for is_interrupted in [false, true] {
        let world = world!();
        world.script("handover-display-backend-hung", r#"trap '' INT TERM HUP; echo $$ >"$HOME/pid"; exec sleep 600"#);
        let command = world.spawn(&["open", "--json", "--backend", "hung"]);
        let plugin = eventually("the plugin to start", || world.read("home/pid").strip_suffix('\n')?.parse().ok());
        if is_interrupted {
            world.run("kill", ["-INT", &command.id().to_string()]);
        }
        let ran = handover_display_tests::Ran::from(command.wait_with_output().unwrap());
        assert!(is_interrupted || ran.error()["kind"] == "timeout", "{ran:?}");
        assert_ne!(ran.code, 0);
        wait_until("the plugin to end", || ProcessId::of(plugin).is_none());
    }
}
