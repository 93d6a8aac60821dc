//! What needs a person is left for a person, and the same run goes on afterwards.

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_agent_rig::Trust;

use crate::model::obey;
use crate::scene::{Scene, cases};

const DIALOG: &str = "Trust this folder?";

cases!(a_trust_dialog_gets_no_key_and_the_run_goes_on_once_it_is_answered: claude(Claude), codex(Codex));

fn a_trust_dialog_gets_no_key_and_the_run_goes_on_once_it_is_answered(agent: Agent) {
    let Some(scene) = Scene::with(&[agent], Trust::NotAsked, obey) else { return };
    let name = agent.name();
    let blocked = scene.start(5, &["--target", name, "--blocked-timeout", "3"]);
    assert_eq!(blocked["targets"][name]["state"], "blocked");
    let pane = scene.pane_of(name);
    scene.wait_for_text(&pane, DIALOG);

    // Enter would accept Codex's dialog and end Claude Code, so not even a resend may press it.
    let resent = scene.launch(5, &blocked, &["--resend", name, "--blocked-timeout", "1"]);
    assert!(resent["targets"][name]["screen"].as_str().unwrap().contains(DIALOG), "{resent:#}");
    assert!(scene.screen(&pane).contains(if agent == Claude { "❯ No, exit" } else { "› 1. Trust" }));
    assert!(scene.model.requests().is_empty());

    if agent == Claude {
        scene.keys(&pane, &["Down"]);
        scene.wait_for_text(&pane, "❯ Yes");
    }
    scene.keys(&pane, &["Enter"]);
    let report = scene.launch(0, &blocked, &[]);
    assert_eq!(report["run_id"], blocked["run_id"]);
    assert_eq!(report["targets"][name]["surface"], blocked["targets"][name]["surface"]);
    scene.wait_for_first_step(&scene.pane_of(name));
    assert_eq!(scene.prompts_received(), 1);
}
