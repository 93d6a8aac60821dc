//! Real agents in the smallest splits that we open, where their screens wrap and scroll.

use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_agent_rig::{Reply, Trust};
use serde_json::Value;

use crate::model::obey;
use crate::scene::{FIRST_STEP, Scene, cases};

/// Runs `start` in a window that is just large enough to be split. It must end as blocked.
fn blocked_in_a_split(scene: &Scene, agent: Agent, side: &str) -> Value {
    let (columns, rows) = if side == "right" { ("71", "40") } else { ("120", "21") };
    let flags = ["--target", agent.name(), "--split", side, "--blocked-timeout", "3", "--timeout", "60"];
    let start = scene.command_line(&Scene::start_args(&format!("touch {FIRST_STEP}"), &flags));
    let line = format!("{start} >~/draft; mv ~/draft ~/report; exec cat");
    scene.world.tmux(&["new-session", "-d", "-x", columns, "-y", rows, &line]);
    scene.wait_until("the report", || scene.world.path("home/report").exists());
    let report = scene.world.json_file("home/report");
    let target = &report["targets"][agent.name()];
    assert_eq!([&target["placement"], &target["state"]], ["split", "blocked"], "{report:#}");
    report
}

cases!(a_trust_dialog_is_seen:
    claude_right(Claude, "right"), claude_down(Claude, "down"), codex_right(Codex, "right"), codex_down(Codex, "down"));

fn a_trust_dialog_is_seen(agent: Agent, side: &str) {
    let Some(scene) = Scene::with(&[agent], Trust::NotAsked, obey) else { return };
    let report = blocked_in_a_split(&scene, agent, side);
    assert!(report["targets"][agent.name()]["reason"].as_str().unwrap().contains("shows a dialog"), "{report:#}");
}

cases!(an_idle_agent_is_seen_and_takes_a_resend:
    claude_right(Claude, "right"), claude_down(Claude, "down"), codex_right(Codex, "right"), codex_down(Codex, "down"));

fn an_idle_agent_is_seen_and_takes_a_resend(agent: Agent, side: &str) {
    let ignored = AtomicBool::new(false);
    let decide =
        move |request: &_| if ignored.swap(true, Ordering::SeqCst) { obey(request) } else { Reply::say("Not now") };
    let Some(scene) = Scene::with(&[agent], Trust::Given, decide) else { return };
    let report = blocked_in_a_split(&scene, agent, side);
    scene.wait_until("the first prompt", || scene.prompts_received() == 1);
    scene.give_way();
    scene.launch(0, &report, &["--resend", agent.name()]);
    scene.wait_until("the first step", || scene.world.project().join(FIRST_STEP).exists());
    assert_eq!(scene.prompts_received(), 2);
}
