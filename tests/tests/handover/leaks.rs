//! Keys stay out of what is shown and stored, and users' text stays text.

use super::*;

#[test]
fn a_key_on_a_failed_receivers_screen_is_hidden() {
    let Some(mut world) = with_tmux() else { return };
    let token = format!("glpat-{}", "a1B2".repeat(5));
    world.set("SERVICE_TOKEN", "known-by-its-variable");
    world.write(
        "home/.config/handover-display/config.toml",
        "[profiles.agent]\ncommand = 'x'\nenv = { API_KEY = 'known-from-the-profile' }",
    );
    world.receiver("agent", &format!("echo \"rejected $SERVICE_TOKEN $API_KEY {token}\"; exit 1"));
    let ran = world.cli(&["start", "--task", "Fix", "--target", "agent"]).exits(1);
    let run = Run { world: &world, dir: world.run_dir() };
    for shown in [
        ran.stdout,
        run.read("report.json"),
        run.verb("status", &[]).ok().stdout,
        run.verb("wait", &["--result", "agent"]).exits(1).stderr,
    ] {
        assert_has(&shown, "rejected [redacted] [redacted] [redacted]");
    }
}

#[test]
fn a_token_in_a_targets_arguments_is_hidden() {
    let mut world = in_repository();
    let token = "a1B2".repeat(5);
    world.set("HANDOVER_CODEX_ARGS", format!("--x glpat-{token} --y 'Bearer {token}' --z Bearer {token}"));
    let command = init(&world, &["--target", "codex"]).json("launch-commands.json")["codex"]["command"].take();
    assert_eq!(command, "codex --no-daemon --x REDACTED --y 'Bearer REDACTED' --z Bearer REDACTED");
}

#[test]
fn users_text_forges_no_line_and_moves_no_cursor() {
    let world = in_repository();
    let forged = [
        "--target",
        "demo",
        "--backend",
        "artifact",
        "--risk",
        "Slow\nSource: closed",
        "--artifact",
        "a/b\nSource:closed",
    ];
    let ran = world.cli(&[&["start", "--task", "Fix"], &forged[..]].concat()).exits(4);
    let lines: Vec<_> =
        ran.stdout.lines().chain(ran.stderr.lines()).filter(|line| line.trim().starts_with("Source:")).collect();
    assert_eq!(lines, ["Source:     open (closing it was not asked for)"]);

    let escape = "\x1b[2J\u{9b}2J";
    for args in [
        &["status", "--run-dir", escape][..],
        &["status", "--json", "--run-dir", escape],
        &["prune", "--older-than", escape],
    ] {
        let stderr = world.cli(args).stderr;
        assert!(stderr.contains("2J") && !stderr.contains(['\x1b', '\u{9b}']), "{stderr:?}");
    }
}

#[test]
fn a_brief_of_very_many_parts_can_be_read_back() {
    let world = in_repository();
    world.write("project/parts.md", format!("## Goal\nFix\n{}", "## a\nb\n".repeat(360_000)));
    Run::of(&world, &world.cli(&["init", "--brief", "parts.md"]).ok().json()).validation();
    world.write("project/prose.md", format!("## Goal\nFix\n## Notes\n{}", "- a line of some length\n".repeat(110_000)));
    Run::of(&world, &world.cli(&["init", "--brief", "prose.md"]).ok().json()).validation();
}
