//! The README's first command, in each situation that a user may be in.

use super::*;

const FIRST: [&str; 5] = ["start", "--target", "demo", "--task", "Fix the importer"];

#[test]
fn inside_tmux_the_tab_opens_in_the_callers_session_and_the_focus_stays() {
    let Some(world) = with_tmux() else { return };
    let line = "handover-display start --json --target demo --task 'Fix the importer' >out; handover-display resolve --self >own; exec cat";
    let own = world.tmux(&["new-session", "-d", "-s", "work", "-P", "-F", "#{pane_id}", line]);
    wait_until("the handover", || !world.read("project/own").is_empty());
    let report = world.json_file("project/out");
    assert_eq!(
        (&report["complete"], &report["backend"], &report["next"]),
        (&json!(true), &json!("tmux"), &Value::Null)
    );

    let title = format!("handover-demo-{}", text(&report["run_id"]).rsplit('-').next().unwrap());
    assert_has(
        &world.tmux(&["list-windows", "-t", "work", "-F", "#{window_name} #{window_active}"]),
        &format!("{title} 0"),
    );
    assert_eq!(world.read("project/own"), world.cli(&["resolve", &own]).ok().stdout);
    world.cli(&["expect", text(&report["targets"]["demo"]["surface"]), "--pattern", "^Task: Fix the importer$"]).ok();
    assert_eq!(world.git(&["status", "--short"]), "?? out\n?? own");
}

#[test]
fn with_no_server_a_detached_one_is_started_and_its_attach_line_works() {
    let Some(_) = system_tool("tmux") else { return };
    let world = in_repository();
    let ran = world.cli(&FIRST).ok();
    assert!(ran.stdout.starts_with("Handover complete\n") && !ran.stdout.contains('\x1b'), "{ran:?}");
    assert_eq!(ran.stderr.lines().next().unwrap(), format!("run: {}", world.run_dir()));

    let attach = ran.stdout.lines().find_map(|line| line.trim().strip_prefix("to see:")).unwrap();
    world.run("tmux", ["-L", "viewer", "new-session", "-d", &format!("unset TMUX; {attach}")]);
    wait_until("the viewer to show the receiver", || {
        world.run("tmux", ["-L", "viewer", "capture-pane", "-p"]).contains("demo receiver")
    });
}

#[test]
fn with_no_tmux_it_exits_4_and_the_printed_line_completes_the_handover() {
    let world = in_repository();
    let _ = std::fs::remove_file(world.path("bin/tmux"));
    let ran = world.cli(&FIRST).exits(4);
    let run = Run { world: &world, dir: world.run_dir() };
    run.verb("validate", &[]).exits(1);

    let line = ran.stdout.lines().skip_while(|line| !line.contains("another terminal")).nth(1).unwrap();
    assert_has(&world.sh(&format!("cd /; {line}")).ok().stdout, "Task: Fix the importer");
    run.verb("validate", &[]).ok();
    world.sh(line).refused("has answered already");
}

#[test]
fn artifact_only_works_when_nothing_but_the_project_is_writable() {
    let mut world = in_repository();
    let not_a_directory = world.write("not-a-directory", "");
    world.set("XDG_STATE_HOME", not_a_directory);
    let report = start(
        &world,
        &["--backend", "artifact", "--target", "a=demo", "--target", "b=demo", "--handshake", "verified"],
    )
    .exits(4)
    .json();
    let spawn = |line: &Value| {
        world
            .command("sh")
            .args(["-c", text(line)])
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    };
    let receivers = ["a", "b"].map(|name| spawn(&report["targets"][name]["command"]));
    assert_eq!(world.sh(text(&report["next"])).ok().json()["complete"], true);
    receivers.into_iter().for_each(|receiver| drop(finished(receiver).ok()));
}

#[test]
fn a_checkout_with_an_awkward_path_works_from_a_subdirectory() {
    let Some(mut world) = with_tmux() else { return };
    let top = world.path(r##"it's a "#(x) $HOME \n 한글;"##);
    world.write(top.join("src/.keep"), "");
    world.run("git", ["init", "-q", top.to_str().unwrap()]);
    world.receiver("mover", r#"pwd -P >"$HOME/started-in"; cd src; answer"#);
    let flags = ["start", "--json", "--task", "Fix it", "--target", "mover", "--handshake", "verified"];
    let report = Ran::from(world.cli_command(&flags).current_dir(top.join("src")).output().unwrap()).ok().json();
    assert!(text(&report["run_dir"]).starts_with(top.join(".omx/artifacts").to_str().unwrap()));
    assert_eq!(world.read("home/started-in").trim_end(), top.to_str().unwrap());
}

#[test]
fn an_agent_that_bypasses_approvals_starts_no_unseen_server_unless_tmux_is_named() {
    let Some(_) = system_tool("tmux") else { return };
    let world = in_repository();
    world.script("omx", r#"for prompt; do :; done; exec handover-display demo-receiver -- "$prompt""#);
    assert_eq!(start(&world, &["--target", "omx"]).exits(4).json()["backend"], "artifact");
    assert!(world.panes().is_empty());
    let ran = start(&world, &["--target", "omx", "--backend", "tmux"]).ok();
    assert_has(&ran.stderr, "starting omx: omx --direct --xhigh --madmax\nwarning: omx bypasses approvals");
}

#[test]
fn a_tag_names_the_backend_and_a_flag_outranks_it() {
    let Some(world) = with_tmux() else { return };
    let words = ["--target-from", "handover:demo handover:artifact"];
    let run = Run::of(&world, &start(&world, &words).exits(4).json());
    run.launch(&[]).exits(4);
    assert_eq!(run.launch(&["--backend", "tmux"]).ok().json()["backend"], "tmux");
}

#[test]
fn a_dry_run_says_what_would_happen_and_changes_nothing() {
    let Some(world) = with_tmux() else { return };
    let plan = start(&world, &["--target", "codex", "--dry-run", "--close-current"]).ok().json();
    assert_eq!((&plan["backend"], &plan["commands"]), (&json!("tmux"), &json!({"codex": "codex --no-daemon"})));
    assert_has(text(&plan["source"]), "stays open: the source is unproven");
    assert_eq!(world.panes().len(), 1);
    assert!(!world.path("project/.omx").exists() && !world.path("home/.local").exists());
}

#[test]
fn a_long_wait_shows_progress_on_a_terminal_and_ctrl_c_says_how_to_continue() {
    let Some(mut world) = with_tmux() else { return };
    world.receiver("slow", "await go; answer; exec cat");
    let script = "trap : INT; handover-display start --target slow --task Fix; echo status $?; exec cat";
    let tab = world.cli(&["open", "--env", "HANDOVER_SLOW_COMMAND", "--", "sh", "-c", script]).ok().text().to_owned();
    world.cli(&["expect", &tab, "--pattern", "waiting for READY"]).ok();
    world.cli(&["send", &tab, "--key", "ctrl+c"]).ok();
    let screen = world.cli(&["expect", &tab, "--pattern", "status 130"]).ok().stdout;

    world.write("project/go", "");
    let resumed = world.sh(screen.lines().find_map(|line| line.split_once("To continue: ")).unwrap().1).ok();
    assert!(!resumed.stderr.contains("waiting"), "{resumed:?}");
    assert_eq!(world.starts("slow"), 1);
}

#[test]
fn a_low_limit_on_open_files_fails_no_target() {
    let Some(world) = with_tmux() else { return };
    let targets: String = (0..12).map(|number| format!(" --target t{number}=demo")).collect();
    let ran = world.sh(&format!("ulimit -Sn 40; handover-display start --no-shell --task Count{targets}")).ok();
    assert_eq!(ran.stdout.matches(": ready\n").count(), 12, "{ran:?}");
}

#[test]
fn a_login_shell_in_a_test_cannot_find_the_machines_own_agents() {
    let world = in_repository();
    assert_eq!(world.run("/bin/sh", ["-l", "-c", r#"echo "$PATH""#]), world.path("bin").to_str().unwrap());
}
