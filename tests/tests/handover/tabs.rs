//! The verbs for hosts and single tabs.

use super::*;

const RECORD: &str = r#"stty raw -echo; printf 'ready %s' "$WORD"; exec cat >input"#;

#[test]
fn a_tab_is_opened_used_and_closed_by_name_or_handle() {
    let Some(world) = with_tmux() else { return };
    let opened = world
        .cli(&["open", "--json", "--name", "w", "--title", "-t", "--env", "WORD=a=b", "--", "sh", "-c", RECORD])
        .ok()
        .json();
    let handle = text(&opened["surface"]);
    assert!(handle.starts_with("hd1.tmux.") && opened["backend"] == "tmux" && opened["attach"].is_string(), "{opened}");
    assert_eq!(world.cli(&["open", "--name", "w", "--", "sh", "-c", RECORD]).ok().text(), handle);
    assert_eq!(
        world.cli(&["expect", "w", "--json", "--pattern", "ready a=b"]).ok().json(),
        json!({"matched": true, "text": "ready a=b"})
    );
    assert_eq!(
        world.cli(&["read", handle, "--lines", "5", "--json"]).ok().json(),
        json!({"text": "ready a=b", "truncated": false})
    );
    assert_eq!(world.cli(&["health", "w", "--json"]).ok().json(), json!({"state": "running", "exit_code": null}));

    world.write("project/windows.txt", "\u{feff}one\r\ntwo\r\n");
    assert_eq!(world.cli(&["send", "w", "--json", "--", "-n;"]).ok().json(), json!({"delivery": "accepted"}));
    world.cli(&["send", "w", "--no-submit", "--file", "windows.txt"]).ok();
    world.sh("printf piped | handover-display send w --file -").ok();
    world.cli(&["send", "w", "--key", "ctrl+a"]).ok();
    wait_until("the key", || world.read("project/input").ends_with('\x01'));
    assert_eq!(world.read("project/input"), "-n;\rone\ntwo\npiped\r\x01");

    let listed = world.cli(&["list", "--json"]).ok().json();
    assert_eq!(
        [&listed["tabs"][0]["surface"], &listed["tabs"][0]["title"], &listed["tabs"][0]["state"]],
        [handle, "-t", "running"]
    );
    assert_eq!(world.cli(&["resolve", "--json", "%1"]).ok().json(), json!({"surface": handle}));
    assert_eq!(world.cli(&["focus", "w", "--json"]).ok().json(), json!({"outcome": "focused"}));
    assert_eq!(world.tmux(&["display-message", "-p", "-t", "handover:", "#{pane_id}"]), "%1");

    assert_eq!(world.cli(&["close", "w", "--json"]).ok().json(), json!({"outcome": "closed"}));
    assert_eq!(world.cli(&["close", handle]).ok().text(), "already_gone");
    assert_eq!(world.cli(&["health", handle]).exits(1).text(), "gone");
    assert_eq!(world.cli(&["send", handle, "--json", "late"]).exits(1).error()["kind"], "gone");
    assert_eq!(world.cli(&["list", "--json"]).ok().json(), json!({"tabs": []}));
}

#[test]
fn expect_ends_at_its_deadline_or_when_the_program_does() {
    let Some(world) = with_tmux() else { return };
    world.cli(&["open", "--name", "w", "--", "sh", "-c", "echo begun; read -r line; exit 6"]).ok();
    world.cli(&["expect", "w", "--pattern", "begun"]).ok();
    let late = world.cli(&["expect", "w", "--json", "--pattern", "never", "--timeout", "0.1"]).exits(1);
    assert_eq!((late.json(), &late.error()["kind"]), (json!({"matched": false, "text": "begun"}), &json!("timeout")));
    world.cli(&["send", "w", "go"]).ok();
    world.cli(&["expect", "w", "--pattern", "never", "--timeout", "3600"]).refused("exited with status 6");
    assert_eq!(world.cli(&["health", "w", "--json"]).exits(1).json(), json!({"state": "exited", "exit_code": 6}));
}

#[test]
fn detect_gives_the_tier_and_a_reason_for_every_backend() {
    let Some(mut world) = with_tmux() else { return };
    let choice = |world: &World, flags: &[&str]| {
        let detected = world.cli(&[&["detect", "--json"], flags].concat()).ok().json();
        let candidates = detected["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|candidate| !text(&candidate["reason"]).is_empty());
        assert_eq!(
            candidates.map(|candidate| text(&candidate["backend"])).collect::<Vec<_>>(),
            ["cmux", "purplemux", "cmux-tui", "zellij", "tmux", "terminal", "artifact"]
        );
        format!("{} {}", text(&detected["backend"]), text(&detected["tier"]))
    };
    assert_eq!(choice(&world, &[]), "tmux available");
    let server = world.tmux(&["display-message", "-p", "#{socket_path},#{pid},0"]);
    world.set("TMUX", server);
    world.set("TMUX_PANE", "%0");
    assert_eq!(choice(&world, &[]), "tmux attached");
    world.cli(&["resolve", "--self"]).refused("no tab is proven");

    world.write("home/.config/handover-display/config.toml", "backend = \"artifact\"\n");
    assert_eq!(choice(&world, &[]), "artifact explicit");
    world.set("HANDOVER_BACKEND", "tmux");
    assert_eq!(choice(&world, &[]), "tmux explicit");
    assert_eq!(choice(&world, &["--backend", "artifact"]), "artifact explicit");

    std::fs::remove_file(world.path("bin/tmux")).unwrap();
    assert_eq!(world.cli(&["detect", "--json"]).exits(1).error()["kind"], "unavailable");
    assert_has(&world.cli(&["detect"]).refused("tmux is not on PATH").stdout, "fix: install tmux");
    world.unset("HANDOVER_BACKEND");
    world.write("home/.config/handover-display/config.toml", "");
    assert_eq!(choice(&world, &[]), "artifact fallback");
}

#[test]
fn check_passes_on_real_tmux_and_leaves_nothing() {
    let Some(world) = with_tmux() else { return };
    let report = world.cli(&["check", "--backend", "tmux", "--json"]).ok().json();
    assert_eq!((&report["cases"][0]["id"], &report["cases"][0]["outcome"]), (&json!("create"), &json!("passed")));
    assert_eq!(world.panes(), ["%0"]);
    assert_eq!(std::fs::read_dir(world.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_closed_pipe_is_no_error_and_colour_follows_no_color() {
    let Some(world) = with_tmux() else { return };
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Ran::from(world.cli_command(&["detect"]).stdout(writer).output().unwrap()).ok().stderr, "");

    for (setting, is_coloured) in [("NO_COLOR=", true), ("NO_COLOR=1", false)] {
        let pane = world.tmux(&[
            "new-window",
            "-d",
            "-P",
            "-F",
            "#{pane_id}",
            &format!("{setting} handover-display detect; exec cat"),
        ]);
        let capture = || world.tmux(&["capture-pane", "-e", "-p", "-t", &pane]);
        assert_eq!(
            eventually("the diagnosis", || Some(capture()).filter(|screen| screen.contains("artifact")))
                .contains("\x1b[32m"),
            is_coloured
        );
    }
}
