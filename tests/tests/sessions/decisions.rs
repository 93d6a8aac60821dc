//! What a person does at the real agents' dialogs and input boxes, as a checkpoint tells it.

use handover_display_agent_rig::{Agent, Reply};
use handover_display_testkit::eventually;
use serde_json::json;

use crate::checkpoint::pages;
use crate::in_agents::start;
use crate::scene::Scene;

const TASK: &str = "Set up the build";
const COMMAND: &str = "touch installed";

/// The checkpoint, once the transcript has caught up so far that it holds `text`.
#[track_caller]
fn page_with(scene: &Scene, text: &str) -> String {
    eventually(text, || Some(pages(&scene.sandbox, &[]).0).filter(|page| page.contains(text)))
}

#[track_caller]
fn assert_never_ran(scene: &Scene, page: &str) {
    assert!(page.matches(COMMAND).count() == 1 && !page.contains("failed"), "{page}");
    assert!(!scene.sandbox.project().join("installed").exists());
}

#[test]
fn a_choice_and_a_refusal_in_claude_are_decisions() {
    let Some(scene) = Scene::with(&[Agent::Claude]) else { return };
    let options = ["Make", "Ninja"].map(|label| json!({"label": label, "description": "A build tool"}));
    let question = json!({"question": "Which tool?", "header": "Tool", "multiSelect": false, "options": options});
    let asking = Reply::call("AskUserQuestion", json!({"questions": [question]}));
    scene.on(TASK, [asking, Reply::run(COMMAND), Reply::say("Understood.")]);
    let pane = scene.open(&format!("claude --permission-mode manual -- '{TASK}'"));
    pane.shows("Which tool?").press_until("2", |screen| !screen.contains("A build tool"));
    pane.shows("Do you want to proceed?").press_until("Up", |screen| !screen.contains("❯ 1. Yes"));
    pane.press("Tab").shows("No, and tell").press("only inside a venv").shows("No, only inside a venv");
    pane.press_until("Enter", |screen| !screen.contains("Do you want to proceed?")).settles_on("Understood.");

    let page = page_with(
        &scene,
        &format!("The user declined `{COMMAND}`, so it did not run. Their reason: only inside a venv"),
    );
    assert!(page.contains("Asked “Which tool?”, the user chose: Ninja"), "{page}");
    assert_never_ran(&scene, &page);
}

#[test]
fn a_refusal_in_codex_is_a_decision() {
    let Some(scene) = Scene::with(&[Agent::Codex]) else { return };
    let call = json!({"cmd": COMMAND, "sandbox_permissions": "require_escalated", "justification": "To install"});
    scene.on(TASK, [Reply::call("exec_command", call)]);
    let pane = start(&scene, Agent::Codex, TASK);
    pane.shows("Press enter to confirm").press_until("Escape", |screen| !screen.contains("Press enter to confirm"));
    pane.settles_on("interrupted");
    assert_never_ran(&scene, &page_with(&scene, &format!("The user declined `{COMMAND}`")));
}

#[test]
fn a_request_brings_the_output_of_the_line_that_the_user_ran() {
    for agent in [Agent::Claude, Agent::Codex] {
        let Some(scene) = Scene::with(&[agent]) else { return };
        scene.sandbox.write("project/lint.log", "list.py:7: unused name total\n");
        scene.on(TASK, [Reply::say("It is set up.")]);
        scene.on("fix those please", [Reply::say("Looking.")]);
        let pane = start(&scene, agent, TASK);
        pane.settles_on("It is set up.").press("!").submit("cat lint.log").settles_on("unused name total");
        pane.submit("fix those please");
        let page = page_with(&scene, "## Task\n\nfix those please");
        let (_, quote) =
            page.split_once("their latest request: the output of `cat lint.log`").unwrap_or_else(|| panic!("{page}"));
        assert!(quote.contains("list.py:7: unused name total"), "{page}");
    }
}
