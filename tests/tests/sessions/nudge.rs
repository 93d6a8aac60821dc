//! `statusline`, and the nudge that `hook` makes of its figures.

use std::os::unix::fs::MetadataExt;
use std::time::{SystemTime, UNIX_EPOCH};

use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{helper, hook, run, snapshot, text};

const CACHE: &str = "home/.cache/claude-statusline";

fn in_seconds(seconds: i64) -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 + seconds
}

fn status(sandbox: &Sandbox, mut input: Value) -> String {
    input["session_id"] = json!("s1");
    text(&run(sandbox, &["statusline"], input.to_string()).stdout)
}

fn context(sandbox: &Sandbox, percent: f64) {
    status(sandbox, json!({"context_window": {"used_percentage": percent}}));
}

fn limit(sandbox: &Sandbox, window: &str, percent: u32, resets_at: i64) {
    status(sandbox, json!({"rate_limits": {window: {"used_percentage": percent, "resets_at": resets_at}}}));
}

fn prompt_in(sandbox: &Sandbox, session: &str, transcript: &str) -> String {
    let path = sandbox.path(transcript);
    hook(sandbox, &json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "transcript_path": path}))
}

fn prompt(sandbox: &Sandbox) -> String {
    prompt_in(sandbox, "s1", "t.jsonl")
}

#[test]
fn the_status_line_writes_the_shared_cache_files_and_only_on_change() {
    let sandbox = Sandbox::new();
    let limits = json!({"five_hour": {"resets_at": in_seconds(99), "used_percentage": 42}});
    let input =
        json!({"model": {"display_name": "Opus"}, "context_window": {"used_percentage": 91.5}, "rate_limits": limits});
    assert_eq!(status(&sandbox, input.clone()), "Opus · context 91% · 5h 42%\n");
    let file = format!("{CACHE}/context-s1.json");
    assert_eq!(sandbox.read(&file), "{\"used_percentage\":91.5}\n");
    assert_eq!(sandbox.read(format!("{CACHE}/rate-limits.json")), format!("{}\n", json!({"rate_limits": limits})));

    let inode = || sandbox.path(&file).metadata().unwrap().ino();
    let before = (inode(), snapshot(&sandbox, CACHE));
    status(&sandbox, input);
    status(&sandbox, json!({"context_window": {"used_percentage": null, "current_usage": null}}));
    assert_eq!((inode(), snapshot(&sandbox, CACHE)), before);

    let tokens = json!({"input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 9});
    status(&sandbox, json!({"context_window": {"context_window_size": 1000, "current_usage": tokens}}));
    assert_eq!(sandbox.read(&file), "{\"used_percentage\":12.5}\n");
}

#[test]
fn a_wrapped_status_line_gets_the_input_and_has_the_last_word() {
    let sandbox = Sandbox::new();
    let input = r#"{"session_id": "s1", "context_window": {"used_percentage": 7}}"#;
    for input in [input, "not JSON"] {
        let output = run(&sandbox, &["statusline", "--wrap", "printf 'mine: '; cat"], input);
        assert_eq!(text(&output.stdout), format!("mine: {input}"));
    }
    assert_eq!(sandbox.read(format!("{CACHE}/context-s1.json")), "{\"used_percentage\":7}\n");
}

#[test]
fn the_context_nudge_fires_once_and_again_after_a_drop() {
    let sandbox = Sandbox::new();
    context(&sandbox, 89.9);
    assert_eq!(prompt(&sandbox), "");
    context(&sandbox, 90.0);
    let nudge = prompt(&sandbox);
    assert!(nudge.contains("90% full") && nudge.contains(&format!("{} note session", helper().display())), "{nudge}");
    assert_eq!(sandbox.read(format!("{CACHE}/handoff-notified-s1")), "notified\n");
    context(&sandbox, 97.0);
    assert_eq!((prompt(&sandbox), prompt_in(&sandbox, "s2", "t.jsonl")), Default::default());
    context(&sandbox, 20.0);
    assert_eq!(prompt(&sandbox), "");
    context(&sandbox, 93.0);
    assert!(prompt(&sandbox).contains("93% full"));
}

#[test]
fn a_figure_from_before_a_compaction_does_not_fire() {
    let sandbox = Sandbox::new();
    context(&sandbox, 95.0);
    hook(&sandbox, &json!({"hook_event_name": "SessionStart", "session_id": "s1", "source": "compact"}));
    assert_eq!(prompt(&sandbox), "");
}

#[test]
fn a_limit_fires_once_for_each_window_and_session() {
    for (window, threshold, name) in [("five_hour", 90, "five-hour"), ("seven_day", 95, "weekly")] {
        let (sandbox, reset) = (Sandbox::new(), in_seconds(3600));
        for (window, percent, reset) in
            [(window, threshold - 1, reset), (window, 99, in_seconds(-5)), ("spend_limit", 100, reset)]
        {
            limit(&sandbox, window, percent, reset);
            assert_eq!(prompt(&sandbox), "");
        }
        limit(&sandbox, window, threshold, reset);
        assert!(prompt(&sandbox).contains(&format!("{threshold}% of the {name}")));
        assert_eq!(sandbox.read(format!("{CACHE}/handoff-notified-s1-{window}")), format!("{reset}\n"));
        assert!(prompt_in(&sandbox, "s2", "t.jsonl").contains(name));
        limit(&sandbox, window, 99, reset + 599);
        assert_eq!(prompt(&sandbox), "");
        limit(&sandbox, window, 99, reset + 600);
        assert!(prompt(&sandbox).contains(name));
    }
}

#[test]
fn it_is_quiet_until_three_replies() {
    let sandbox = Sandbox::new();
    context(&sandbox, 95.0);
    let (reply, other) = ("{\"type\": \"assistant\"}\n", "{\"type\":\"user\",\"message\":{\"type\":\"assistant\"}}\n");
    sandbox.write("t.jsonl", reply.repeat(2) + other);
    assert_eq!(prompt(&sandbox), "");
    sandbox.write("t.jsonl", reply.repeat(3));
    assert!(prompt(&sandbox).contains("95% full"));
}

#[test]
fn variables_move_the_thresholds_and_a_bad_one_turns_off_only_its_own() {
    let mut sandbox = Sandbox::new();
    sandbox.set("XDG_CACHE_HOME", sandbox.path("elsewhere"));
    sandbox.set("HANDOFF_USAGE_THRESHOLD", "high");
    sandbox.set("HANDOFF_WEEKLY_THRESHOLD", "50");
    context(&sandbox, 99.0);
    limit(&sandbox, "seven_day", 50, in_seconds(99));
    assert!(sandbox.path("elsewhere/claude-statusline/rate-limits.json").exists());
    let output = run(&sandbox, &["hook"], r#"{"session_id": "s1"}"#);
    assert!(text(&output.stdout).contains("weekly") && !text(&output.stdout).contains("context window"));
    assert!(text(&output.stderr).contains("HANDOFF_USAGE_THRESHOLD is \"high\""));
}

#[test]
fn codex_is_nudged_from_the_end_of_its_rollout_whatever_its_size() {
    let sandbox = Sandbox::new();
    // Claude Code's limits are another account's.
    limit(&sandbox, "five_hour", 99, in_seconds(99));
    let count = |tokens: u32, limits: Value| {
        let info = json!({"last_token_usage": {"total_tokens": tokens}, "total_token_usage": {"total_tokens": 9999}, "model_context_window": 1000});
        format!(
            "\n{}\n",
            json!({"type": "event_msg", "payload": {"type": "token_count", "info": info, "rate_limits": limits}})
        )
    };
    let path = sandbox.write("rollout-1.jsonl", "");
    let mut rollout = std::fs::OpenOptions::new().append(true).open(path).unwrap();
    // A sparse file, which no hook could read through in a test's time.
    rollout.set_len(500 << 30).unwrap();
    let mut prompt_after = |lines: String| {
        std::io::Write::write_all(&mut rollout, lines.as_bytes()).unwrap();
        prompt_in(&sandbox, "s1", "rollout-1.jsonl")
    };
    assert_eq!(prompt_after(count(950, Value::Null) + &count(100, Value::Null)), "");
    let weekly = json!({"primary": {"used_percent": 96.0, "window_minutes": 10080, "resets_at": in_seconds(99)}, "secondary": null});
    let nudge = prompt_after(count(910, weekly) + "{\"type\":\"event_msg\",\"pay");
    assert!(nudge.contains("is 91% full, and 96% of the weekly usage limit is spent."), "{nudge}");
}

#[test]
fn bad_input_exits_zero_and_says_nothing() {
    let sandbox = Sandbox::new();
    limit(&sandbox, "five_hour", 99, in_seconds(99));
    sandbox.write(format!("{CACHE}/context-torn.json"), "{\"used_perc");
    sandbox.run("mkfifo", [sandbox.path("rollout-pipe")]);
    let before = snapshot(&sandbox, "home");
    let pipe = json!({"session_id": "s1", "transcript_path": sandbox.path("rollout-pipe")}).to_string();
    let deep = "[".repeat(100_000);
    let inputs: [&[u8]; 10] = [
        b"",
        b"\xff\xfe",
        b"[]",
        b"{}",
        br#"{"session_id": 7}"#,
        br#"{"session_id": "../../x"}"#,
        br#"{"session_id": "s1", "hook_event_name": "Stop"}"#,
        br#"{"session_id": "s1", "hook_event_name": "PreCompact", "transcript_path": "/nowhere"}"#,
        pipe.as_bytes(),
        deep.as_bytes(),
    ];
    let calls = inputs.map(|input| (&["hook"][..], input));
    for (arguments, input) in calls.into_iter().chain([(&["hook", "--from-a-later-version"][..], &b"{}"[..])]) {
        let output = run(&sandbox, arguments, input);
        assert_eq!((output.status.code(), text(&output.stdout)), (Some(0), String::new()), "{}", text(input));
    }
    assert_eq!(snapshot(&sandbox, "home"), before);
    assert!(prompt_in(&sandbox, "torn", "t.jsonl").contains("five-hour"));
}
