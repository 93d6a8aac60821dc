//! RUN in place of `--run-dir`, and what `status` and the report say of a run.

use super::*;

fn status_in(world: &World, folder: &str, words: &[&str]) -> Ran {
    let mut command = world.cli_command(&[&["status", "--json"], words].concat());
    command.current_dir(world.project().join(folder)).output().unwrap().into()
}

#[test]
fn a_run_goes_by_its_directory_its_start_its_tail_or_last_from_any_folder() {
    let world = in_repository();
    world.write("project/src/deep/file", "");
    world.cli(&["status", "last"]).refused("there is no run in");
    let ids = ["handover-20260101-090000-3f9a1c", "handover-20260102-090000-b7e411", "fix", "fix-2"];
    let runs = ids.map(|id| init(&world, &["--target", "demo", "--run-id", id]));
    init(&world, &["--target", "demo", "--run-id", "apart", "--out-root", "runs"]);
    for (words, id) in [
        (&["last"][..], "fix-2"),
        (&["fix"], "fix"),
        (&["fix-"], "fix-2"),
        (&["handover-20260101"], ids[0]),
        (&["20260102"], ids[1]),
        (&["3f9a1c"], ids[0]),
        (&["b7e"], ids[1]),
        (&[&runs[0].dir], ids[0]),
        (&["last", "--out-root", "runs"], "apart"),
        (&["ap", "--out-root", world.path("project/runs").to_str().unwrap()], "apart"),
    ] {
        for folder in ["", "src/deep"] {
            assert_eq!(status_in(&world, folder, words).ok().json()["run_id"], id, "{words:?} in {folder:?}");
        }
    }
    for word in ["b", "apart", "src", "a/b", ""] {
        assert_ne!(world.cli(&["status", word]).code, 0, "{word}");
    }
    for words in
        [&["launch"][..], &["abort"], &["wait"], &["status", "fix", "--run-dir", "x"], &["wait", "fix", "--agent", "x"]]
    {
        world.cli(words).exits(2);
    }
    world.cli(&["abort", "--run-dir", "last"]).refused("there is no run at");
}

#[test]
fn a_word_that_fits_several_runs_lists_them_and_changes_nothing() {
    let Some(world) = with_tmux() else { return };
    let runs = ["last", "fix-1", "fix-2"].map(|id| init(&world, &["--target", "demo", "--run-id", id]));
    for verb in ["launch", "abort", "wait", "status"] {
        for (word, fits) in [("fix", [1, 2]), ("last", [0, 2])] {
            let refusal = world.cli(&[verb, word]).refused("fits 2 runs");
            fits.into_iter().for_each(|run| assert_has(&refusal.stderr, &runs[run].dir));
        }
    }
    assert!(world.panes().len() == 1 && runs.iter().all(|run| run.validation()["aborted"] == false));

    world.cli(&["launch", "fix-1"]).ok();
    assert_eq!(world.cli(&["wait", "fix-1"]).ok().json()["run_dir"], runs[1].dir);
    world.cli(&["abort", "fix-2"]).ok();
    assert_eq!(runs.each_ref().map(|run| run.validation()["aborted"] == true), [false, false, true]);
    // What comes next does not depend on the folder, nor on which run is the newest by then.
    assert_has(text(&world.cli(&["status", "--json", "la"]).ok().json()["next"]), &runs[0].dir);
}

#[test]
fn the_report_quotes_each_receiver_without_its_secrets_and_controls() {
    let mut world = in_repository();
    world.set("SERVICE_API_KEY", "correct-horse-battery-staple");
    let run = init(&world, &["--target", "a,b", "--handshake", "verified"]);
    let said = ["--summary", "It uses correct-horse-battery-staple", "--next-action", "Add a failing test"];
    run.verb("ack", &[&["--target", "a"], &said[..]].concat()).ok();
    run.edit("targets/a/ack.json", |ack| ack["next_action"] = json!("Add a test\u{1b}[2J\nNext: rm"));
    let targets = run.verb("status", &["--json"]).ok().json()["targets"].take();
    assert!(text(&targets["a"]["summary"]).starts_with("It uses ") && !targets.to_string().contains("horse"));
    assert_eq!(targets["a"]["next_action"], r"Add a test\u{1b}[2J\nNext: rm");
    assert_eq!([&targets["b"]["summary"], &targets["b"]["next_action"]], [&Value::Null; 2]);

    run.answer("ack", "b", &[]).ok();
    run.verb("confirm", &[]).ok();
    run.verb("ready", &["--target", "b"]).ok();
    assert_has(
        &run.verb("status", &[]).ok().stdout,
        "  summary:  The importer drops rows\n  will do:  Add a failing test\n",
    );
}

#[test]
fn an_abort_is_no_risk_and_a_prune_names_the_run_and_counts_our_records() {
    let Some(world) = with_tmux() else { return };
    let run = Run::of(&world, &start(&world, &["--target", "demo"]).ok().json());
    let shown = world.cli(&["abort", "last", "--force"]).ok().stdout;
    assert!(
        shown.starts_with("Handover aborted") && !shown.contains("Risk") && !shown.contains("Validation"),
        "{shown}"
    );
    let planned = || world.cli(&["prune", "--older-than", "0", "--dry-run"]).ok().stdout;
    let pruned = eventually("its receiver's end", || Some(planned()).filter(|text| !text.contains("kept")));
    assert!(pruned.starts_with(&format!("would remove {}\n", run.dir)) && pruned.lines().count() == 2, "{pruned}");
    assert_has(&pruned, "of the records in");
}

#[test]
fn the_list_has_each_runs_age_source_and_task() {
    let world = in_repository();
    init(&world, &["--target", "demo", "--run-id", "old"])
        .edit("handoff.json", |it| it["created_at"] = json!("2020-01-01T00:00:00Z"));
    handover_display_tests::recorded_session(&world);
    world.cli(&["init", "--from-session", "last", "--task", "Go on", "--target", "a,b", "--run-id", "new"]).ok();
    let runs = world.cli(&["status", "--json"]).ok().json()["runs"].take();
    let of = |run: &Value| json!([run["run_id"], run["source"]]);
    assert_eq!([of(&runs[0]), of(&runs[1])], [json!(["old", null]), json!(["new", "claude-code"])]);
    assert_eq!(runs[0]["created_at"], "2020-01-01T00:00:00Z");
    let shown = world.cli(&["status"]).ok().stdout;
    assert_has(&shown, "d  incomplete    shell → demo\n  Fix the importer\n");
    assert_has(&shown, "  incomplete    claude-code → a, b\n  Go on\n");
}
