//! `--on-limit` on `demo` receivers whose status files are made to show a limit, and the hook of a source.
//! `agents/limits` has real limits and the handovers.

use handover_agents::limit::{Hold, moved_notice};
use handover_display_testkit::wait_for_screen;
use serde_json::{Value, json};

use crate::scene::Scene;
use crate::watching::Lines;

const CONTINUATION: &str = "Your claude.ai usage limit has reset. Continue the task you were working on when the limit \
    was reached; do not repeat work that is already complete.";

fn show_limit(scene: &Scene, agent: &Value) {
    let records = scene.records_of(agent);
    let status = json!({"session": agent["session_id"], "state": "limited"}).to_string();
    std::fs::rename(scene.write(records.join("next"), status), records.join("status.json")).unwrap();
}

fn next_deed(watcher: &mut Lines) -> Value {
    std::iter::repeat_with(|| watcher.next()).find(|line| line["on_limit"].is_string()).unwrap()
}

#[test]
fn bad_targets_are_refused_at_once() {
    let Some(scene) = Scene::new() else { return };
    for (targets, words) in [
        ("demo,codx", "no agent called `codx`"),
        ("gemini", "is not on PATH"),
        ("demo,", "cannot name a target"),
        ("", "cannot name a target"),
        ("../demo", "cannot name a target"),
        ("wait,demo,WAIT", "named twice"),
    ] {
        let refused = scene.cli(&["agents", "--watch", "--on-limit", targets]);
        assert!(refused.code != 0 && refused.stderr.contains(words), "{targets}: {refused:#?}");
    }
    assert!(scene.cli(&["agents", "--on-limit", "demo"]).exits(2).stderr.contains("--watch"));
}

#[test]
fn the_table_has_the_warnings_and_the_deeds_below_it_and_leaves_them_behind() {
    let Some(mut scene) = Scene::new() else { return };
    scene.receiver("bold", "answer");
    scene.write("home/.config/handover-display/config.toml", "[profiles.other]\ncommand = ['receiver-bold', '--yolo']");
    let agent = scene.demo("spent", &[]);
    let (project, line) = (scene.project(), "handover-display agents --watch --on-limit other; echo ended; cat");
    let pane =
        scene.tmux(&["new-window", "-P", "-F", "#{pane_id}", "-c", project.to_str().unwrap(), "bash", "-c", line]);
    let screen = || scene.tmux(&["capture-pane", "-pJ", "-t", &pane]);
    wait_for_screen("the warning", screen, |screen| screen.contains("\n\nwarning: other bypasses approvals"));

    show_limit(&scene, &agent);
    let said = ["spent keeps its work: other did not take it: its transcript", "and no target is free"];
    let has_deeds = |screen: &str| said.iter().all(|words| screen.contains(words));
    wait_for_screen("the deeds", screen, |screen| screen.starts_with("NAME") && has_deeds(screen));
    scene.tmux(&["send-keys", "-t", &pane, "C-c"]);
    wait_for_screen("them alone", screen, |screen| screen.contains("ended") && has_deeds(screen));
}

#[test]
fn reviewers_and_members_of_a_review_are_left_as_they_are() {
    let Some(mut scene) = Scene::new() else { return };
    scene.receiver("free", "answer; exec cat");
    // Its reviewer is never launched, so the review stays open.
    let roles = ["--assign", "member=executor", "--assign", "absent=reviewer", "--rounds", "1"];
    let start = ["start", "--json", "--task", "Fix", "--backend", "artifact", "--target", "member=demo,absent=demo"];
    let run_dir = scene.cli(&[&start[..], &roles].concat()).json()["run_dir"].take();
    scene.cli(&["launch", "--backend", "tmux", "--target", "member", "--run-dir", run_dir.as_str().unwrap()]).exits(1);
    let (member, critic) = (scene.until("member", "idle"), scene.demo("critic", &["--assign", "critic=reviewer"]));

    let mut watcher = Lines::of(scene.spawn(&["agents", "--watch", "--json", "--on-limit", "free"]));
    for (agent, words) in [(member, "coordinator of its review"), (critic, "its role")] {
        show_limit(&scene, &agent);
        let deed = next_deed(&mut watcher);
        assert_eq!(json!([deed["on_limit"], deed["name"]]), json!(["left", agent["name"]]), "{deed}");
        assert!(deed["detail"].as_str().unwrap().contains(words), "{deed}");
    }
}

#[test]
fn prune_clears_a_limit_once_it_is_over_and_its_agent_has_ended() {
    let Some(scene) = Scene::new() else { return };
    let agent = scene.demo("spent", &[]);
    show_limit(&scene, &agent);
    let deed = next_deed(&mut Lines::of(scene.spawn(&["agents", "--watch", "--json", "--on-limit", "demo,wait"])));
    assert_eq!(deed["on_limit"], "no_target");

    let folder = handover_agents::limit::folder_of(agent["session_id"].as_str().unwrap(), &scene.vars()).unwrap();
    let mut case = scene.json_file(folder.join("case.json"));
    case["limit"]["met_at"]["secs_since_epoch"] = json!(1);
    scene.write(folder.join("case.json"), case.to_string());
    let is_kept = || {
        scene.cli(&["prune", "--older-than", "0"]).ok();
        folder.exists()
    };
    assert!(is_kept());
    scene.cli(&["abort", "--force", "--run-dir", agent["run_dir"].as_str().unwrap()]).ok();
    handover_display_testkit::wait_until("its record to go", || !is_kept());
}

#[test]
fn the_hook_blocks_only_the_continuation_of_the_work_that_has_moved() {
    let Some(scene) = Scene::new() else { return };
    let answer = |session: &str, prompt: &str| {
        scene.write("project/event", json!({"session_id": session, "prompt": prompt}).to_string());
        serde_json::from_str(&scene.sh("handover-display hook --agent=claude <event").ok().stdout)
            .unwrap_or(Value::Null)
    };
    let quoted = format!("What does this mean? {CONTINUATION}");
    for request in ["continue", "You are taking over work from another agent", &quoted] {
        Hold::place("source", "It went to codex.", &scene.vars()).unwrap();
        assert_eq!(answer("another", CONTINUATION), Value::Null);
        assert_eq!(answer("source", &moved_notice("It went to codex.")), Value::Null);
        assert_eq!(answer("source", "<task-notification>done</task-notification>"), Value::Null);
        let blocked = answer("source", CONTINUATION);
        assert!(blocked["decision"] == "block" && blocked["reason"].to_string().contains("to codex"), "{blocked}");

        let taken = answer("source", request);
        assert!(taken["decision"].is_null() && taken.to_string().contains("It went to codex."), "{taken}");
        assert_eq!(answer("source", CONTINUATION), Value::Null, "it now continues {request:?}");
    }
}
