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
    let offer = run.json("handoff.json");
    let summary = json!({
        "run_dir": run.dir, "run_id": offer["run_id"], "created_at": offer["created_at"], "source": null,
        "outcome": "incomplete", "targets": ["slow"], "task": "Fix the importer",
    });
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

#[test]
fn prune_asks_a_host_no_more_for_many_runs_than_for_few() {
    let calls = |runs: usize| {
        let world = with_tmux()?;
        for number in 0..runs {
            start(&world, &["--new", "--target", "demo"]).ok();
            let run = Run::of(&world, &start(&world, &["--new", "--target", "demo"]).ok().json());
            run.verb("abort", &["--force"]).ok();
            if number % 2 == 1 {
                std::fs::remove_dir_all(&run.dir).unwrap();
            }
        }
        let tmux = system_tool("tmux")?;
        world.script("tmux", &format!("echo >>\"$HOME/calls\"; exec {} \"$@\"", tmux.display()));
        let pruned = prune_all(&world, &[]);
        assert_eq!(["removed", "kept"].map(|key| pruned[key].as_array().unwrap().len()), [runs / 2, runs]);
        Some(world.read("home/calls").lines().count())
    };
    let (few, many) = (calls(2), calls(4));
    assert!(few == many && few != Some(0), "{few:?} and {many:?}");
}
