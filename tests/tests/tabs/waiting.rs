//! `wait --tab` and `list --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

/// Opens a tab whose program exits with the status that it is sent.
fn worker(world: &World, name: &str) -> String {
    world.cli(&["open", "--name", name, "--", "sh", "-c", "read status; exit $status"]).ok().text().to_owned()
}

/// The name, state and status of each tab.
fn states(waited: &Value) -> Value {
    waited["tabs"].as_array().unwrap().iter().map(|tab| json!([tab["name"], tab["state"], tab["exit_code"]])).collect()
}

fn wait(world: &World, words: &str, code: i32) -> Value {
    world.cli(&format!("wait --json {words}").split(' ').collect::<Vec<_>>()).exits(code).json()
}

fn piped(world: &World, words: &[&str]) -> Child {
    world.cli_command(words).stdout(Stdio::piped()).spawn().unwrap()
}

fn result_of(waiter: Child) -> (Option<i32>, Value) {
    let output = waiter.wait_with_output().unwrap();
    (output.status.code(), states(&serde_json::from_slice(&output.stdout).unwrap()))
}

#[test]
fn it_waits_for_all_or_for_any_and_exits_by_those_that_ended() {
    let Some(world) = with_tmux() else { return };
    let [a, _] = ["a", "b"].map(|name| worker(&world, name));
    let late = world.cli(&["wait", "--json", "--tab", "a", "--any", "--timeout", "0.05"]).exits(1);
    assert_eq!(states(&late.json()), json!([["a", "running", null]]));
    assert_eq!(json!([late.json()["timed_out"], late.error()["kind"]]), json!([true, "timeout"]));

    let all = piped(&world, &["wait", "--json", "--tab", "b", "--tab", &a, "--tab", "a"]);
    world.cli(&["send", "a", "0"]).ok();
    assert_eq!(states(&wait(&world, "--tab a --tab b --any", 0)), json!([["a", "exited", 0], ["b", "running", null]]));
    world.cli(&["send", "b", "7"]).ok();
    assert_eq!(result_of(all), (Some(1), json!([["b", "exited", 7], ["a", "exited", 0]])));
    assert_eq!(world.cli(&["wait", "--tab", "b"]).exits(1).text(), "exited 7      b");
}

#[test]
fn a_status_outlives_its_tab_until_prune() {
    let Some(world) = with_tmux() else { return };
    let [closed, ..] = ["closed", "left", "forgotten", "cut"].map(|name| worker(&world, name));
    for name in ["closed", "left", "forgotten"] {
        world.cli(&["send", name, "4"]).ok();
        wait(&world, &format!("--tab {name}"), 1);
    }
    assert_eq!(
        ["closed"; 2].map(|name| world.cli(&["close", name]).ok().text().to_owned()),
        ["closed", "already_gone"]
    );
    world.cli(&["close", "forgotten"]).ok();
    world.cli(&["close", "--forget", "forgotten"]).ok();
    world.cli(&["wait", "--tab", "forgotten"]).refused("neither a handle nor the name");
    world.tmux(&["kill-server"]);

    let expected = json!([["closed", "exited", 4], ["left", "exited", 4]]);
    assert_eq!(states(&wait(&world, "--tab closed --tab left", 1)), expected);
    assert_eq!(states(&wait(&world, &format!("--tab {closed}"), 1))[0], expected[0]);
    assert_ne!(wait(&world, "--tab cut", 1)["tabs"][0]["exit_code"], 0);

    world.cli(&["prune"]).ok();
    for name in ["closed", "left", "cut"] {
        world.cli(&["wait", "--tab", name]).refused("neither a handle nor the name");
    }
    assert_eq!(states(&wait(&world, &format!("--tab {closed}"), 1)), json!([[null, "gone", null]]));
}

#[test]
fn the_shell_of_a_tab_with_no_program_leaves_its_status() {
    let Some(world) = with_tmux() else { return };
    for (backend, status) in [("tmux", 0), ("terminal", 0), ("tmux", 5)] {
        world.cli(&["open", "--backend", backend, "--name", "w"]).ok();
        world.cli(&["send", "w", &format!("exit {status}")]).ok();
        assert_eq!(states(&wait(&world, "--tab w", status.min(1))), json!([["w", "exited", status]]), "{backend}");
        wait_until("its tab to close", || listed(&world).is_empty());
    }
}

#[test]
fn a_program_that_outlives_its_tab_is_waited_for() {
    let Some(world) = with_tmux() else { return };
    let program = sleeper(&world, "w", "trap '' HUP");
    world.tmux(&["kill-pane", "-t", "%1"]);
    assert_eq!(states(&wait(&world, "--tab w --timeout 0.2", 1)), json!([["w", "running", null]]));
    let waiter = piped(&world, &["wait", "--json", "--tab", "w"]);
    program.signal(Signal::SIGKILL);
    assert_eq!(result_of(waiter), (Some(1), json!([["w", "gone", null]])));
}

#[test]
fn a_log_is_whole_when_the_wait_returns() {
    let Some(world) = with_tmux() else { return };
    for backend in ["tmux", "terminal"] {
        world.cli(&["open", "--backend", backend, "--name", backend, "--log", backend, "--", "seq", "100000"]).ok();
        wait(&world, &format!("--tab {backend}"), 0);
        assert!(world.read(format!("project/{backend}")).contains("\n100000"), "{backend}");
        world.cli(&["close", backend]).ok();
    }
}

#[test]
fn what_can_never_end_is_not_waited_for() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--backend", "artifact", "--name", "w", "--", "cat"]).ok();
    assert_eq!(states(&wait(&world, "--tab w", 1)), json!([["w", "not_displayed", null]]));
    let foreign = world.cli(&["resolve", "--backend", "tmux", "%0"]).ok().text().replace(".tmux.", ".uninstalled.");
    let waited = wait(&world, &format!("--tab {foreign}"), 1);
    assert_eq!(json!([waited["tabs"][0]["state"], waited["timed_out"]]), json!(["unknown", false]));
    assert!(waited["tabs"][0]["reason"].as_str().unwrap().contains("uninstalled"), "{waited}");
    for mistake in ["--any", "--tab w --agent a", "--tab w --done", "--tab w --run-dir d", "--any --run-dir d"] {
        world.cli(&format!("wait {mistake}").split(' ').collect::<Vec<_>>()).exits(2);
    }
}

#[test]
fn a_server_is_asked_once_for_all_of_its_tabs() {
    let Some(world) = with_tmux() else { return };
    let names = ["a", "b", "c", "d"];
    names.iter().for_each(|name| drop(worker(&world, name)));
    world.tmux(&["kill-pane", "-t", "%2"]);
    wait(&world, "--tab b", 1);
    let (tmux, calls) = (system_tool("tmux").unwrap(), world.path("calls"));
    std::fs::remove_file(world.path("bin/tmux")).ok();
    world.script("tmux", &format!("echo >>'{}'; exec '{}' \"$@\"", calls.display(), tmux.display()));

    assert_eq!(listed(&world).iter().map(|tab| &tab["name"]).collect::<Vec<_>>(), ["a", "c", "d"]);
    assert_eq!(world.read(&calls), "\n");
    wait(&world, "--any --tab a --tab b --tab c --tab d", 1);
    assert_eq!(world.read(&calls), "\n\n");
}

#[test]
fn a_watch_in_a_pipe_gives_a_line_for_each_change() {
    let Some(world) = with_tmux() else { return };
    worker(&world, "a");
    let mut watcher = piped(&world, &["list", "--watch"]);
    let own = Own::of(&watcher.id().to_string());
    let (lines, received) = std::sync::mpsc::channel();
    let stdout = BufReader::new(watcher.stdout.take().unwrap());
    std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| lines.send(line)));
    let next = || loop {
        let tab: Value = serde_json::from_str(&received.recv_timeout(PATIENCE).unwrap()).unwrap();
        if tab["state"] != "starting" {
            break json!([tab["name"], tab["state"], tab["exit_code"]]);
        }
    };
    assert_eq!(next(), json!(["a", "running", null]));
    worker(&world, "b");
    assert_eq!(next(), json!(["b", "running", null]));
    world.cli(&["send", "a", "5"]).ok();
    assert_eq!(next(), json!(["a", "exited", 5]));
    world.cli(&["close", "a"]).ok();
    assert_eq!(next(), json!(["a", "gone", 5]));
    own.signal(Signal::SIGTERM);
    assert!(watcher.wait().unwrap().success() && received.recv().is_err());
}

#[test]
fn a_watch_in_a_terminal_keeps_one_table() {
    let Some(world) = with_tmux() else { return };
    let binary = world.binary().to_string_lossy();
    world.cli(&["open", "--name", "watcher", "--", &binary, "list", "--watch"]).ok();
    worker(&world, "job");
    let shows = |pattern: &str| world.cli(&["expect", "watcher", "--pattern", pattern]).ok().text().lines().count();
    assert_eq!(shows("^running +job +hd1"), 2);
    world.cli(&["send", "job", "2"]).ok();
    assert_eq!(shows("^exited 2 +job +hd1"), 2);
}
