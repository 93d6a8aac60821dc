//! What a checkpoint says ran, failed and changed.

use handover_brief::Brief;
use handover_display_testkit::Sandbox;
use serde_json::{Value, json};

use crate::claude::{call, command, edit, prompt};
use crate::{append, brief_of, brief_of_case, checkpoint};

const DECLINED: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

fn brief_after(work: &[[Value; 2]]) -> Brief {
    brief_of(&[vec![prompt("Set up the build")], work.concat()].concat())
}

#[test]
fn a_declined_command_did_not_run_and_did_not_fail() {
    let brief = brief_of_case("declined-with-reason.jsonl");
    let declined = "The user declined `pip install .`, so it did not run";
    assert_eq!(brief.decisions, [format!("{declined}. Their reason: only inside a venv")]);
    assert_eq!((&*brief.task, brief.current_state, brief.risks), ("Set up the build", vec![], vec![]));

    let brief = brief_after(&[command("pip install .", &format!("{DECLINED} STOP what you are doing."), true)]);
    assert_eq!((brief.decisions, brief.current_state, brief.risks), (vec![declined.to_owned()], vec![], vec![]));
}

#[test]
fn a_declined_edit_changed_nothing_and_a_declined_plan_says_so() {
    let plan = call("ExitPlanMode", json!({"plan": "Drop the table"}), DECLINED, true);
    let brief = brief_after(&[call("Write", json!({"file_path": "a.py"}), DECLINED, true), plan]);
    assert_eq!((brief.artifacts, brief.risks), (vec![], vec![]));
    assert_eq!(brief.other_sections[0].heading, "Latest plan, which the user declined");
}

#[test]
fn a_command_that_a_rule_forbade_or_that_was_stopped_neither_fails_nor_clears_a_failure() {
    let stopped = format!("{DECLINED} Correction to the text above: this call was stopped while running.");
    let brief = brief_after(&[
        command("make", "broken", true),
        command("make", &stopped, true),
        command("rm -r build", "Permission to use Bash has been denied.", true),
    ]);
    let state = ["Was interrupted at `make`, which may not have run", "Was not permitted to run `rm -r build`"];
    assert_eq!(brief.current_state, state);
    assert_eq!((brief.risks, brief.decisions), (vec!["`make` failed when it was last tried".to_owned()], vec![]));
}

#[test]
fn tests_that_failed_behind_a_pipe_are_a_risk_until_they_pass() {
    let failing = command("cargo test 2>&1 | tail -3", "test result: FAILED. 1 passed; 2 failed", false);
    let brief = brief_after(std::slice::from_ref(&failing));
    let risk = "`cargo test 2>&1 | tail -3` failed when it was last tried, by its output; its exit status hid that";
    assert_eq!((&*brief.risks[0], &*brief.quotes[0].text), (risk, "test result: FAILED. 1 passed; 2 failed"));
    assert_eq!(brief_after(&[failing, command("cargo test", "test result: ok", false)]).risks, [""; 0]);
}

#[test]
fn a_failure_without_output_points_at_none() {
    let page = brief_after(&[command("false", "", true)]).to_markdown();
    assert!(page.contains("`false` failed") && !page.to_lowercase().contains("quoted"), "{page}");
}

#[test]
fn a_subagents_edits_are_changed_files_and_its_words_are_nobodys() {
    let brief = brief_of_case("subagent-edits.jsonl");
    assert_eq!((&*brief.task, brief.artifacts), ("Build a timer page", vec!["Changed `timer.html`".to_owned()]));

    let sandbox = Sandbox::new();
    append(&sandbox.path("s1.jsonl"), &[prompt("Build a timer page")]);
    for (file, session) in [("s1/subagents/agent-a", "s1"), ("agent-b", "s1"), ("agent-c", "s2")] {
        let refused = call("Edit", json!({"file_path": "refused"}), "no match", true);
        let mut records = [&[prompt("Write the page")][..], &edit(file), &refused, &command("x", "", true)].concat();
        for record in &mut records {
            (record["isSidechain"], record["sessionId"]) = (json!(true), json!(session));
        }
        append(&sandbox.write(format!("{file}.jsonl"), ""), &records);
    }
    let brief = checkpoint(&sandbox, &sandbox.path("s1.jsonl")).brief;
    assert_eq!(brief.artifacts, ["Changed `agent-b`", "Changed `s1/subagents/agent-a`"]);
    assert_eq!((&*brief.task, brief.risks), ("Build a timer page", vec![]));
}
