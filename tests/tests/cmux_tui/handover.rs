//! A whole `start`, and what the host's own habits do to one.

use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_core::Surface;
use handover_display_core::process::ProcessId;
use handover_display_tests::{World, wait_until, world};
use serde_json::Value;

fn terminal_of(report: &Value, target: &str) -> String {
    report["targets"][target]["surface"].as_str().unwrap().parse::<Surface>().unwrap().id().to_owned()
}

fn running_copies(world: &World, receiver: &str) -> usize {
    let pids = world.read(format!("project/{receiver}.starts"));
    pids.lines().filter_map(|pid| ProcessId::of(pid.parse().unwrap())).count()
}

#[test]
fn start_typed_in_a_tab_hands_over_beside_it_and_closes_it() {
    for (storage, handshake) in [(Storage::Durable, "verified"), (Storage::Ephemeral, "fast")] {
        let mut world = world!();
        world.init_repository();
        world.receiver("steady", "answer; exec cat");
        let Some(host) = CmuxTui::start(&world, storage) else { return };
        let source = host.run("mine", &["/bin/sh", "-i"]);
        let focused = host.run("elsewhere", &["/bin/cat"]);
        let pane = host.tab_of(&source).unwrap()["pane_id"].clone();

        let start = "handover-display start --task 'Fix the importer' --target steady,demo --close-current --delay 0";
        host.type_line(&source, &format!("cd '{}'; {start} --handshake {handshake}", world.project().display()));
        let run = world.run_dir();
        wait_until("the outcome to be recorded", || world.read(format!("{run}/report.json")).contains("was ready"));

        let report = world.json_file(format!("{run}/report.json"));
        assert_eq!((&report["backend"], &report["source_closed"]), (&"cmux-tui".into(), &true.into()), "{report:#}");
        for target in ["steady", "demo"] {
            let tab = host.tab_of(&terminal_of(&report, target)).unwrap();
            assert_eq!(tab["pane_id"], pane);
            assert!(tab["name"].as_str().unwrap().starts_with(&format!("handover-{target}-")), "{tab}");
        }
        assert_eq!((host.tab_of(&source), host.list("terminal").len()), (None, 3));
        assert_eq!((host.screen(&focused), running_copies(&world, "steady")), (String::new(), 1));
        world.cli(&["validate", "--run-dir", &run]).ok();
    }
}

#[test]
fn a_receiver_in_a_split_outlives_its_source_and_is_marked() {
    let mut world = world!();
    world.init_repository();
    world.receiver("steady", "answer; exec cat");
    let Some(host) = CmuxTui::start(&world, Storage::Durable) else { return };
    let source = host.run("mine", &["/bin/sh", "-i"]);
    let start = "handover-display start --task 'Fix it' --target steady --split right --close-current --delay 0";
    host.type_line(&source, &format!("cd '{}'; {start}", world.project().display()));
    let report = format!("{}/report.json", world.run_dir());
    wait_until("the outcome to be recorded", || world.read(&report).contains("was ready"));

    let report = world.json_file(report);
    assert_eq!(report["targets"]["steady"]["placement"], "split", "{report:#}");
    assert_eq!((host.tab_of(&source), host.list("pane").len(), running_copies(&world, "steady")), (None, 1, 1));
    let told = &host.list("notification")[0];
    assert_eq!(
        [&told["terminal_id"], &told["title"]],
        [&terminal_of(&report, "steady"), "steady has taken over the work"]
    );
}

#[test]
fn a_receiver_whose_tab_was_closed_is_ended_before_another_starts() {
    let mut world = world!();
    world.receiver("slow", "await go; answer; exec cat");
    let Some(host) = CmuxTui::start(&world, Storage::Durable) else { return };
    let report = world.cli(&["start", "--json", "--task", "Fix it", "--target", "slow", "--no-wait"]).ok().json();
    assert!(report["targets"]["slow"]["attach"].as_str().unwrap().starts_with("cmux-tui attach"), "{report:#}");
    wait_until("the receiver to start", || running_copies(&world, "slow") == 1);

    let tab = host.tab_of(&terminal_of(&report, "slow")).unwrap();
    host.cli(&["tab", tab["id"].as_str().unwrap(), "close"]);
    assert_eq!(running_copies(&world, "slow"), 1, "the host leaves it running");
    let status = world.cli(&["status", "--json", "--run-dir", &world.run_dir()]).json();
    assert_eq!(status["targets"]["slow"]["state"], "gone", "{status:#}");
    let waited = world.cli(&["wait", "--run-dir", &world.run_dir(), "--timeout", "60"]).exits(1);
    assert!(waited.stderr.contains("runs on unseen"), "{}", waited.stderr);
    world.cli(&["launch", "--run-dir", &world.run_dir(), "--no-wait"]).ok();
    wait_until("one receiver to replace the other", || {
        world.starts("slow") == 2 && running_copies(&world, "slow") == 1
    });
    world.write("project/go", "");
    world.cli(&["launch", "--run-dir", &world.run_dir()]).ok();
    assert_eq!((host.list("terminal").len(), world.starts("slow")), (1, 2));
}

#[test]
fn a_run_continues_after_the_server_restarts_and_starts_no_second_receiver() {
    let mut world = world!();
    world.receiver("slow", "await go; answer; exec cat");
    let Some(mut host) = CmuxTui::start(&world, Storage::Durable) else { return };
    let first = world.cli(&["start", "--json", "--task", "Fix it", "--target", "slow", "--no-wait"]).ok().json();
    wait_until("the receiver to start", || running_copies(&world, "slow") == 1);

    host.crash();
    let health = world.cli(&["health", "--json", first["targets"]["slow"]["surface"].as_str().unwrap()]);
    host.resume();
    assert_eq!(health.exits(1).error()["kind"], "unavailable");
    world.cli(&["launch", "--run-dir", &world.run_dir(), "--no-wait"]).ok();
    world.write("project/go", "");
    let last = world.cli(&["launch", "--json", "--run-dir", &world.run_dir()]).ok().json();
    assert_eq!((terminal_of(&last, "slow"), world.starts("slow")), (terminal_of(&first, "slow"), 1));
}

#[test]
fn check_passes_and_leaves_the_users_tab_alone() {
    let world = world!();
    let Some(host) = CmuxTui::start(&world, Storage::Ephemeral) else { return };
    let users = host.run("mine", &["/bin/cat"]);
    let report = world.cli(&["check", "--backend", "cmux-tui", "--json"]).ok().json();
    assert_eq!(report["cases"].as_array().unwrap().iter().filter(|case| case["outcome"] == "passed").count(), 26);
    assert_eq!((host.list("terminal").len(), host.screen(&users)), (1, String::new()));
}
