//! `status`, `abort` and `prune`.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn prune_all(world: &World, flags: &[&str]) -> Value {
    world.cli(&[&["prune", "--json", "--older-than", "0"], flags].concat()).ok().json()
}

/// A run whose receiver has answered and ended.
fn finished_run<'a>(world: &'a World, id: &str) -> Run<'a> {
    let report = start(world, &["--run-id", id, "--assign", "quick=reviewer"]).ok().json();
    wait_until("the exit", || world.cli(&["health", text(&report["targets"]["quick"]["surface"])]).code == 1);
    Run::of(world, &report)
}

fn make_old(world: &World, path: &str) {
    world.run("find", [path, "-exec", "touch", "-t", "202001010000", "{}", "+"]);
}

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

    assert_eq!(world.cli(&["prune", "--json"]).ok().json()["removed"], json!([]));
    for (flags, runs_left) in [(&["--dry-run"][..], 5), (&[], 4)] {
        assert_eq!(prune_all(&world, flags)["removed"], json!([done["run_dir"]]));
        assert_eq!(world.runs().len(), runs_left);
    }
    assert_eq!(world.panes(), ["%0", "%2"]);

    working.verb("abort", &[]).refused("demo has taken the work, and is still running");
    assert_eq!((world.panes().len(), working.validation()["aborted"].take()), (2, json!(false)));
    working.verb("abort", &["--force"]).ok();
    [unfinished, by_hand].iter().for_each(|run| drop(run.verb("abort", &[]).ok()));
    prune_all(&world, &[]);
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
    for file in ["draft/.record.json.tmp.a1B2c3", "lock/launch-a.lock", "held/launch-a.lock", "empty/receiver-a.json"] {
        world.write(runs.join(file), "");
    }
    world.write(runs.join("later/record.json"), r#"{"version": 2}"#);
    let held = std::fs::File::open(runs.join("held/launch-a.lock")).unwrap();
    held.lock().unwrap();
    world.cli(&["prune"]).ok();
    assert_eq!(world.run("ls", [&runs]), "held\nlater");
}

#[test]
fn a_run_is_kept_for_seven_days_after_the_last_change_to_any_of_its_files() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("quick", "answer");
    let (old, reviewed) = (finished_run(&world, "old"), finished_run(&world, "reviewed"));
    make_old(&world, ".omx");
    world.write(reviewed.path("targets/quick/result.md"), "Unread findings");
    let pruned = world.cli(&["prune", "--json"]).ok().json();
    assert_eq!((&pruned["removed"], &pruned["kept"][0]["reason"]), (&json!([old.dir]), &json!("it is too recent")));
    // Its receiver has ended, so giving it up ends nothing.
    reviewed.verb("abort", &[]).ok();
}

#[test]
fn a_run_that_was_set_aside_stays_while_its_receiver_runs() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("agent", "answer; await leave");
    let first = start(&world, &["--run-id", "x", "--assign", "agent=reviewer"]).ok().json();
    init(&world, &["--run-id", "x", "--force"]);
    let results = || world.sh("find .omx -name result.md").ok().stdout.lines().count();
    wait_until("the result", || results() == 1);
    assert_eq!(prune_all(&world, &[])["kept"][0]["reason"], "a receiver is still running");
    assert_eq!((results(), world.panes().len()), (1, 2));

    world.write("project/leave", "");
    wait_until("the exit", || world.cli(&["health", text(&first["targets"]["agent"]["surface"])]).code == 1);
    prune_all(&world, &[]);
    assert_eq!((results(), world.panes().len(), world.runs().len()), (0, 1, 1));
}

#[test]
fn only_what_is_provably_ours_is_set_aside_or_removed() {
    let world = in_repository();
    let theirs = [
        "a/target/app",
        "b/targets/x/notes.md",
        "c/handoff.json",
        "d/handoff.md",
        "e/x.tmp.1",
        "f/target-prompts/mine.txt",
    ];
    for file in theirs {
        world.write(format!("project/out/{file}"), "mine");
        world
            .cli(&["init", "--task", "Fix", "--out-root", "out", "--run-id", &file[..1], "--force"])
            .refused("not a run directory");
    }
    let hidden = [".replaced-build-1/target/app", ".staging-site/index.html"];
    hidden.iter().for_each(|file| drop(world.write(format!("project/out/{file}"), "mine")));
    // What a killed writer left is ours.
    world.write("project/out/g/.handoff.json.tmp.1", "{");
    std::fs::create_dir_all(world.path("project/out/g/targets/omx")).unwrap();
    init(&world, &["--out-root", "out", "--run-id", "g", "--force"]);

    assert_eq!(prune_all(&world, &["--out-root", "out"])["removed"].as_array().unwrap().len(), 1);
    for file in theirs.iter().chain(&hidden) {
        assert_eq!(world.read(format!("project/out/{file}")), "mine", "{file}");
    }
}

#[test]
fn a_run_that_cannot_be_removed_is_reported_alone_and_stays_whole() {
    let world = in_repository();
    let runs = ["locked", "plain"].map(|id| init(&world, &["--run-id", id]));
    runs.iter().for_each(|run| drop(run.verb("abort", &[]).ok()));
    let set_mode =
        |mode| std::fs::set_permissions(runs[0].path("target-prompts"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o500);
    // Permissions bind root only once it has given up the right to pass them.
    let is_root = nix::unistd::geteuid().is_root();
    let as_user = if is_root { "/usr/bin/setpriv --bounding-set=-dac_override --inh-caps=-all" } else { "" };
    let prune = || world.sh(&format!("{as_user} handover-display prune --json --older-than 0")).ok().json();
    for removed in [json!([runs[1].dir]), json!([])] {
        let pruned = prune();
        assert_eq!((&pruned["removed"], &pruned["kept"][0]["run_dir"]), (&removed, &json!(runs[0].dir)));
    }
    runs[0].validation();
    set_mode(0o700);
    assert_eq!(prune()["removed"], json!([runs[0].dir]));
}

#[test]
fn a_checkpoint_stays_for_as_long_as_a_run_that_names_it() {
    let world = in_repository();
    handover_display_tests::recorded_session(&world);
    let run = Run::of(&world, &world.cli(&["init", "--from-session", "last"]).ok().json());
    let checkpoints = || world.sh("find .omx -name recent.md").ok().stdout.lines().count();
    prune_all(&world, &[]);
    assert_eq!(checkpoints(), 1);
    run.verb("abort", &[]).ok();
    prune_all(&world, &[]);
    assert_eq!(checkpoints(), 0);
}
