//! Records that are damaged, that the first release wrote, or whose process id now names another.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;

use handover_display_core::process::Life;
use handover_display_core::{Tab, Terminal};

use super::*;

fn find(world: &World, name: &str) -> Tab {
    block_on(registry().find(&context(world), name)).unwrap()
}

/// Leaves what the first release wrote: a process id with no start time, and no digest.
fn as_released(world: &World, name: &str) {
    let folder = folder(world, name);
    let progress =
        eventually("the job", || Some(world.read(folder.join("progress"))).filter(|text| text.contains("job ")));
    let is_released = |line: &&str| !line.starts_with("root ") && !line.starts_with("job ");
    world.write(folder.join("progress"), progress.split_inclusive('\n').filter(is_released).collect::<String>());
    let mut record = world.json_file(folder.join("tab.json"));
    record.as_object_mut().unwrap().remove("command_digest").unwrap();
    world.write(folder.join("tab.json"), record.to_string());
}

#[test]
fn a_live_tab_of_the_release_runs_and_is_compared_by_its_directory() {
    let Some(world) = with_tmux() else { return };
    for (name, command) in [("program", &["cat"][..]), ("shell", &[])] {
        let handle = world.cli(&[&["open", "--name", name, "--"], command].concat()).ok();
        as_released(&world, name);
        let tab = find(&world, name);
        assert_eq!(tab.program_life(), Some(Life::Running));
        assert!(matches!(block_on(tab.terminal()), Ok(Terminal::RootProcess(_))));
        assert_eq!(world.cli(&["open", "--name", name, "--", "true"]).ok().text(), handle.text());
        world.cli(&["open", "--name", name, "--cwd", "/"]).refused("is open in");
        world.tmux(&["kill-pane", "-t", tab.surface().id()]);
        wait_until("it to end", || tab.program_life() == Some(Life::Ended));
    }
}

#[test]
fn a_program_of_the_release_that_outlives_its_tab_is_found_and_ended() {
    let Some(world) = with_tmux() else { return };
    let program = sleeper(&world, "w", "trap '' HUP");
    as_released(&world, "w");
    world.tmux(&["kill-pane", "-t", "%1"]);
    world.cli(&["open", "--name", "w", "--", "cat"]).refused("still runs");
    world.cli(&["close", "w"]).ok();
    assert!(!program.runs());
}

#[test]
fn a_reused_process_id_is_neither_the_program_nor_its_terminal() {
    let Some(world) = with_tmux() else { return };
    let stranger = Own::of(&world.tmux(&["display-message", "-p", "-t", "%0", "#{pane_pid}"]));
    let released = world.json_file(handover_display_testkit::repository().join("fixtures/released/tab/tab.json"));
    let pid = stranger.0.pid();
    for start_times in [String::new(), format!("root {pid} {0}0\njob {pid} {0}0\n", stranger.0.started())] {
        world.cli(&["open", "--name", "w", "--", "cat"]).ok();
        let (tab, folder) = (find(&world, "w"), folder(&world, "w"));
        world.tmux(&["kill-pane", "-t", tab.surface().id()]);
        // The script can outlive its program for a moment, and its hold on the gate is a sign of life.
        let gate = || File::options().write(true).custom_flags(nix::libc::O_NONBLOCK).open(folder.join("gate"));
        wait_until("it and its script to end", || tab.program_life() == Some(Life::Ended) && gate().is_err());
        let nonce = folder.file_name().unwrap().to_str().unwrap();
        world.write(folder.join("progress"), format!("pid {pid}\n{start_times}running {nonce}\n"));
        let mut record = world.json_file(folder.join("tab.json"));
        record["opened_at_ms"] = released["opened_at_ms"].clone();
        world.write(folder.join("tab.json"), record.to_string());

        assert_eq!((tab.program_life(), block_on(tab.terminal())), (Some(Life::Ended), Ok(Terminal::Unknown)));
        assert_eq!(world.cli(&["close", "w"]).ok().text(), "already_gone");
        assert!(stranger.runs() && !folder.exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_a_sandbox_hides_is_neither_replaced_nor_forgotten() {
    let (Some(world), Some(unshare)) = (with_tmux(), system_tool("unshare")) else { return };
    let hidden = |line: &str| world.sh(&format!("{} -Urpf --mount-proc {line}", unshare.display()));
    if hidden("true").code != 0 {
        return handover_display_testkit::skip("this system allows no process namespace");
    }
    let program = sleeper(&world, "w", "trap '' HUP");
    wait_until("the job", || world.read(folder(&world, "w").join("progress")).contains("job "));
    world.tmux(&["kill-pane", "-t", "%1"]);
    hidden("handover-display open --name w -- cat").refused("cannot be seen from here");
    hidden("handover-display close w").ok();
    assert!(program.runs() && listed(&world).len() == 1);
}

#[test]
fn a_damaged_record_is_reported_alone_and_holds_its_name_while_its_program_runs() {
    let Some(world) = with_tmux() else { return };
    let (program, _other) = (sleeper(&world, "w", ""), sleeper(&world, "other", ""));
    let record = world.write(folder(&world, "w").join("tab.json"), "");
    let list = world.cli(&["list", "--json"]).ok().json();
    assert_eq!((&list["tabs"][0]["name"], &list["damaged"]), (&json!("other"), &json!([record])));
    assert!(world.cli(&["list"]).ok().stderr.contains("is damaged"));
    world.cli(&["read", "w"]).refused("damaged");
    world.cli(&["open", "--name", "w", "--", "cat"]).refused("damaged");

    program.signal(Signal::SIGTERM);
    wait_until("it to end", || !program.runs());
    world.cli(&["open", "--name", "w", "--", "cat"]).ok();
    assert!(!record.exists());
}
