//! `status`, `abort` and `prune`.

use super::*;

#[test]
fn status_lists_runs_and_watch_follows_one_to_its_end() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("slow", "await go; answer; exec cat");
    assert_eq!(world.cli(&["status", "--json"]).ok().json(), json!({"runs": []}));
    let run = Run::of(&world, &start(&world, &["--target", "slow", "--no-wait"]).ok().json());
    let summary = json!({"run_dir": run.dir, "outcome": "incomplete", "targets": ["slow"], "task": "Fix the importer"});
    assert_eq!(world.cli(&["status", "--json"]).ok().json(), json!({"runs": [summary]}));

    let log = std::fs::File::create(world.path("watch.log")).unwrap();
    let watching = world
        .cli_command(&["status", "--watch", "--json"])
        .stdout(std::process::Stdio::piped())
        .stderr(log)
        .spawn()
        .unwrap();
    wait_until("the first state", || world.read("watch.log") == "slow: running\n");
    world.write("project/go", "");
    assert_eq!(finished(watching).ok().json()["targets"]["slow"]["state"], "ready");
}

#[test]
fn abort_closes_only_that_runs_receivers_stops_its_coordinator_and_refuses_a_late_ready() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("slow", "exec cat");
    start(&world, &["--target", "slow", "--no-wait"]).ok();
    let run = init(&world, &["--target", "slow", "--source-surface", "%0", "--close-current"]);
    let coordinator = world.spawn(&["launch", "--json", "--run-dir", &run]);
    wait_until("both receivers", || world.starts("slow") == 2);

    for _ in 0..2 {
        assert_eq!(run.verb("abort", &["--json"]).ok().json()["outcome"], "aborted");
    }
    assert_eq!(finished(coordinator).exits(1).json()["aborted"], true);
    assert_eq!(world.panes(), ["%0", "%1"]);
    run.answer("ready", "slow", &[]).refused("aborted");
    run.launch(&[]).refused("aborted");
    run.verb("wait", &[]).exits(1);
}

#[test]
fn prune_removes_finished_runs_whole_and_never_a_live_one() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("quick", "answer");
    let done = start(&world, &["--run-id", "done", "--target", "quick"]).ok().json();
    wait_until("the exit", || world.cli(&["health", text(&done["targets"]["quick"]["surface"])]).code == 1);
    let working = Run::of(&world, &start(&world, &["--run-id", "working", "--target", "demo"]).ok().json());
    let (unfinished, by_hand) = (init(&world, &["--run-id", "unfinished"]), init(&world, &["--run-id", "by-hand"]));
    by_hand.answer("ready", "omx", &[]).ok();
    world.write("project/.omx/artifacts/other-tool/notes.md", "not ours");

    assert_eq!(world.cli(&["prune", "--json", "--older-than", "1"]).ok().json()["removed"], json!([]));
    for (flags, runs_left) in [(&["prune", "--json", "--dry-run"][..], 5), (&["prune", "--json"], 4)] {
        assert_eq!(world.cli(flags).ok().json()["removed"], json!([done["run_dir"]]));
        assert_eq!(world.runs().len(), runs_left);
    }
    assert_eq!(world.panes(), ["%0", "%2"]);

    [working, unfinished, by_hand].iter().for_each(|run| drop(run.verb("abort", &[]).ok()));
    world.cli(&["prune"]).ok();
    assert_eq!(
        world.sh("find .omx \"$HOME/.local/state\" ! -type d").ok().text(),
        ".omx/artifacts/other-tool/notes.md"
    );
}

#[test]
fn prune_removes_a_record_that_was_never_finished_and_none_that_is_in_use() {
    let world = in_repository();
    let runs = world.path("home/.local/state/handover-display/runs");
    std::fs::create_dir_all(runs.join("empty")).unwrap();
    for file in ["draft/.record.json.tmp.a1B2c3", "lock/launch-a.lock", "held/launch-a.lock", "seen/receiver-a.json"] {
        world.write(runs.join(file), "");
    }
    let held = std::fs::File::open(runs.join("held/launch-a.lock")).unwrap();
    held.lock().unwrap();
    world.cli(&["prune"]).ok();
    assert_eq!(world.run("ls", [&runs]), "held\nseen");
}
