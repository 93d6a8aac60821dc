//! Failures are reported as they are, and `launch` carries on from them.

use super::*;

#[test]
fn an_exit_is_reported_with_its_status_and_screen_and_launch_retries_that_target_alone() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("flaky", "[ -e fixed ] || { echo 'No credit left'; exit 7; }; answer; exec cat");
    world.receiver("steady", "answer; exec cat");
    let flags = ["--target", "flaky,steady", "--handshake", "verified", "--in-workspace", "my work", "--no-shell"];
    let report = start(&world, &flags).exits(1).json();
    let flaky = &report["targets"]["flaky"];
    assert_eq!((&flaky["state"], &flaky["exit_code"]), (&json!("exited"), &json!(7)));
    assert_has(text(&flaky["screen"]), "No credit left");
    assert_eq!(report["targets"]["steady"]["state"], "acknowledged");

    assert!(text(&report["next"]).ends_with(" --in-workspace 'my work' --no-shell"), "{}", report["next"]);
    world.write("project/fixed", "");
    world.sh(text(&report["next"])).ok();
    assert_eq!((world.starts("flaky"), world.starts("steady"), world.panes().len()), (2, 1, 3));
}

#[test]
fn a_program_that_never_started_is_relaunched_twice_at_most() {
    for (failures, code, starts) in [(2, 0, 1), (3, 1, 0)] {
        let Some(mut world) = with_tmux() else { return };
        world.receiver("late", "answer; exec cat");
        // A tmux whose first new windows lose their command.
        let tmux = std::fs::read_link(world.path("bin/tmux")).unwrap();
        let lose = r#"for word; do shift; case $word in */launch.sh) word=/dev/null;; esac; set -- "$@" "$word"; done"#;
        let count = format!(r#"echo >>"$HOME/opens"; [ $(wc -l <"$HOME/opens") -gt {failures} ]"#);
        world.script(
            "tmux",
            &format!(r#"case "$*" in *new-window*) {count} || {lose};; esac; exec '{}' "$@""#, tmux.display()),
        );
        start(&world, &["--target", "late"]).exits(code);
        assert_eq!(
            (world.read("home/opens").lines().count(), world.starts("late"), world.panes().len()),
            (3, starts, 1 + starts)
        );
    }
}

#[test]
fn dropping_a_target_closes_its_tab_and_lets_the_rest_complete() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("stuck", "exec cat");
    let run = Run::of(
        &world,
        &start(&world, &["--target", "stuck,demo", "--handshake", "verified", "--no-wait"]).ok().json(),
    );
    run.launch(&["--drop", "stuck", "--drop", "demo"]).refused("no target");
    for _ in 0..2 {
        let report = run.launch(&["--drop", "stuck"]).ok().json();
        assert_eq!(
            (&report["risks"], &report["targets"]["stuck"]),
            (&json!(["the target stuck was dropped"]), &Value::Null)
        );
    }
    assert_eq!(world.panes().len(), 2);
    super::predecessor::assert_complete_by_schema_1(&run);
    run.answer("ack", "stuck", &["--receipt", &run.receipt()]).refused("not a target");
}

#[test]
fn a_second_coordinator_gets_conflict_and_the_first_carries_on() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("slow", "await go; answer; exec cat");
    let first = world.spawn(&["start", "--json", "--task", "Fix the importer", "--target", "slow"]);
    wait_until("the receiver", || world.starts("slow") == 1);
    let run = Run { world: &world, dir: world.run_dir() };
    for second in [run.launch(&[]), start(&world, &["--target", "slow"])] {
        assert_eq!(
            (&second.error()["kind"], &second.json()["complete"], second.code),
            (&json!("conflict"), &json!(false), 1)
        );
    }
    run.verb("launch", &["--here", "--target", "slow"]).refused("has a running receiver");
    world.write("project/go", "");
    finished(first).ok();
    assert_eq!(world.starts("slow"), 1);
}

#[test]
fn a_receiver_started_with_here_is_adopted_and_keeps_its_terminal() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("manual", "await go; answer; exec cat");
    let run = init(&world, &["--target", "manual"]);
    let here = [
        "open",
        "--env",
        "HANDOVER_MANUAL_COMMAND",
        "--",
        "handover-display",
        "launch",
        "--run-dir",
        &run,
        "--here",
        "--target",
        "manual",
    ];
    let tab = world.cli(&here).ok().text().to_owned();
    wait_until("the receiver", || world.starts("manual") == 1);
    assert_eq!(run.launch(&["--no-wait"]).ok().json()["targets"]["manual"]["surface"], tab);
    world.write("project/go", "");
    run.launch(&[]).ok();
    run.verb("abort", &["--force"]).ok();
    world.cli(&["health", &tab]).ok();
    assert_eq!(world.starts("manual"), 1);
}

#[test]
fn ready_wait_names_the_command_that_confirms_when_no_coordinator_runs() {
    let world = in_repository();
    let run = init(&world, &["--target", "a", "--handshake", "verified"]);
    run.verb("ready", &["--target", "a", "--wait"]).refused("ack.json is missing");
    run.answer("ack", "a", &[]).ok();
    let ran = run.verb("ready", &["--target", "a", "--wait", "--timeout", "0.2"]).refused("has not confirmed");
    assert_has(&ran.stderr, &format!("wait --run-dir {}", run.dir));
}

#[test]
fn the_source_stays_open_when_no_receiver_is_in_its_session() {
    for (workspace, code) in [("elsewhere", 3), ("handover", 0)] {
        let Some(world) = with_tmux() else { return };
        let flags = [
            "--target",
            "demo",
            "--source-surface",
            "%0",
            "--close-current",
            "--delay",
            "0",
            "--in-workspace",
            workspace,
        ];
        let report = start(&world, &flags).exits(code).json();
        assert_eq!(world.panes().contains(&"%0".to_owned()), code == 3);
        assert_eq!(text(&report["source_close_reason"]).contains("no receiver is in the source's session"), code == 3);
    }
}
