//! What closing does to the processes in a tab.

use super::*;

#[test]
fn a_program_that_ignores_the_hang_up_gets_sigterm_first() {
    let Some(world) = with_tmux() else { return };
    let script =
        "trap '' HUP; trap 'echo tidied >last; exit' TERM; echo $$ >pid; while :; do sleep 1; done 2>/dev/null";
    world.cli(&["open", "--name", "w", "--", "sh", "-c", script]).ok();
    let program = Own::noted_in(&world, "pid");
    assert_eq!(world.cli(&["close", "w", "--json"]).ok().json(), json!({"outcome": "closed"}));
    assert_eq!((program.runs(), world.read("project/last").as_str(), listed(&world)), (false, "tidied\n", vec![]));
}

#[test]
fn what_runs_on_in_somebody_elses_tab_is_named_and_left_alone() {
    let Some(world) = with_tmux() else { return };
    let close = |script: &str| {
        let _ = std::fs::remove_file(world.path("project/pid"));
        let pane = world.tmux(&["new-window", "-d", "-P", "-F", "#{pane_id}", "sh", "-c", script]);
        let program = Own::noted_in(&world, "pid");
        (world.cli(&["close", "--json", world.cli(&["resolve", &pane]).ok().text()]).ok().json(), program)
    };
    let (closed, program) = close("trap '' HUP; echo $$ >pid; exec sleep 300");
    assert_eq!((&closed["still_running"][0]["pid"], program.runs()), (&json!(program.0.pid()), true));
    assert_eq!(close("echo $$ >pid; exec sleep 300").0, json!({"outcome": "closed"}));
}

#[test]
fn a_job_that_the_user_detached_in_our_shell_is_named_and_left_alone() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--name", "w"]).ok();
    world.cli(&["send", "w", r#"sh -c 'trap "" HUP; echo $$ >pid; exec sleep 300' &"#]).ok();
    let job = Own::noted_in(&world, "pid");
    assert!(world.cli(&["close", "w"]).ok().text().contains(&format!("still running: sleep (pid {})", job.0.pid())));
    assert!(job.runs() && listed(&world).is_empty());
}

#[test]
fn a_caller_that_closes_its_own_tab_finishes() {
    let Some(world) = with_tmux() else { return };
    let script = "trap '' HUP; read -r go; handover-display close w --json >closed; echo $? >status";
    world.cli(&["open", "--shell", "--name", "w", "--", "sh", "-c", script]).ok();
    world.cli(&["send", "w", "go"]).ok();
    wait_until("the close to end", || world.read("project/status") == "0\n");
    assert_eq!(world.json_file("project/closed"), json!({"outcome": "closed"}));
    assert_eq!(world.panes(), ["%0"]);
}

#[test]
fn ctrl_c_during_check_leaves_no_tab() {
    let Some(world) = with_tmux() else { return };
    let mut check = world.spawn(&["check", "--backend", "tmux"]);
    wait_until("a tab of the check's", || world.panes().len() > 1);
    kill(Pid::from_raw(check.id().cast_signed()), Signal::SIGINT).unwrap();
    assert_eq!((check.wait().unwrap().code(), world.panes()), (Some(130), vec!["%0".to_owned()]));
    assert_eq!(std::fs::read_dir(world.path("tmp")).unwrap().count(), 0);
}
