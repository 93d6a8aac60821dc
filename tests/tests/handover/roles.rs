//! Several agents on one task.

use super::*;

#[test]
fn wait_result_returns_when_the_file_appears_and_not_before() {
    let world = in_repository();
    let run = init(&world, &["--assign", "codex=researcher"]);
    run.verb("wait", &["--result", "codex", "--timeout", "0"]).refused("nothing was written");
    run.verb("wait", &["--result", "claude"]).refused("not a target");
    let waiting = world.spawn(&["wait", "--json", "--run-dir", &run, "--result", "codex", "--interval", "600"]);
    world.write(run.path("targets/codex/result.md"), "Found it\n");
    assert_eq!(
        finished(waiting).ok().json(),
        json!({"target": "codex", "path": run.path("targets/codex/result.md"), "result": "Found it\n"})
    );
}

#[test]
fn two_executors_in_one_checkout_get_a_warning() {
    let Some(world) = with_tmux() else { return };
    let ran = start(&world, &["--target", "a=demo,b=demo", "--assign", "a=executor", "--assign", "b=executor"]).ok();
    assert_has(&ran.stderr, "warning: several executors share one checkout");
    assert_has(text(&ran.json()["risks"][0]), "a, b");
}

#[test]
fn targets_launch_side_by_side_and_one_failure_hides_no_other() {
    let Some(mut world) = with_tmux() else { return };
    // Each waits for the other, so launching them in turn would never end.
    world.receiver("left", "await right.starts; answer; touch answered; exec cat");
    world.receiver("right", "await answered; exit 3");
    world.receiver("slow", "exec cat");
    let report =
        start(&world, &["--target", "left,right,slow,absent=gemini", "--blocked-timeout", "600"]).exits(1).json();
    assert_eq!(
        ["left", "right", "slow", "absent"].map(|name| text(&report["targets"][name]["state"])),
        ["ready", "exited", "running", "failed"]
    );
}
