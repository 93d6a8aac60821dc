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
    assert_eq!(open(&command).ok().json(), first);
    assert_eq!(world.panes().len(), 2);
    assert!(!world.read(folder(&world, "w").join("tab.json")).contains("hunter2"));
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
