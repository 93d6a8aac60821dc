//! opencode, followed through the plugin that we launch it with.

mod messages;
mod states;

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_agent_rig::{Agent, Reply, press_until};
use serde_json::{Value, json};

use super::stage::Stage;
use crate::model::FINISHED;

/// The title of an approval. Enter approves, and Escape refuses.
pub(super) const APPROVAL: &str = "Permission required";

/// The cues are `ask`, `overflow`, `delegate COMMAND`, `fail STATUS WORDS` and `delegate-failure STATUS WORDS`.
fn stage() -> Option<Stage> {
    let has_overflowed = AtomicBool::new(false);
    Stage::new(&[Agent::Opencode], move |verb, argument, outputs| match verb {
        _ if !outputs.is_empty() => Reply::say(format!("after the {verb}")),
        "ask" => {
            let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
            Reply::call(
                "question",
                json!({"questions": [{"question": argument, "header": "Pick", "options": options}]}),
            )
        }
        "delegate" | "delegate-failure" => {
            let prompt = format!("[[{} {argument}]]", if verb == "delegate" { "run" } else { "fail" });
            Reply::call("task", json!({"description": "A part", "prompt": prompt, "subagent_type": "general"}))
        }
        "overflow" if has_overflowed.swap(true, Ordering::Relaxed) => Reply::say("it fits now"),
        "overflow" => failure("400 prompt is too long: 300000 tokens > 200000 maximum"),
        _ => failure(argument),
    })
}

fn failure(status_and_words: &str) -> Reply {
    let (status, words) = status_and_words.split_once(' ').unwrap();
    let body = json!({"type": "error", "error": {"type": "api_error", "message": words}});
    Reply::fail(status.parse().unwrap(), body).header("retry-after", 3600)
}

/// Starts an opencode that asks before `mkdir`, as the target `a`, and gives its pane once it is idle.
pub(super) fn start(stage: &Stage) -> String {
    let [pane] = launch(stage, ["a"]);
    pane
}

/// Makes it ask before `mkdir`, and gives it a second model.
fn configure(stage: &Stage) {
    let path = stage.world.path("home/.config/opencode/opencode.json");
    let mut config: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    config["permission"] = json!({"bash": {"mkdir *": "ask"}});
    config["provider"]["loopback"]["models"]["second"] = json!({});
    fs::write(path, config.to_string()).unwrap();
}

/// Hands work to these targets, and gives their panes once each is idle.
fn launch<const N: usize>(stage: &Stage, names: [&str; N]) -> [String; N] {
    configure(stage);
    let targets = names.map(|name| format!("--target={name}=opencode"));
    stage.start(0, &targets.each_ref().map(String::as_str));
    names.map(|name| {
        let pane = stage.pane_of(name);
        settle(stage, &pane, FINISHED);
        pane
    })
}

/// Waits until the screen has `text`, and the turn is over.
#[track_caller]
fn settle(stage: &Stage, pane: &str, text: &str) {
    stage.wait_for_text(pane, text);
    stage.wait_for_idle(pane, "opencode");
}

/// The first Esc only asks for a second.
#[track_caller]
fn interrupt(stage: &Stage, pane: &str) {
    press_until(&stage.world, pane, "Escape", |screen| screen.contains("again to"));
    stage.keys(pane, &["Escape"]);
    stage.wait_for_idle(pane, "opencode");
}

#[track_caller]
fn run_command(stage: &Stage, pane: &str, command: &str, description: &str) {
    stage.keys(pane, &[command]);
    stage.wait_for_text(pane, description);
    stage.keys(pane, &["Enter"]);
}
