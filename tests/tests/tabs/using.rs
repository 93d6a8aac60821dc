//! Opening through the shell, sending, reading and expecting.

use super::*;

fn with_bashrc(bashrc: &str) -> Option<World> {
    let mut world = with_tmux()?;
    world.set("SHELL", system_tool("bash")?);
    world.write("home/.bashrc", bashrc);
    Some(world)
}

#[test]
fn text_is_kept_from_a_start_up_files_question_unless_it_is_forced() {
    let Some(world) = with_bashrc("echo 'Update?'; read -r answer; echo \"$answer\" >answer; sleep 1") else { return };
    world.cli(&["open", "--shell", "--name", "w", "--", "sed", "s/^/program got /"]).ok();
    world.cli(&["send", "w", "for the program"]).refused("--force");
    world.cli(&["send", "w", "--force", "--no-submit", "no"]).ok();
    world.cli(&["send", "w", "--key", "enter"]).ok();
    world.cli(&["send", "w", "this"]).ok();
    assert_eq!(world.cli(&["health", "w"]).ok().text(), "running");
    world.cli(&["expect", "w", "--pattern", "program got this"]).ok();
    assert_eq!(world.read("project/answer"), "no\n");
}

#[test]
fn a_line_that_the_terminal_would_cut_is_refused_and_one_that_it_takes_arrives_whole() {
    let Some(world) = with_tmux() else { return };
    let (long, longest_kept) = ("x".repeat(6000), "y".repeat(if cfg!(target_os = "linux") { 4095 } else { 1023 }));
    world.cli(&["open", "--name", "lines", "--", "sh", "-c", "exec cat >lines"]).ok();
    world.cli(&["send", "lines", &format!("short\n{long}")]).refused("would be cut");
    world.cli(&["send", "lines", &longest_kept]).ok();
    wait_until("the line that fits, alone", || world.read("project/lines") == format!("{longest_kept}\n"));
    world.cli(&["send", "lines", "--force", &long]).ok();

    world.cli(&["open", "--name", "raw", "--", "sh", "-c", "sleep 0.2; stty -icanon; exec cat >raw"]).ok();
    world.cli(&["send", "raw", &long]).ok();
    wait_until("the whole line", || world.read("project/raw") == format!("{long}\n"));
}

#[test]
fn a_shell_that_cannot_start_the_program_is_an_error_and_leaves_no_tab() {
    let Some(mut world) = with_bashrc("exec dash") else { return };
    world.cli(&["open", "--shell", "--", "cat"]).refused("replaced the shell with dash").refused("leave out --shell");
    world.set("SHELL", "/usr/bin/nu");
    world.cli(&["open", "--shell", "--", "cat"]).refused("--shell needs");
    assert_eq!(world.panes(), ["%0"]);
    world.cli(&["open", "--", "cat"]).ok();
}

#[test]
fn expect_finds_text_that_has_left_the_screen() {
    let Some(world) = with_tmux() else { return };
    for (name, script) in [("ended", "echo ok; seq 90"), ("running", "echo ok; seq 90; exec cat")] {
        world.cli(&["open", "--name", name, "--", "sh", "-c", script]).ok();
        world.cli(&["expect", name, "--pattern", "^90$"]).ok();
        assert!(world.cli(&["expect", name, "--pattern", "^ok"]).ok().text().starts_with("ok\n1\n"));
        world.cli(&["expect", name, "--pattern", "^never", "--timeout", "0.1"]).exits(1);
    }
}

#[test]
fn styles_are_read_on_request_and_refused_where_there_are_none() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--name", "w", "--", "sh", "-c", r"printf '\033[2mdim\033[0m'; exec cat"]).ok();
    world.cli(&["expect", "w", "--pattern", "dim"]).ok();
    assert!(world.cli(&["read", "w", "--styles"]).ok().text().contains("\x1b[2mdim"));
    assert_eq!(world.cli(&["read", "w"]).ok().text(), "dim");
    world.cli(&["open", "--backend", "artifact", "--name", "a"]).ok();
    world.cli(&["read", "a", "--styles"]).refused("styles");
}

#[test]
fn controls_in_a_record_do_not_reach_the_terminal() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--name", "w", "--title", "TITLE", "--", "cat"]).ok();
    let record = folder(&world, "w").join("tab.json");
    world.write(&record, world.read(&record).replace("TITLE", r"\u001b[2J\u009b\nrunning"));
    assert!(!world.cli(&["list"]).ok().text().contains(char::is_control));
}

#[test]
fn a_stopped_server_costs_one_deadline_however_many_tabs_it_has() {
    let Some(world) = with_tmux() else { return };
    for _ in 0..5 {
        world.cli(&["open", "--", "cat"]).ok();
    }
    let (server, tmux) = (Own::server(&world), system_tool("tmux").unwrap());
    std::fs::remove_file(world.path("bin/tmux")).unwrap();
    world.script("tmux", &format!("echo >>'{}'; exec '{}' \"$@\"", world.path("calls").display(), tmux.display()));
    server.signal(Signal::SIGSTOP);
    let impatient = context(&world).with_call_timeout(std::time::Duration::from_secs(1));
    let list = block_on(registry().list_tabs(&impatient));
    server.signal(Signal::SIGCONT);
    assert_eq!(list.unwrap().tabs.iter().filter(|tab| tab.health.is_err()).count(), 5);
    assert_eq!(world.read("calls"), "\n");
    assert!(listed(&world).iter().all(|tab| tab["state"] == "running"));
}
