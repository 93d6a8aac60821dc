//! Claude Code, followed through its status file and its transcript, and reached through its inbox.

mod bypass;
mod messages;
mod states;

use std::sync::LazyLock;
use std::time::Duration;

use handover_display_agent_rig::{Agent, Reply, press_until};
use handover_display_testkit::holds_within;
use serde_json::{Value, json};

use super::stage::Stage;
use crate::model::FINISHED;

/// The question of an approval. Enter approves, and Escape refuses.
const APPROVAL: &str = "Do you want to proceed?";
const MANUAL: [&str; 3] = ["claude", "--permission-mode", "default"];
/// When the limit of the cue `limit` resets, in seconds since 1970.
static RESET: LazyLock<i64> = LazyLock::new(|| jiff::Timestamp::now().as_second() + 7200);

/// The cues are `ask QUESTION`, `limit`, `throttle` and `overload`.
fn stage() -> Option<Stage> {
    let mut stage = Stage::new(&[Agent::Claude], |verb, argument, outputs| {
        let fail =
            |status, kind| Reply::fail(status, json!({"type": "error", "error": {"type": kind, "message": kind}}));
        match verb {
            "ask" if outputs.is_empty() => {
                let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
                let question =
                    json!({"question": argument, "header": "Pick", "options": options, "multiSelect": false});
                Reply::call("AskUserQuestion", json!({"questions": [question]}))
            }
            "ask" => Reply::say("a fine choice"),
            "limit" => fail(429, "rate_limit_error")
                .header("anthropic-ratelimit-unified-status", "rejected")
                .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
                .header("anthropic-ratelimit-unified-reset", *RESET),
            "throttle" => fail(429, "rate_limit_error"),
            _ => fail(529, "overloaded_error"),
        }
    })?;
    stage.world.unset("ANTHROPIC_API_KEY");
    stage.world.tmux(&["set-environment", "-gu", "ANTHROPIC_API_KEY"]);
    // Only a subscriber has a usage limit.
    set(&mut stage, "CLAUDE_CODE_OAUTH_TOKEN", "made-up-token-for-the-loopback-model");
    set(&mut stage, "CLAUDE_CODE_MAX_RETRIES", "0");
    set(&mut stage, "HANDOVER_CLAUDE_ARGS", &MANUAL[1..].join(" "));
    configure(&stage, json!({}));
    Some(stage)
}

/// For our commands, and for new tabs.
fn set(stage: &mut Stage, name: &str, value: &str) {
    stage.world.set(name, value);
    stage.world.tmux(&["set-environment", "-g", name, value]);
}

/// Writes the user's settings: these, and what lets a handover run unasked.
fn configure(stage: &Stage, mut settings: Value) {
    settings["permissions"] = json!({"allow": ["Bash(touch *)"]});
    settings["skipDangerousModePermissionPrompt"] = json!(true);
    stage.world.write("home/.claude/settings.json", settings.to_string());
}

/// Hands work to a Claude Code called `name`, and gives its pane once it is idle.
fn start(stage: &Stage, name: &str) -> String {
    stage.start(0, &[&format!("--target={name}=claude")]);
    let pane = stage.pane_of(name);
    settle(stage, &pane, FINISHED);
    pane
}

/// Waits until the screen has `text`, and the turn is over.
#[track_caller]
fn settle(stage: &Stage, pane: &str, text: &str) {
    stage.wait_for_text(pane, text);
    stage.wait_for_idle(pane, "claude");
}

/// Leaves a dialog by its second option, which starts with `label`.
#[track_caller]
fn choose_next(stage: &Stage, pane: &str, label: &str) {
    let chosen = format!("❯ {label}");
    stage.wait_until(label, || {
        press_until(&stage.world, pane, "Down", |screen| screen.contains(&chosen));
        // It takes back a key that came in a dialog's first moments.
        !holds_within(Duration::from_secs(1), || !stage.screen(pane).contains(&chosen))
    });
    stage.answer(pane, "Enter", &chosen);
}

/// Asserts how far a message got, and that its cause or its remedy has these words.
#[track_caller]
fn assert_setback(told: &Value, delivery: Option<&str>, may_still_run: bool, words: &[&str]) {
    assert_eq!((told["delivery"].as_str(), &told["may_still_run"]), (delivery, &json!(may_still_run)), "{told}");
    assert!(words.iter().all(|word| told["setback"]["error"].to_string().contains(word)), "{told}");
}
