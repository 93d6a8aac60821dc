//! Closing a source ends whoever is in it, and moves the user's keys. Both must be what they asked for.

use super::*;

const START: &str = "handover-display start --json --target agent --close-current --delay 0";

fn with_agent() -> Option<World> {
    let mut world = with_tmux()?;
    world.receiver("agent", "await go; answer; exec cat");
    world.script("editor", "echo editing; exec cat");
    Some(world)
}

#[test]
fn a_source_stays_open_under_a_program_that_the_user_has_started_since() {
    // The editor starts after the handover has, at the same moment, or not at all.
    for (with_it, later) in [("", "editor"), ("editor", ""), ("", "")] {
        let Some(world) = with_agent() else { return };
        let source = Shell::open(&world);
        let (line, job) = source.recorded(&format!("{START} --task Fix"));
        source.type_line(&format!("{line} & {with_it}"));
        wait_until("the receiver", || world.starts("agent") == 1);
        source.type_line(later);
        if [with_it, later].contains(&"editor") {
            source.wait_for_text("editing");
            world.write("project/go", "");
            assert_has(
                text(&source.finish(job).exits(3).json()["source_close_reason"]),
                "no longer the program that asked",
            );
        } else {
            world.write("project/go", "");
            source.wait_until_closed();
        }
    }
}

#[test]
fn so_does_one_that_a_flag_named() {
    for is_used in [true, false] {
        let Some(world) = with_agent() else { return };
        world.write("project/go", "");
        let source = Shell::open(&world);
        let run = Run::of(&world, &start(&world, &["--target", "agent", "--source-surface", &source.pane]).ok().json());
        if is_used {
            source.type_line("editor");
            source.wait_for_text("editing");
        }
        run.verb("close-current", &["--execute", "--delay", "0"]).exits(if is_used { 3 } else { 0 });
        assert_eq!(world.panes().contains(&source.pane), is_used);
    }
}

#[test]
fn an_agents_tab_closes_only_when_its_own_session_was_handed_over() {
    const OTHER: &str = "11111111-2222-3333-4444-555555555555";
    for (caller, is_own, closes) in [("claude", false, false), ("claude", true, true), ("", false, true)] {
        let Some(world) = with_agent() else { return };
        world.write("project/go", "");
        let transcript = handover_display_tests::recorded_session(&world);
        let id = transcript.file_stem().unwrap().to_str().unwrap();
        world.write(transcript.with_file_name(format!("{OTHER}.jsonl")), world.read(&transcript).replace(id, OTHER));
        world.script("claude", &format!("CLAUDECODE=1 CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID={id} \"$@\""));
        let source = Shell::open(&world);
        let job = source.begin(&format!("{caller} {START} --from-session {}", if is_own { "last" } else { OTHER }));
        if closes {
            source.wait_until_closed();
        } else {
            assert_has(text(&source.finish(job).exits(3).json()["source_close_reason"]), "of another session");
        }
    }
}

#[test]
fn the_focus_moves_to_the_receiver_only_if_it_was_on_the_source() {
    for is_on_source in [true, false] {
        let Some(world) = with_tmux() else { return };
        let other = world.tmux(&["new-window", "-P", "-F", "#{pane_id}", "cat"]);
        world.tmux(&["select-window", "-t", if is_on_source { "%0" } else { &other }]);
        start(&world, &["--target", "demo", "--source-surface", "%0", "--close-current", "--delay", "0"]).ok();
        assert_eq!(
            world.tmux(&["display-message", "-p", "-t", "handover:", "#{pane_id}"]),
            if is_on_source { "%2" } else { &other }
        );
    }
}

#[test]
fn a_source_that_is_linked_into_other_sessions_closes_if_any_shows_the_receiver() {
    let Some(world) = with_tmux() else { return };
    for session in ["a", "z"] {
        world.tmux(&["new-session", "-d", "-s", session, "cat"]);
        world.tmux(&["link-window", "-d", "-s", "handover:0", "-t", &format!("{session}:9")]);
    }
    let flags =
        ["--target", "demo", "--source-surface", "%0", "--close-current", "--delay", "0", "--in-workspace", "a"];
    assert_eq!(start(&world, &flags).ok().json()["source_closed"], true);
}
