//! Work goes to and fro between Claude Code and Codex, into the session that it came from: open or closed.

use handover_display_agent_rig::Agent::{Claude, Codex, Omx};
use handover_display_agent_rig::{Agent, OTHER_MODEL, Request, Turn};
use serde_json::{Value, json};

use crate::model::{FINISHED, STEP, TAKING_OVER};
use crate::scene::Scene;

const TASK: &str = "Make the importer accept quoted commas";
const ASKED: &str = "Take it from here";
/// What only the session that it was said in knows.
const HISTORY: &str = "echo the-parser-is-hand-written";

/// The run `run_id`, whose first step makes a file of that name.
fn start(scene: &Scene, run_id: &str, more: &[&str]) -> String {
    let step = format!("{STEP}touch {run_id}.");
    let flags = ["start", "--run-id", run_id, "--remaining", &step, "--timeout", "120", "--delay", "0"];
    scene.command_line(&[&flags, more].concat())
}

/// Has the agent in `pane` hand the work back, and returns the request in which its receiver has just read the brief.
fn hand_back(scene: &Scene, pane: &str, run_id: &str, more: &[&str]) -> Request {
    scene.ask(pane, &[&start(scene, run_id, &[&["--back", "--task", ASKED], more].concat())]);
    taken_over(scene, run_id)
}

fn taken_over(scene: &Scene, run_id: &str) -> Request {
    scene.wait_until(run_id, || scene.world.project().join(run_id).exists());
    let is_brief =
        |turn: &Turn| matches!(turn, Turn::Tool { output, .. } if output.contains(&format!("# Handover {run_id}")));
    scene.model.requests().into_iter().find(|request| request.turns.iter().any(is_brief)).unwrap()
}

fn brief_in(request: &Request) -> &str {
    request.calls().last().unwrap().1
}

fn remembers(request: &Request, command: &str) -> bool {
    request.calls().iter().any(|(ran, _)| *ran == command)
}

fn prompts(request: &Request) -> usize {
    request.turns.iter().filter(|turn| matches!(turn, Turn::User(text) if text.contains(TAKING_OVER))).count()
}

/// The only running agent of this kind, once its turn is over.
fn at_rest(scene: &Scene, kind: &str) -> Value {
    scene.eventually(&format!("an idle {kind}"), || {
        let listed = scene.report(0, &["agents", "--json"]);
        let mut agents = listed["agents"].as_array()?.iter().filter(|agent| agent["agent"] == kind);
        agents.next().filter(|agent| agent["state"] == "idle" && agents.next().is_none()).cloned()
    })
}

fn closed_its_source(scene: &Scene, run_id: &str) -> Value {
    scene.eventually("the source to close", || {
        let report = scene.world.read(format!("project/.omx/artifacts/{run_id}/report.json"));
        serde_json::from_str::<Value>(&report).ok().filter(|report| report["source_closed"] == true)
    })
}

/// A scene in which both agents may run `start`, and have no other rule.
fn with_rules() -> Option<Scene> {
    let scene = Scene::new(&[Claude, Codex])?;
    let allow = [format!("Bash({} *)", scene.command_line(&["start"])), "Bash(touch *)".to_owned()];
    scene.world.write("home/.claude/settings.json", json!({"permissions": {"allow": allow}}).to_string());
    let rule = format!(r#"prefix_rule(pattern=[{}, "start"], decision="allow")"#, json!(scene.helper));
    scene.world.write("home/.codex/rules/handover.rules", rule);
    Some(scene)
}

#[test]
fn work_goes_back_and_forth_into_open_sessions_and_into_closed_ones() {
    let Some(scene) = with_rules() else { return };
    // Only this process may answer unasked. The one that resumes its session needs our rules.
    let claude = scene.open_agent(&["claude", &format!("--allowedTools=Bash({} *)", scene.command_line(&["ready"]))]);
    scene.ask(&claude, &[HISTORY, &start(&scene, "out", &["--target", "codex", "--task", TASK])]);
    taken_over(&scene, "out");
    let (first_claude, first_codex) = (at_rest(&scene, "claude-code"), at_rest(&scene, "codex"));
    let (codex, panes) = (scene.pane_of("codex"), scene.world.panes());
    scene.world.write("project/quotes.rs", "");
    scene.world.git(&["add", "quotes.rs"]);
    scene.world.git(&["commit", "-qm", "Read quoted commas"]);

    let heard = hand_back(&scene, &codex, "to-open-claude", &[]);
    assert!(remembers(&heard, HISTORY));
    for words in
        [ASKED, TASK, "What happened meanwhile", "Read quoted commas", "A quotes.rs", "Ran `touch out`", "?? out"]
    {
        assert!(brief_in(&heard).contains(words), "{words:?} in:\n{}", brief_in(&heard));
    }
    assert_eq!(
        (at_rest(&scene, "claude-code")["pid"].clone(), scene.world.panes()),
        (first_claude["pid"].clone(), panes)
    );
    at_rest(&scene, "codex");

    let heard = hand_back(&scene, &claude, "to-open-codex", &["--close-current"]);
    let brief = brief_in(&heard);
    assert!(remembers(&heard, "touch out") && brief.contains("Ran `touch to-open-claude`"), "{brief}");
    assert!(brief.contains("Commits since: 0") && !brief.contains(&format!("Ran `{HISTORY}")), "{brief}");
    closed_its_source(&scene, "to-open-codex");
    assert_eq!(at_rest(&scene, "codex")["pid"], first_codex["pid"]);

    let heard = hand_back(&scene, &codex, "to-closed-claude", &["--close-current"]);
    assert!(remembers(&heard, HISTORY) && remembers(&heard, "touch to-open-claude"));
    assert_eq!(prompts(&heard), 2);
    closed_its_source(&scene, "to-closed-claude");
    assert_eq!(at_rest(&scene, "claude-code")["session_id"], first_claude["session_id"]);

    let heard = hand_back(&scene, &scene.pane_of("claude"), "to-closed-codex", &["--close-current"]);
    assert!(remembers(&heard, "touch out") && remembers(&heard, "touch to-open-codex"));
    assert_eq!(prompts(&heard), 3);
    let brief = brief_in(&heard);
    assert!(
        brief.contains(&format!("## Task\n\n{ASKED}\n\nThe work began with this request:\n\n{TASK}\n\n##")),
        "{brief}"
    );
    assert_eq!(brief.matches("What happened meanwhile").count(), 1, "{brief}");
    let report = closed_its_source(&scene, "to-closed-codex");
    let sessions: Vec<_> = report["chain"].as_array().unwrap().iter().map(|hop| &hop["session_id"]).collect();
    let [claude, codex] = [&first_claude["session_id"], &first_codex["session_id"]];
    assert_eq!(sessions, [claude, codex, claude, codex, claude]);
    assert_eq!(&at_rest(&scene, "codex")["session_id"], codex);
    assert!(!scene.world.path("home/.codex/app-server-control/app-server-control.sock").exists());
}

/// Starts an agent by hand and gives it a history. Returns its pane and its session's id.
fn with_history(scene: &Scene, words: &[&str], kind: &str) -> (String, String) {
    let pane = scene.open_agent(words);
    scene.ask(&pane, &[HISTORY]);
    scene.wait_for_text(&pane, FINISHED);
    (pane, at_rest(scene, kind)["session_id"].as_str().unwrap().to_owned())
}

fn close(scene: &Scene, pane: &str) {
    scene.world.tmux(&["kill-pane", "-t", pane]);
    scene.wait_until("its end", || scene.report(0, &["agents", "--json"])["agents"] == json!([]));
}

fn into(scene: &Scene, run_id: &str, session: &str, more: &[&str]) -> std::process::Child {
    let step = format!("{STEP}touch {run_id}.");
    let flags = ["start", "--json", "--backend", "tmux", "--task", TASK, "--remaining", &step, "--run-id", run_id];
    scene.world.spawn(&[&flags[..], &["--timeout", "120", "--into", session], more].concat())
}

fn ended(child: std::process::Child) -> handover_display_tests::Ran {
    child.wait_with_output().unwrap().into()
}

fn a_closed_session_is_resumed_where_the_work_is(agent: Agent, words: &[&str], kind: &str) {
    let Some(scene) = Scene::new(&[agent]) else { return };
    let (pane, id) = with_history(&scene, words, kind);
    close(&scene, &pane);
    let elsewhere = scene.world.path("worktree");
    scene.world.git(&["worktree", "add", "-q", elsewhere.to_str().unwrap()]);
    let session = format!("{}={}", agent.name(), &id[..13]);
    let flags = ["--cwd", elsewhere.to_str().unwrap(), "--out-root", "../runs", "--model", OTHER_MODEL];
    let report = ended(into(&scene, "moved", &session, &flags)).ok().json();
    assert!(report["risks"].to_string().contains("began in"), "{report:#}");
    scene.wait_until("the first step", || elsewhere.join("moved").exists());
    let resumed = scene.model.requests().into_iter().find(|it| prompts(it) == 1 && remembers(it, HISTORY)).unwrap();
    assert_eq!(resumed.body["model"], OTHER_MODEL);
}

crate::scene::cases! {
    a_closed_session_is_resumed_where_the_work_is:
    claude(Claude, &["claude"], "claude-code"),
    codex(Codex, &["codex", "--no-daemon"], "codex"),
    omx(Omx, &["codex", "--no-daemon"], "codex"),
}

#[test]
fn a_thread_that_the_daemon_keeps_without_a_tab_is_not_resumed() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    let (pane, id) = with_history(&scene, &["codex"], "codex");
    let session = format!("codex={id}");
    ended(into(&scene, "shown", &session, &[])).ok();
    assert!(remembers(&taken_over(&scene, "shown"), HISTORY));
    at_rest(&scene, "codex");
    close(&scene, &pane);
    ended(into(&scene, "unseen", &session, &[])).refused("is open in its daemon");
    assert_eq!((scene.world.runs().len(), scene.world.panes().len()), (1, 1));
}

#[test]
fn a_prompt_that_a_killed_codex_left_in_its_queue_does_not_run_beside_that_of_the_resume() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    let (pane, id) = with_history(&scene, &["codex", "--no-daemon"], "codex");
    let pid = at_rest(&scene, "codex")["pid"].clone();
    scene.world.sh(&format!("kill -STOP {pid}")).ok();
    let queued = ended(into(&scene, "queued", &format!("codex={id}"), &["--no-wait"])).json();
    assert!(scene.world.read("project/.omx/artifacts/queued/state.jsonl").contains("prompt_sent"), "{queued:#}");
    scene.world.sh(&format!("kill -KILL {pid}")).ok();
    close(&scene, &pane);

    scene.launch(0, &queued, &[]);
    assert!(remembers(&taken_over(&scene, "queued"), HISTORY));
    // What was left in the queue would run after the first of these, and before the second.
    for command in ["echo one", "echo two"] {
        at_rest(&scene, "codex");
        scene.ask(&scene.pane_of("codex"), &[command]);
        scene.output_of(command);
    }
    assert_eq!(scene.model.requests().iter().map(prompts).max(), Some(1));
}

#[test]
fn a_resume_warns_where_codex_gives_the_thread_its_full_access_again() {
    let Some(scene) = Scene::new(&[Codex]) else { return };
    for (run_id, flags, is_free) in [("walled", &[][..], false), ("free", &["--yolo"], true)] {
        let (pane, id) = with_history(&scene, &[&["codex", "--no-daemon"], flags].concat(), "codex");
        close(&scene, &pane);
        let started = ended(into(&scene, run_id, &format!("codex={id}"), &[])).ok();
        at_rest(&scene, "codex");
        let (pane, escape) = (scene.pane_of("codex"), format!("touch ../home/{run_id}"));
        scene.ask(&pane, &[&escape]);
        scene.output_of(&escape);
        let has_escaped = scene.world.path("home").join(run_id).exists();
        assert_eq!((started.stderr.contains("bypasses approvals"), has_escaped), (is_free, is_free), "{started:#?}");
        close(&scene, &pane);
    }
}
