//! Input past each limit in docs/limits.md is refused quickly, and within 256 MB of memory.

#![allow(clippy::unwrap_used, clippy::panic)]

mod memory;

use std::fs::File;
use std::time::{Duration, Instant};

use handover_display_tests::{Ran, World, skip, system_tool, world};

/// A request to a host may take 10 s, and nothing here may take much longer on a loaded machine.
const QUICKLY: Duration = Duration::from_secs(30);

/// Runs a shell line in which `hd` is the command under the cap. Linux counts every private
/// writable mapping against it, so it holds for `mmap` too.
fn capped(world: &World, line: &str) -> Ran {
    let cap = if cfg!(target_os = "linux") { "ulimit -d 250000 && " } else { "" };
    let began = Instant::now();
    let ran = world.sh(&format!("hd() {{ ({cap}exec handover-display \"$@\"); }}\n{line}"));
    assert!(began.elapsed() < QUICKLY, "{line:.200} took {:?}", began.elapsed());
    ran
}

#[track_caller]
fn assert_refused(world: &World, line: &str, limit: &str) {
    let ran = capped(world, line);
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.code == 1 && said.contains(limit) && said.len() < 10_000, "{line:.200}: {}, {said:.2000}", ran.code);
}

/// A file of `size` bytes that takes no room on disk.
fn sparse(world: &World, path: &str, size: u64) {
    File::options().write(true).open(world.write(path, "")).unwrap().set_len(size).unwrap();
}

fn with_a_run() -> World {
    let world = world!();
    world.cli(&["init", "--task", "Fix it", "--target", "demo", "--out-root", ".", "--run-id", "run"]).ok();
    world
}

#[test]
fn the_cap_is_real() {
    if !cfg!(target_os = "linux") {
        return skip("memory is capped only on Linux");
    }
    let world = world!();
    world.script("handover-display", r#"exec dd if=/dev/zero of=/dev/null count=1 bs="$1""#);
    capped(&world, "hd 1M").ok();
    assert!(capped(&world, "hd 256M").exits(1).stderr.contains("memory"));
}

#[test]
fn text_commands_and_labels() {
    let Some(_tmux) = system_tool("tmux") else { return };
    let world = world!();
    world.cli(&["open", "--name", "tab", "--", "cat"]).ok();
    sparse(&world, "project/huge", 1 << 30);
    world.write("project/over", "x".repeat((1 << 20) + 1));
    for line in ["hd send tab --file over", "hd send tab --file huge", "hd send tab --file - </dev/zero"] {
        assert_refused(&world, line, "limit of 1 MiB");
    }
    let half = "\"$(head -c 61441 over)\"";
    assert_refused(&world, &format!("hd open --env A={half} -- echo {half}"), "limit of 120 KiB");
    for flag in ["--title", "--name", "--in-workspace"] {
        assert_refused(&world, &format!("hd open {flag} {} -- cat", "x".repeat(513)), "limit of 512 bytes");
    }
    assert_eq!(world.panes().len(), 1);
}

#[test]
fn briefs_and_notes() {
    let world = world!();
    sparse(&world, "project/huge", 1 << 30);
    world.write("project/over", format!("## Goal\n{}", "x".repeat(4 << 20)));
    for source in ["over", "huge", "- </dev/zero"] {
        assert_refused(&world, &format!("hd init --target demo --brief {source}"), "4 MiB");
    }
    for file in ["over", "huge"] {
        assert_refused(&world, &format!("hd note resume --path {file}"), "4 MiB");
    }
    world.write(
        "project/parts",
        format!(r#"{{"task": "Fix it", "other_sections": [{}{{}}]}}"#, "{},".repeat(1_000_000)),
    );
    assert_refused(&world, "hd init --target demo --brief parts", "limit of 200000 values");
    assert_refused(&world, "hd note save --task 'Fix it' --path huge", "limit of 16 MiB");
    assert!(world.runs().is_empty());
}

#[test]
fn messages_and_names() {
    let world = world!();
    sparse(&world, "project/huge", 1 << 30);
    world.write("project/over", "x".repeat((128 << 10) + 1));
    for file in ["over", "huge", "- </dev/zero"] {
        assert_refused(&world, &format!("hd tell nobody --file {file}"), "limit of 128 KiB");
    }
    for (line, most, limit) in [
        ("tell nobody hello --id ", 200, "200 bytes"),
        ("ledger send hello --to ", 256, "256 bytes"),
        ("ledger list --run ", 100, "up to 100"),
        ("init --task 'Fix it' --target demo --run-id ", 128, "1 to 128"),
        ("read hd1.tmux.", 8192, "8192 bytes"),
    ] {
        assert_refused(&world, &format!("hd {line}{}", "x".repeat(most + 1)), limit);
    }
}

#[test]
fn rounds() {
    let world = world!();
    let line = "hd start --backend artifact --task 'Fix it' --target a=demo,b=demo --assign b=reviewer --rounds 101";
    assert_refused(&world, line, "1 to 100");
}

#[test]
fn config_and_settings() {
    let (world, config) = (world!(), "home/.config/handover-display/config.toml");
    sparse(&world, "home/.claude/settings.json", 1 << 30);
    assert_refused(&world, "hd install claude --hooks", "limit of 64 MiB");
    world.write("home/.claude/settings.json", format!(r#"{{"a":[{}0]}}"#, r#"{"b":0},"#.repeat(500_000)));
    assert_refused(&world, "hd install claude --hooks", "limit of 500,000 values");
    sparse(&world, config, 1 << 30);
    assert_refused(&world, "hd init --task 'Fix it' --target demo", "limit of 4 MiB");
    world.write(config, "#\n".repeat(2_000_000));
    assert_refused(&world, "hd init --task 'Fix it' --target demo", "limit of 100000 blanks");
}

#[test]
fn a_line_of_the_ledger_is_passed_over_and_costs_no_other() {
    let world = world!();
    sparse(&world, "project/.omx/ledger/run.jsonl", 300 << 20);
    capped(&world, "hd ledger send --to codex after").ok();
    let listed = capped(&world, "hd ledger list").ok().stdout;
    assert!(listed.contains("after") && listed.contains("passed over: 1"), "{listed}");
}

#[test]
fn what_a_hook_is_given_or_finds_is_ignored() {
    let world = world!();
    assert_eq!(capped(&world, "hd hook --agent claude </dev/zero").ok().stdout, "");
    for file in ["rate-limits.json", "context-session.json"] {
        sparse(&world, &format!("home/.cache/claude-statusline/{file}"), 1 << 30);
    }
    assert_eq!(capped(&world, r#"echo '{"session_id": "session"}' | hd hook --agent claude"#).ok().stdout, "");
    world.write("project/input", objects(r#"{"model": {"id": "unread"}, "more": "#, 500_000));
    assert_eq!(capped(&world, "hd statusline <input").ok().stdout.trim(), "");
}

/// The JSON object that `start` opens, with `count` small objects as its last value.
fn objects(start: &str, count: usize) -> String {
    format!("{start}[{}0]}}\n", r#"{"":0},"#.repeat(count))
}

#[test]
fn markers_and_results() {
    let world = with_a_run();
    for size in [(4 << 20) + 1, 1 << 30] {
        sparse(&world, "project/run/targets/demo/ready.json", size);
        sparse(&world, "project/run/targets/demo/result.md", size);
        assert_refused(&world, "hd validate --run-dir run", "limit of 4 MiB");
        assert_refused(&world, "hd wait --run-dir run --result demo --timeout 20", "limit of 4 MiB");
    }
    world.write("project/run/targets/demo/ready.json", objects(r#"{"answered_by": "#, 500_000));
    assert_refused(&world, "hd validate --run-dir run", "limit of 10,000 values");
    sparse(&world, "project/run/handoff.json", 1 << 30);
    assert_refused(&world, "hd validate --run-dir run", "over the limit");
}

#[test]
fn targets() {
    let world = world!();
    for count in [129, 9_000] {
        let targets = (0..count).map(|number| format!("t{number}=demo")).collect::<Vec<_>>().join(",");
        world.write("project/targets", targets);
        for flag in ["--target ", "--target-from handover:"] {
            assert_refused(&world, &format!("hd init --task 'Fix it' {flag}\"$(cat targets)\""), "at most 128 targets");
        }
    }
    assert!(world.runs().is_empty());
}

#[test]
fn a_hosts_reply() {
    let world = world!();
    for program in ["tmux", "handover-display-backend-flood"] {
        world.script(program, "exec cat /dev/zero");
    }
    // Handles, so that no probe's shorter deadline comes first. They name ["/socket","%1","1.1.1"].
    for backend in ["tmux", "flood"] {
        let line = format!("hd read hd1.{backend}.WyIvc29ja2V0IiwiJTEiLCIxLjEuMSJd");
        assert_refused(&world, &line, "limit of 16 MiB");
    }
}

#[test]
fn a_host_that_never_answers() {
    let world = world!();
    world.script("tmux", "exec sleep 600");
    assert_refused(&world, "hd read hd1.tmux.WyIvc29ja2V0IiwiJTEiLCIxLjEuMSJd", "10s");
    assert_refused(&world, "hd detect --backend tmux", "3 s");
}
