//! Every verb gives the same answer on a receiver, and `next` goes on as the run began.

use super::*;

/// An agent that shows `project/screen`, and answers if `project/answers` exists.
fn with_screen(screen: &str) -> Option<World> {
    let mut world = with_tmux()?;
    world.receiver("claude", "[ -e answers ] && answer >/dev/null && rm .omx/artifacts/*/targets/claude/result.md; cat screen; touch shown; exec cat");
    world.write(
        "project/screen",
        std::fs::read(repository().join(format!("fixtures/screens/claude-{screen}.txt"))).unwrap(),
    );
    Some(world)
}

#[test]
fn status_and_wait_say_blocked_when_start_did() {
    for (screen, reason) in [("empty-box", "it is idle"), ("dialog-trust", "a dialog"), ("draft", "input box")] {
        let Some(world) = with_screen(screen) else { return };
        let started = start(&world, &["--target", "claude", "--blocked-timeout", "0.5"]).exits(5).json();
        assert_has(text(&started["targets"]["claude"]["reason"]), reason);
        let run = Run::of(&world, &started);
        assert_eq!(run.verb("status", &["--json"]).ok().json(), started);
        assert_has(&run.verb("wait", &[]).exits(5).stderr, reason);
    }
}

#[test]
fn a_reply_that_quotes_a_dialog_blocks_nothing() {
    let Some(world) = with_screen("busy-quotes-dialog") else { return };
    let report = start(&world, &["--target", "claude", "--blocked-timeout", "0.3", "--timeout", "3"]).exits(1).json();
    assert_eq!(report["targets"]["claude"]["state"], "running");
    assert_eq!(
        Run::of(&world, &report).verb("status", &["--json"]).ok().json()["targets"]["claude"]["state"],
        "running"
    );
}

#[test]
fn a_suggestion_is_pasted_over_and_a_draft_is_not() {
    for (screen, code) in [("suggestion", 0), ("draft-and-idle-words", 5)] {
        let Some(world) = with_screen(screen) else { return };
        let run = Run::of(&world, &start(&world, &["--target", "claude", "--no-wait"]).ok().json());
        wait_until("the screen", || world.path("project/shown").exists());
        run.launch(&["--resend", "claude", "--no-wait", "--blocked-timeout", "2"]).exits(code);
        assert_eq!(run.events().contains(&"prompt_pasted".to_owned()), code == 0);
    }
}

#[test]
fn nothing_is_pasted_into_the_shell_under_an_agents_last_screen() {
    let Some(world) = with_screen("empty-box") else { return };
    let tab = Shell::open(&world);
    let into = ["--into", &format!("claude={}", tab.pane), "--no-wait", "--blocked-timeout", "2"];
    // A prompt that begins with a space looks like the agent's footer.
    tab.type_line("PS1=' > '; cat screen");
    tab.wait_for_text("● Done.");
    wait_until("the prompt", || world.tmux(&["capture-pane", "-p", "-t", &tab.pane]).ends_with(" >"));
    start(&world, &into).refused("not the foreground process");
    assert!(world.runs().is_empty());

    tab.type_line("clear; receiver-claude");
    wait_until("the agent", || world.path("project/shown").exists());
    assert!(Run::of(&world, &start(&world, &into).ok().json()).events().contains(&"prompt_pasted".to_owned()));
}

#[test]
fn next_pastes_into_the_same_tab_and_opens_none() {
    let Some(world) = with_screen("draft") else { return };
    let tab = Shell::open(&world);
    tab.type_line("receiver-claude");
    wait_until("the agent", || world.path("project/shown").exists());
    let flags = ["--into", &format!("claude={}", tab.pane), "--blocked-timeout", "0.5", "--clean-env"];
    let report = start(&world, &flags).exits(5).json();
    let (run, next) = (Run::of(&world, &report), text(&report["next"]));
    assert_has(next, &format!(" --clean-env --into 'claude={}'", text(&report["targets"]["claude"]["surface"])));
    assert_eq!(run.verb("status", &["--json"]).ok().json()["next"], next);

    let tty = world.tmux(&["display-message", "-p", "-t", &tab.pane, "#{pane_tty}"]);
    std::fs::write(tty, std::fs::read(repository().join("fixtures/screens/claude-empty-box.txt")).unwrap()).unwrap();
    world.sh(&format!("{next} --no-wait")).ok();
    assert_eq!((run.events().last().unwrap().as_str(), world.panes().len()), ("prompt_pasted", 2));
}

#[test]
fn waiting_for_a_result_ends_at_a_closed_tab_and_at_a_dialog() {
    let Some(world) = with_screen("dialog-approval") else { return };
    world.write("project/answers", "");
    let run = Run::of(&world, &start(&world, &["--assign", "claude=reviewer"]).ok().json());
    wait_until("the dialog", || world.path("project/shown").exists());
    let wait = |flags: &[&str]| run.verb("wait", &[&["--result", "claude"], flags].concat());
    for flags in [["--blocked-timeout", "0.3"], ["--timeout", "0.3"]] {
        assert_has(&wait(&flags).exits(5).stderr, "claude is waiting on a person: it shows a dialog");
    }
    world.tmux(&["kill-pane", "-t", "%1"]);
    wait(&[]).refused("claude will write nothing more");
    world.write(run.path("targets/claude/result.md"), "Fine");
    assert_eq!(wait(&[]).ok().text(), "Fine");
}

#[test]
fn watch_follows_the_newest_run_whatever_its_name() {
    let world = in_repository();
    init(&world, &["--run-id", "zebra"]);
    let newest = init(&world, &["--run-id", "apple"]);
    newest.answer("ready", "omx", &[]).ok();
    assert_eq!(world.cli(&["status", "--json"]).ok().json()["runs"][1]["run_dir"], newest.dir);
    assert_eq!(world.cli(&["status", "--watch", "--json"]).ok().json()["run_id"], "apple");
}

#[test]
fn a_dry_run_gives_the_warnings_of_the_real_one() {
    let Some(world) = with_tmux() else { return };
    let warnings = |target| {
        let ran = start(&world, &["--dry-run", "--target", target]).ok();
        let risks = ran.json()["risks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|risk| format!("warning: {}\n", text(risk)))
            .collect::<String>();
        assert_eq!(risks, ran.stderr);
        risks
    };
    assert_has(&warnings("gemini"), "\"gemini\" was not found");
    world.script("omx", "");
    assert_eq!(warnings("omx"), "warning: omx bypasses approvals: it will act without asking\n");
    assert_eq!(warnings("demo"), "");
}

#[test]
fn a_run_that_shows_no_tab_says_why() {
    let Some(_) = system_tool("tmux") else { return };
    let world = in_repository();
    world.script("omx", "exec cat");
    assert_has(
        &world.cli(&["start", "--task", "Fix", "--target", "omx"]).exits(4).stdout,
        "start tmux first, or pass --backend tmux",
    );
    start(&world, &["--target", "omx", "--backend", "tmux", "--no-wait"]).ok();
}

#[test]
fn a_flag_that_has_no_effect_is_named() {
    let world = in_repository();
    let run = init(&world, &["--target", "demo"]);
    assert_has(&run.verb("status", &["--out-root", "x"]).ok().stderr, "--out-root has no effect with --run-dir");
    assert_has(
        &run.verb("launch", &["--here", "--target", "demo", "--backend", "tmux"]).ok().stderr,
        "--backend has no effect",
    );
    assert_eq!(run.verb("status", &[]).ok().stderr, "");
}
