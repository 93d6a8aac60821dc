//! Who holds a name, and how it is freed.

use super::*;

#[test]
fn a_name_is_adopted_only_for_the_same_directory_and_command() {
    let Some(world) = with_tmux() else { return };
    let open = |rest: &[&str]| world.cli(&[&["open", "--json", "--name", "w"], rest].concat());
    let command = ["--", "sh", "-c", "exec cat", "hunter2"];
    let first = open(&command).ok().json();
    for other in [&["--", "cat"][..], &[], &[&["--cwd", "/"], &command[..]].concat()] {
        assert_eq!(open(other).exits(1).error()["kind"], "conflict");
    }
    let again = open(&command).ok().json();
    assert_eq!(json!([first["reused"], again["reused"], again["surface"]]), json!([false, true, first["surface"]]));
    assert_eq!(world.panes().len(), 2);
    assert!(!world.read(folder(&world, "w").join("tab.json")).contains("hunter2"));
}

#[test]
fn a_finished_tab_is_replaced_with_its_status_or_kept() {
    let Some(world) = with_tmux() else { return };
    let command = ["--", "sh", "-c", "echo ran >>runs; exit 3"];
    let open = |flags: &[&str]| world.cli(&[&["open", "--json", "--name", "w"], flags, &command].concat()).ok().json();
    let first = open(&["--keep-exited"]);
    assert_eq!(json!([first["reused"], first["replaced"]]), json!([false, null]));
    world.cli(&["wait", "--tab", "w"]).exits(1);

    let kept = |surface: &Value| {
        let kept = open(&["--keep-exited"]);
        assert_eq!(json!([kept["reused"], kept["exit_code"], kept["surface"]]), json!([true, 3, surface]));
    };
    kept(&first["surface"]);
    world.cli(&["open", "--name", "w", "--keep-exited", "--", "cat"]).refused("runs another command");
    assert_eq!(world.read("project/runs"), "ran\n");

    let second = open(&[]);
    let replaced = json!({"surface": first["surface"], "exit_code": 3});
    assert_eq!(json!([second["reused"], second["replaced"]]), json!([false, replaced]));
    world.cli(&["wait", "--tab", "w"]).exits(1);
    // Its status counts after its host has ended too.
    world.tmux(&["kill-server"]);
    kept(&second["surface"]);
    assert_eq!(world.read("project/runs"), "ran\nran\n");
    world.cli(&["open", "--keep-exited", "--", "cat"]).exits(2);
}

#[test]
fn a_program_that_has_died_is_not_adopted_while_its_status_is_on_its_way() {
    let Some(world) = with_tmux() else { return };
    let program = sleeper(&world, "w", "echo $PPID >script");
    let script = Own::noted_in(&world, "script");
    // The moment is too short to meet, so the file is put back to what it held then.
    let progress = folder(&world, "w").join("progress");
    let before = world.read(&progress);
    program.signal(Signal::SIGKILL);
    world.cli(&["wait", "--tab", "w"]).exits(1);
    world.write(&progress, before);
    assert!(script.runs() && world.cli(&["health", "w"]).text() == "running");

    let again = sleeper(&world, "w", "echo $PPID >script");
    assert!(again.runs() && !script.runs());
}

#[test]
fn a_program_whose_socket_was_deleted_is_not_started_twice() {
    let Some(world) = with_tmux() else { return };
    let (program, _old_server) = (sleeper(&world, "w", ""), Own::server(&world));
    std::fs::remove_file(world.tmux(&["display-message", "-p", "#{socket_path}"])).unwrap();
    start_server(&world);
    world.cli(&["open", "--name", "w", "--", "cat"]).refused("close --forget w");
    assert!(program.runs() && world.panes().len() == 1 && listed(&world).len() == 1);

    world.cli(&["close", "--forget", "w"]).ok();
    assert!(!program.runs());
    world.cli(&["open", "--name", "w", "--", "cat"]).ok();
}

#[test]
fn forgetting_frees_a_name_from_a_dead_host_and_from_the_artifact_backend() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--backend", "artifact", "--name", "w", "--", "cat"]).ok();
    let record = folder(&world, "w").join("tab.json");
    let recorded = world.read(&record);
    for backend in ["artifact", "uninstalled"] {
        world.write(&record, recorded.replace("hd1.artifact.", &format!("hd1.{backend}.")));
        world.cli(&["open", "--name", "w", "--", "cat"]).refused("close --forget w");
    }
    world.cli(&["close", "--forget", "w"]).ok();
    assert!(world.cli(&["open", "--name", "w", "--", "cat"]).ok().text().starts_with("hd1.tmux."));
}

#[test]
fn the_word_that_list_shows_reaches_that_tab() {
    let Some(world) = with_tmux() else { return };
    for (name, title) in [("handover:k:demo", "handover-demo-1"), ("a", "twin"), ("b", "twin"), ("c", "a")] {
        world.cli(&["open", "--name", name, "--title", title, "--", "cat"]).ok();
    }
    world.cli(&["close", "twin"]).refused("2 tabs have the title");
    let list = world.cli(&["list"]).ok();
    let rows: Vec<Vec<_>> = list.text().lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows.iter().map(|row| row[1]).collect::<Vec<_>>(), ["handover-demo-1", "a", "b", "c"]);
    for row in rows {
        world.cli(&["send", row[1], "hello"]).ok();
        world.cli(&["close", row[1]]).ok();
        assert_eq!(world.cli(&["health", row[2]]).text(), "gone");
    }
}
