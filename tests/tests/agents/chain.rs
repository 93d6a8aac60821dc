//! Work goes from agent to agent by their transcripts, each time from the input box of one that is out of quota.

use handover_display_agent_rig::Agent::{Claude, Codex};
use handover_display_agent_rig::{Reply, Request, Trust, Turn};
use serde_json::{Value, json};

use crate::model::{FINISHED, STEP, obey};
use crate::scene::Scene;

const TASK: &str = "Make the importer accept quoted commas";
const CRITERION: &str = "Every fixture imports";
const DECISIONS: [&str; 2] = ["No, do not add a dependency", "Keep the old delimiter working"];
const SPENDS_THE_QUOTA: &str = "continue";

fn decide(request: &Request) -> Reply {
    let is_limited = |turn: &Turn| matches!(turn, Turn::User(text) if text.trim() == SPENDS_THE_QUOTA);
    if !request.turns.iter().any(is_limited) {
        return obey(request);
    }
    let error = json!({"type": "usage_limit_reached", "message": "You hit your usage limit"});
    Reply::fail(429, json!({"type": "error", "error": error})).header("x-should-retry", "false")
}

fn say(scene: &Scene, pane: &str, text: &str) {
    scene.world.tmux(&["send-keys", "-t", pane, "-l", &text[..1]]);
    scene.world.tmux(&["set-buffer", "--", &text[1..], ";", "paste-buffer", "-dp", "-t", pane]);
    scene.wait_for_text(pane, text.rsplit(' ').next().unwrap());
    scene.keys(pane, &["Enter"]);
}

/// Runs the agent in `pane` out of quota, and hands over as the manual says. Returns the report.
fn hand_on(scene: &Scene, pane: &str, target: &str, run_id: &str, more: &[&str]) -> Value {
    say(scene, pane, SPENDS_THE_QUOTA);
    scene.wait_for_text(pane, "usage limit");
    let flags = ["start", "--from-session", "last", "--target", target, "--close-current", "--delay", "0"];
    say(scene, pane, &format!("!{}", scene.command_line(&[&flags, more, &["--run-id", run_id]].concat())));
    scene.eventually("the source to close", || {
        let report = scene.world.read(format!("project/.omx/artifacts/{run_id}/report.json"));
        serde_json::from_str::<Value>(&report).ok().filter(|report| report["source_closed"] == true)
    })
}

#[test]
fn the_last_brief_has_the_first_ones_task_criteria_and_decisions_once_each() {
    let Some(scene) = Scene::with(&[Claude, Codex], Trust::Given, decide) else { return };
    let mut pane = scene.open_agent(&["claude"]);
    for (count, words) in [TASK, DECISIONS[0]].into_iter().enumerate() {
        say(&scene, &pane, words);
        scene.wait_until("the answer", || scene.screen(&pane).matches(FINISHED).count() > count);
        scene.wait_for_idle(&pane, "claude");
    }
    let step = format!("{STEP}true.");
    let first_flags = ["--success", CRITERION, "--decision", DECISIONS[1], "--remaining", &step];
    let mut report = Value::Null;
    for (target, run_id, more) in
        [("codex", "first", &first_flags[..]), ("claude", "second", &[]), ("codex", "third", &[])]
    {
        report = hand_on(&scene, &pane, target, run_id, more);
        pane = scene.pane_of(target);
        scene.wait_for_text(&pane, FINISHED);
        scene.wait_for_idle(&pane, target);
    }

    let brief_of = |run_id: &str| scene.world.read(format!("project/.omx/artifacts/{run_id}/handoff.md"));
    let brief = brief_of("third");
    for words in [TASK, CRITERION, DECISIONS[0], DECISIONS[1]] {
        assert_eq!(brief.matches(words).count(), 1, "{words:?} in:\n{brief}");
    }
    let offer = scene.world.json_file("project/.omx/artifacts/third/handoff.json");
    let tail = scene.world.read(offer["artifacts"][0].as_str().unwrap().split('`').nth(1).unwrap());
    let told = format!("{}{tail}", brief.split_once("\n## Targets").unwrap().0);
    let receipts = ["first", "second"].map(|run_id| brief_of(run_id).rsplit_once("Receipt: ").unwrap().1.to_owned());
    for old in [receipts[0].trim(), receipts[1].trim(), "--run-dir", "taking over", "--from-session"] {
        assert!(!told.contains(old), "{old:?} in:\n{told}");
    }
    let chain: Vec<_> = report["chain"].as_array().unwrap().iter().map(|hop| [&hop["agent"], &hop["run_id"]]).collect();
    assert_eq!(chain, [["claude-code", "first"], ["codex", "second"], ["claude-code", "third"]]);
    assert_eq!(offer["parent"], "second");
}
