//! `--into` with a session's id. A script stands in for Claude Code: it writes a status file, and answers.

use std::path::Path;

use super::*;

pub(super) const ID: &str = "3f2a1b7c-0000-4000-8000-000000000001";
/// Each start adds its first argument to `project/resumed`. With the file `slow`, it waits for `go` as at a dialog.
const STAND_IN: &str = r#"printf '%s\n' "$1" >>"$HOME/../project/resumed"
[ -e slow ] && await go
[ -e broken ] && exit 7
mkdir -p ~/.claude/sessions
printf '{"sessionId":"%s","status":"idle"}' "${1#--resume=}" >~/.claude/draft.$$
mv ~/.claude/draft.$$ ~/.claude/sessions/$$.json
answer; exec cat"#;

pub(super) fn with_stand_in() -> Option<World> {
    let mut world = with_tmux()?;
    world.receiver("claude", STAND_IN);
    Some(world)
}

/// Writes a Claude Code transcript in which the user said these things, and the agent ran `command` after each.
pub(super) fn session(world: &World, id: &str, directory: &Path, turns: &[(&str, &str)]) {
    let row = |kind: &str, content: Value| {
        format!("{}\n", json!({"type": kind, "sessionId": id, "cwd": directory, "message": {"content": content}}))
    };
    let turn = |(at, (said, command)): (usize, &(&str, &str))| {
        let call = json!({"type": "tool_use", "id": at.to_string(), "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": at.to_string(), "content": "ok"});
        row("user", json!(said)) + &row("assistant", json!([call])) + &row("user", json!([result]))
    };
    let folder = directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write(
        format!("home/.claude/projects/{folder}/{id}.jsonl"),
        turns.iter().enumerate().map(turn).collect::<String>(),
    );
}

fn with_session() -> Option<World> {
    let world = with_stand_in()?;
    session(&world, ID, &world.project(), &[("Write the importer", "make")]);
    Some(world)
}

pub(super) fn resumed(world: &World) -> Vec<String> {
    world.read("project/resumed").lines().map(|line| line.trim_start_matches("--resume=").to_owned()).collect()
}

fn into(target: &str) -> String {
    format!("--into={target}={ID}")
}

#[test]
fn a_closed_session_is_resumed_as_the_dry_run_says() {
    let Some(world) = with_session() else { return };
    let plan = start(&world, &["--into", "next=3f2a", "--dry-run"]).ok().json();
    assert!(text(&plan["commands"]["next"]).ends_with(&format!("--resume={ID}")), "{plan:#}");
    assert!(world.runs().is_empty() && resumed(&world).is_empty());

    let report = start(&world, &["--into", "next=3f2a"]).ok().json();
    assert_eq!(report["targets"]["next"]["command"], plan["commands"]["next"]);
    assert_eq!((resumed(&world), &report["risks"]), (vec![ID.to_owned()], &json!([])));

    let plan = start(&world, &[&into("claude"), "--dry-run"]).ok().json();
    assert_eq!(plan["commands"], json!({}));
    assert_has(text(&plan["into"]["claude"]), "the running agent");
}

#[test]
fn an_open_session_gets_a_message_and_is_resumed_once_it_has_ended() {
    let Some(world) = with_stand_in() else { return };
    start(&world, &["--target", "demo"]).ok();
    let demo = world.cli(&["wait", "--json", "--agent", "demo"]).ok().json();
    let id = text(&demo["session_id"]);
    session(&world, id, &world.project(), &[("Write the importer", "make")]);
    let into = format!("--into=claude={id}");
    let run = Run::of(&world, &start(&world, &[&into]).ok().json());
    assert!(run.events().contains(&"prompt_sent".to_owned()) && resumed(&world).is_empty());

    // It ends with the prompt unread.
    world.sh(&format!("kill -STOP {}", demo["pid"])).ok();
    let report = start(&world, &[&into, "--no-wait"]).json();
    assert!(!text(&report["next"]).contains("--into"), "{report:#}");
    world.sh(&format!("kill -KILL {}", demo["pid"])).ok();
    wait_until("its end", || ProcessId::of(demo["pid"].as_u64().unwrap() as u32).is_none());
    Run::of(&world, &report).launch(&[]).ok();
    assert_eq!(resumed(&world), [id]);
}

#[test]
fn starts_at_once_resume_a_session_once() {
    let Some(world) = with_session() else { return };
    world.write("project/slow", "");
    let flags = ["--json", "--no-wait", "--blocked-timeout", "1", &into("claude")];
    let starts = ["One", "Two", "Three"].map(|task| world.spawn(&[&["start", "--task", task], &flags[..]].concat()));
    let mut reports = starts.map(|child| finished(child).json());
    reports.sort_by_key(|report| report["outcome"] != "launched");
    assert_eq!(reports[0]["outcome"], "launched");
    for report in &reports[1..] {
        assert_has(
            text(&report["targets"]["claude"]["reason"]),
            &format!("being resumed for the run {}", text(&reports[0]["run_dir"])),
        );
    }
    let waiting = Run::of(&world, &reports[1]);
    waiting.launch(&["--here", "--target", "claude"]).refused("is being resumed");
    assert_has(text(&start(&world, &[&into("claude"), "--dry-run"]).ok().json()["into"]["claude"]), "being resumed");

    world.write("project/go", "");
    Run::of(&world, &reports[0]).launch(&[]).ok();
    waiting.launch(&["--here", "--target", "claude"]).refused("is open");
    // The stand-in has no inbox, so the prompt stays owed.
    let report = waiting.launch(&["--blocked-timeout", "0.3"]).exits(5).json();
    assert_eq!(report["targets"]["claude"]["surface"], reports[0]["targets"]["claude"]["surface"]);
    assert_eq!(resumed(&world), [ID]);
}

#[test]
fn after_a_kill_at_any_moment_the_session_is_resumed_once_and_nothing_starts_afresh() {
    for moment in [0, 3, 8, 15, 30, 60, 120] {
        let Some(world) = with_session() else { return };
        let mut child = world.spawn(&["start", "--task", "Fix", &into("claude")]);
        let run = Run { world: &world, dir: world.run_dir() };
        std::thread::sleep(std::time::Duration::from_millis(moment));
        child.kill().unwrap();
        child.wait().unwrap();
        run.launch(&[]).ok();
        assert_eq!(resumed(&world), [ID], "after {moment} ms");
    }
}

#[test]
fn a_resumed_receiver_that_ends_is_resumed_again_unless_another_is_named() {
    let Some(world) = with_session() else { return };
    let broken = world.write("project/broken", "");
    let run = Run::of(&world, &start(&world, &[&into("claude")]).exits(1).json());
    run.launch(&[]).exits(1);
    assert_eq!(resumed(&world), [ID, ID]);

    world.sh("rm ~/.claude/projects/*/*.jsonl").ok();
    assert_has(text(&run.launch(&[]).exits(1).json()["targets"]["claude"]["reason"]), "no longer stored");
    session(&world, "0ther-session", &world.project(), &[("Write the exporter", "make")]);
    std::fs::remove_file(broken).unwrap();
    run.launch(&["--into", "claude=0ther"]).ok();
    assert_eq!(resumed(&world), [ID, ID, "0ther-session"]);
}

#[test]
fn a_session_that_may_be_open_is_not_resumed() {
    let Some(world) = with_session() else { return };
    let pid = world.tmux(&["display-message", "-p", "-t", "%0", "#{pane_pid}"]);
    let status = format!("home/.claude/sessions/{pid}.json");
    world.write(&status, json!({"sessionId": ID, "entrypoint": "sdk-cli"}).to_string());
    start(&world, &[&into("claude")]).refused(&format!("is open in the process {pid}"));
    world.write(&status, "{\"sessionId\":");
    start(&world, &[&into("claude"), "--dry-run"]).refused("may be open");
    assert!(world.runs().is_empty());

    // What a killed one left behind counts for nothing.
    world.write(&status, json!({"sessionId": ID, "procStart": u64::MAX.to_string()}).to_string());
    start(&world, &[&into("claude")]).ok();
}

#[test]
fn a_profile_needs_only_to_be_of_the_sessions_agent() {
    let Some(world) = with_session() else { return };
    let config = "[profiles.work]\nextends = 'claude'\ncommand = 'my-wrapper'\nenv.CLAUDE_CONFIG_DIR = '~/.work'\n\
        [profiles.direct]\ncommand = '/opt/claude --verbose'\n[profiles.other]\ncommand = 'aider'\n";
    world.write("home/.config/handover-display/config.toml", config);
    let plan = |target: &str| start(&world, &[&into(target), "--dry-run"]);
    assert_has(text(&plan("direct").ok().json()["commands"]["direct"]), "/opt/claude --verbose --resume=3f2a");
    plan("other").refused("is not known to start that");
    plan("codex").refused("the session is one of Claude Code, and codex starts Codex");
    plan("work").refused("no running agent is called");
    world.sh("mv ~/.claude ~/.work").ok();
    assert_has(text(&plan("work").ok().json()["commands"]["work"]), "my-wrapper '--allowedTools=");
}

#[test]
fn a_word_that_names_no_one_session_changes_nothing() {
    let Some(mut world) = with_session() else { return };
    session(&world, "3f2a9999", &world.path("home"), &[("Tidy up", "ls")]);
    let plan = start(&world, &["--into", "claude=3f2a9", "--dry-run"]).ok().json();
    assert_has(text(&plan["risks"][0]), "began in");
    session(&world, "3f2a5555", &world.project(), &[("Write the exporter", "make")]);
    start(&world, &["--into", "claude=3f2a"]).refused("Write the exporter");
    for word in ["3f2", "ffff", "last", "claude", "", "../.."] {
        start(&world, &["--into", &format!("claude={word}")]).exits(1);
    }
    start(&world, &[&into("one"), &into("two")]).refused("another target's");
    let omp = [json!({"type": "session", "id": "0a0b0c0d", "cwd": world.project()}).to_string(), String::new()];
    world.write("home/.omp/agent/sessions/project/2026_0a0b0c0d.jsonl", omp.join("\n"));
    start(&world, &["--into", "omp=0a0b0c0d"]).refused("omp -r ID");
    world.set("CLAUDE_CODE_SESSION_ID", ID);
    start(&world, &[&into("claude")]).refused("the one that runs this command");
    assert!(world.runs().is_empty() && resumed(&world).is_empty());
}

#[test]
fn an_agent_has_its_name_again_once_the_run_that_renamed_it_is_given_up() {
    let Some(world) = with_tmux() else { return };
    let name = || world.cli(&["agents", "--json"]).ok().json()["agents"][0]["name"].take();
    start(&world, &["--target", "demo"]).ok();
    let into = |flags: [&str; 2]| Run::of(&world, &start(&world, &flags).ok().json());
    let earlier = into(["--target=one=demo", "--into=one=demo"]);
    let later = into(["--target=two=demo", "--into=two=one"]);
    for (run, left) in [(earlier, "two"), (later, "demo")] {
        run.verb("abort", &["--force"]).ok();
        assert_eq!(name(), left);
    }
}
