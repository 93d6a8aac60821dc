//! Codex and omx, with and without the shared daemon.

mod messages;
mod states;
mod threads;

use handover_display_agent_rig::{Agent, Reply};
use serde_json::{Value, json};

use super::stage::Stage;
use crate::model::FINISHED;

/// The question of an approval. `y` approves, and Escape refuses.
pub(super) const APPROVAL: &str = "Would you like to run the following command?";
/// When the usage limit of the cue `limit` ends, in seconds since 1970.
const RESETS_AT: u64 = 4_102_444_800;

/// Where a Codex has its threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Daemon {
    /// In itself.
    Without,
    /// In the daemon of the throwaway home, which the stage ends.
    With,
}

impl Daemon {
    fn command(self) -> &'static [&'static str] {
        if self == Self::With { &["codex"] } else { &["codex", "--no-daemon"] }
    }
}

fn stage(agent: Agent) -> Option<Stage> {
    Stage::new(&[agent], cue)
}

/// The cues `escalate COMMAND`, which needs an approval, `ask QUESTION`, `delegate CUE`, `limit`, `throttle` and
/// `overload`.
pub(super) fn cue(verb: &str, argument: &str, outputs: &[&str]) -> Reply {
    match verb {
        _ if !outputs.is_empty() => Reply::say(format!("after the {verb}")),
        "escalate" => Reply::call(
            "exec_command",
            json!({"cmd": argument, "sandbox_permissions": "require_escalated", "justification": "Needed"}),
        ),
        "ask" => {
            let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
            let question = json!({"id": "pick", "header": "Pick", "question": argument, "options": options});
            Reply::call("request_user_input", json!({"questions": [question]}))
        }
        "delegate" => Reply::call_mcp("spawn_agent", json!({"message": format!("[[{argument}]]")})),
        "limit" => Reply::fail(429, json!({"error": {"type": "usage_limit_reached", "resets_at": RESETS_AT}}))
            .header("x-codex-primary-used-percent", 100)
            .header("x-codex-primary-window-minutes", 300)
            .header("x-codex-primary-reset-at", RESETS_AT),
        "throttle" => Reply::fail(429, json!({"error": {"type": "rate_limit_error", "message": "Slow down"}})),
        _ => Reply::fail(503, json!({"error": {"code": "server_is_overloaded", "message": "Too busy"}})),
    }
}

/// Starts a Codex as a person does, and gives its pane. It has had one prompt, as without the daemon it has no queue
/// before that.
pub(super) fn by_hand(stage: &Stage, daemon: Daemon) -> String {
    let pane = blank(stage, daemon);
    converse(stage, &pane, "hello");
    pane
}

fn blank(stage: &Stage, daemon: Daemon) -> String {
    open(stage, daemon.command())
}

fn open(stage: &Stage, words: &[&str]) -> String {
    let pane = stage.open_agent(words);
    // Its box is drawn before it has a thread.
    let surface = stage.surface(&pane);
    let has_thread = |agent: &Value| agent["surface"] == surface && agent["session_id"].is_string();
    stage.wait_until("its thread", || stage.agents().iter().any(has_thread));
    pane
}

/// Hands work to a target of this profile, and gives its pane once it is idle.
fn by_us(stage: &Stage, profile: &str) -> String {
    stage.start(0, &["--target", profile]);
    let pane = stage.pane_of(profile);
    settle(stage, &pane, FINISHED);
    pane
}

#[track_caller]
fn converse(stage: &Stage, pane: &str, word: &str) {
    stage.prompt(pane, &format!("[[say {word}]]"));
    settle(stage, pane, &format!("heard {word}"));
}

/// Waits until the screen has `text`, and the turn is over.
#[track_caller]
fn settle(stage: &Stage, pane: &str, text: &str) {
    stage.wait_for_text(pane, text);
    stage.wait_for_idle(pane, "codex");
}

/// Begins a turn that lasts until `word` is released.
#[track_caller]
fn hold(stage: &Stage, pane: &str, word: &str) {
    let cue = format!("[[hold {word}]]");
    stage.prompt(pane, &cue);
    stage.wait_for_model(&cue);
}

#[track_caller]
fn interrupt(stage: &Stage, pane: &str) {
    stage.wait_for_text(pane, "esc to interrupt");
    stage.answer(pane, "Escape", "esc to interrupt");
    stage.wait_for_idle(pane, "codex");
}

/// Waits until `/clear` has taken `text` off the screen, and the next thread is there.
#[track_caller]
fn clear(stage: &Stage, pane: &str, text: &str) {
    let shown =
        || std::fs::read_dir(stage.world.path("home/.codex/tui-thread-reference-capabilities")).unwrap().count();
    let before = shown();
    stage.prompt(pane, "/clear");
    stage.wait_until("a new thread", || !stage.screen(pane).contains(text) && shown() > before);
    stage.wait_for_idle(pane, "codex");
}

/// Asserts that `agent` is no longer listed, as soon as its process has ended.
#[track_caller]
fn is_gone(stage: &Stage, agent: &Value) {
    let pid = agent["pid"].as_u64().unwrap().try_into().unwrap();
    stage.wait_until("its end", || handover_sys::process::Process::of(pid).is_none());
    assert!(stage.agents().iter().all(|listed| listed["pid"] != pid));
}
