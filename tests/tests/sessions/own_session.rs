//! Which session `last` is inside the real agents, one within another, and in a shell that has their variables.

use handover_agents::running::session_of_process;
use handover_display_agent_rig::{Agent, Reply};
use handover_display_testkit::eventually;
use handover_sys::process::Process;
use serde_json::{Value, json};

use crate::in_agents::{CLAUDE, ours, start};
use crate::scene::Scene;
use crate::{helper, json_of};

const SAVE: &str = "note save --from-session last";

/// The line under the note's goal.
fn goal(scene: &Scene) -> String {
    let note = scene.sandbox.read("project/HANDOFF.md");
    let outputs = || format!("{:#?}", scene.model.requests().last().map(|request| request.calls()));
    let (_, rest) = note.split_once("## Goal").unwrap_or_else(|| panic!("{}", outputs()));
    rest.trim().lines().next().unwrap().to_owned()
}

fn takes_its_own_though_another_spoke_last(agent: Agent) {
    let Some(scene) = Scene::with(&[agent]) else { return };
    let after_the_other =
        format!("touch waiting; until [ -e go ]; do sleep 0.1; done; {} {SAVE}; touch saved", helper().display());
    scene.on("Paint the shed", [Reply::run(after_the_other), Reply::say("Painted.")]);
    scene.on("Mow the lawn", [Reply::say("Mown.")]);
    scene.on("Mow it again", [Reply::say("Mown twice.")]);
    let other = start(&scene, agent, "Mow the lawn");
    other.settles_on("Mown.");
    let own = start(&scene, agent, "Paint the shed");
    let appears = |name: &str| eventually(name, || scene.sandbox.project().join(name).exists().then_some(()));
    appears("waiting");
    other.submit("Mow it again").settles_on("Mown twice.");
    scene.sandbox.write("project/go", "");
    appears("saved");
    assert_eq!(goal(&scene), "Paint the shed");

    for (pane, task) in [(own, "Paint the shed"), (other, "Mow it again")] {
        // tmux has a shell run the line, which may stay.
        let holders =
            || Process::all().unwrap().into_iter().filter(|one| [one.pid(), one.parent].contains(&pane.pid()));
        let held = |process: Process| session_of_process(&process, &scene.sandbox.vars());
        let id = eventually("the tab's session", || holders().find(|process| !process.is_shell()).and_then(held));
        let report = json_of(&scene.sandbox, &["checkpoint", "--session", &id]);
        assert!(scene.sandbox.read(report["path"].as_str().unwrap()).contains(&format!("## Task\n\n{task}")));
    }
}

#[test]
fn claude_takes_its_own_session_though_another_spoke_last() {
    takes_its_own_though_another_spoke_last(Agent::Claude);
}

#[test]
fn codex_takes_its_own_session_though_another_spoke_last() {
    takes_its_own_though_another_spoke_last(Agent::Codex);
}

#[test]
fn an_agent_that_another_started_takes_its_own_session() {
    let claude = format!("{CLAUDE} -p");
    let inner =
        [(Agent::Codex, "codex exec -s workspace-write"), (Agent::Opencode, "opencode run"), (Agent::Omp, "omp -p")];
    let within_claude = inner.map(|(agent, line)| (agent, claude.as_str(), line));
    for (agent, outer, inner) in
        within_claude.into_iter().chain([(Agent::Codex, "codex exec -s danger-full-access", claude.as_str())])
    {
        let Some(scene) = Scene::with(&[Agent::Claude, agent]) else { return };
        // A login shell has a `PATH` of its own.
        let line = format!("PATH='{}' {inner} 'Paint the shed' </dev/null", scene.sandbox.path("bin").display());
        scene.on("Delegate", [Reply::run(line), Reply::say("Delegated.")]);
        scene.on("Paint the shed", [ours(SAVE), Reply::say("Painted.")]);
        scene.headless(&outer.split(' ').chain(["Delegate"]).collect::<Vec<_>>());
        assert!(goal(&scene).contains("Paint the shed"), "{inner}: {}", goal(&scene));
    }
}

#[test]
fn a_shell_that_inherited_an_agents_variables_is_still_a_shell() {
    let claude = format!("{CLAUDE} -p");
    for (agent, headless) in [(Agent::Claude, claude.as_str()), (Agent::Codex, "codex exec -s workspace-write")] {
        let Some(scene) = Scene::with(&[agent]) else { return };
        scene.on("Paint the shed", [Reply::run("sh -c 'export -p' >variables"), Reply::say("Painted.")]);
        scene.on("Mow the lawn", [Reply::say("Mown.")]);
        for prompt in ["Paint the shed", "Mow the lawn"] {
            scene.headless(&headless.split(' ').chain([prompt]).collect::<Vec<_>>());
        }
        assert!(scene.sandbox.read("project/variables").contains("_SESSION_ID="));
        scene.open(&format!(". ./variables; {} {SAVE}; echo Ended", helper().display())).shows("Ended");
        assert_eq!(goal(&scene), "Mow the lawn");
    }
}

#[test]
fn nested_agents_that_cannot_be_told_apart_are_both_listed() {
    let Some(scene) = Scene::with(&[]) else { return };
    let transcript = crate::recorded_session(&scene.sandbox);
    let header = json!({"type": "session_meta", "payload": {"id": "thread"}});
    scene.sandbox.write("home/.codex/sessions/2026/01/02/rollout-x-thread.jsonl", header.to_string());
    let id = transcript.file_stem().unwrap().to_str().unwrap();
    let line =
        format!("CLAUDE_CODE_SESSION_ID={id} CODEX_THREAD_ID=thread {} checkpoint; sleep 600", helper().display());
    scene.open(&line).shows("cannot tell which session").shows(id).shows("Codex session thread");
}

#[test]
fn claudes_mcp_server_takes_the_session_that_follows_a_clear() {
    let Some(mut scene) = Scene::with(&[Agent::Claude]) else { return };
    scene.sandbox.set("ENABLE_TOOL_SEARCH", "false");
    json_of(&scene.sandbox, &["install", "claude", "--mcp"]);
    scene.answer("Mow the lawn", |request, _| {
        Some(if request.mcp_tool("save_note").is_some() { Reply::say("Mown.") } else { Reply::run("sleep 1") })
    });
    scene.on("Paint the shed", [Reply::call_mcp("save_note", json!({"from_session": "last"})), Reply::say("Painted.")]);
    let pane = scene.open(&format!("{CLAUDE},mcp__handover-display -- 'Mow the lawn'"));
    pane.settles_on("Mown.").submit("/clear").wait_until("an empty screen", |screen| !screen.contains("Mown."));
    pane.submit("Paint the shed").settles_on("Painted.");
    assert_eq!(goal(&scene), "Paint the shed");
}

#[test]
fn a_terminal_that_codex_opens_in_its_sandbox_is_not_taken_for_a_shell() {
    let Some(scene) = Scene::with(&[Agent::Codex]) else { return };
    let line = format!("tty >terminal; {} checkpoint --json >report", helper().display());
    scene
        .on("Paint the shed", [Reply::call("exec_command", json!({"cmd": line, "tty": true})), Reply::say("Painted.")]);
    start(&scene, Agent::Codex, "Paint the shed").settles_on("Painted.");
    let report = eventually("the report", || serde_json::from_str::<Value>(&scene.sandbox.read("project/report")).ok());
    assert_eq!(report["took_newest"], false);
    assert!(scene.sandbox.read("project/terminal").starts_with("/dev/"));
}

#[test]
fn omxs_process_holds_the_session_of_its_codex() {
    let Some(scene) = Scene::with(&[Agent::Omx]) else { return };
    scene.on("Paint the shed", [Reply::say("Painted.")]);
    let pane = scene.open("exec omx --direct -- 'Paint the shed'");
    let omx = Process::of(pane.settles_on("Painted.").pid()).unwrap();
    let id = eventually("omx's session", || session_of_process(&omx, &scene.sandbox.vars()));
    assert_eq!(json_of(&scene.sandbox, &["checkpoint"])["session_id"], id);
}
