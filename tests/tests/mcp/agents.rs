//! Real Claude Code and Codex as clients, with what `install --mcp` registers and nothing more.

use handover_display_agent_rig::{
    Agent, Model, Reply, Slot, Trust, press_until, slot, stop_agents, wait_until_claude_saved,
};
use handover_display_tests::holds_within;
use handover_display_tests::{PATIENCE, Sandbox, World, world};
use serde_json::{Value, json};

const PROMPT: &str = "Go";
const FINISHED: &str = "All calls are made";

struct Scene {
    world: World,
    model: Model,
    pane: String,
    _slot: Slot,
}

impl Scene {
    /// The model will make `calls` in order. `shell` is a command for the agent's own shell tool.
    fn new(agent: Agent, calls: Vec<(&'static str, Value)>) -> Option<Self> {
        let _slot = slot();
        // Codex's sandbox lets commands write anywhere in /tmp, which would make the home writable.
        let mut world = world!(Sandbox::under("/var/tmp"));
        let home = world.path("home");
        let model = Model::start(move |request| {
            if agent == Agent::Claude {
                wait_until_claude_saved(&home, PROMPT);
            }
            let made = request.calls().iter().filter(|(command, _)| *command != "sleep 1").count();
            match calls.get(made) {
                Some(("shell", command)) => Reply::run(command.as_str().unwrap()),
                // An agent may ask the model before its servers have started.
                Some((tool, _)) if request.mcp_tool(tool).is_none() => Reply::run("sleep 1"),
                Some((tool, arguments)) => Reply::call_mcp(*tool, arguments.clone()),
                None => Reply::say(FINISHED),
            }
        });
        world.init_repository();
        agent.set_up(&mut world, &model, Trust::Given)?;
        world.cli(&["install", agent.name(), "--mcp"]).ok();
        world.write("home/.tmux.conf", "set -g default-size 120x40");
        Some(Self { world, model, pane: String::new(), _slot })
    }

    fn start(&mut self, words: &[&str]) {
        self.world.tmux(&["new-session", "-d", "cat"]);
        self.pane =
            self.world.tmux(&[&["new-window", "-d", "-P", "-F", "#{pane_id}"], words, &["--", PROMPT]].concat());
    }

    fn screen(&self) -> String {
        self.world.try_tmux(&["capture-pane", "-p", "-t", &self.pane]).unwrap_or_default()
    }

    #[track_caller]
    fn wait_until(&self, what: &str, condition: impl Fn() -> bool) {
        assert!(holds_within(2 * PATIENCE, condition), "no {what}:\n{}\n{:#?}", self.screen(), self.outputs());
    }

    #[track_caller]
    fn wait_for_text(&self, text: &str) {
        self.wait_until(text, || self.screen().contains(text));
    }

    /// What the calls so far have returned to the model.
    fn outputs(&self) -> Vec<String> {
        let requests = self.model.requests();
        let calls = requests.last().map(|request| request.calls()).unwrap_or_default();
        calls.into_iter().filter(|(command, _)| *command != "sleep 1").map(|(_, output)| output.to_owned()).collect()
    }

    /// The source is gone, and the server has outlived its client for long enough to say so.
    #[track_caller]
    fn assert_source_closed(&self) {
        let report = || self.world.runs().first().map(|run| self.world.read(run.join("report.json")));
        let is_closed = |text: String| serde_json::from_str::<Value>(&text).is_ok_and(|it| it["source_closed"] == true);
        self.wait_until("report of a closed source", || report().is_some_and(is_closed));
        assert!(!self.world.panes().contains(&self.pane));
    }

    /// The notes and the ledger know which agent called, and which session.
    #[track_caller]
    fn assert_caller_known(&self, name: &str, resume: &str) {
        assert_eq!(self.world.cli(&["ledger", "list", "--json"]).ok().json()["handoffs"][0]["from"], name);
        let output = &self.outputs()[1];
        let saved: Value = serde_json::from_str(&output[output.find('{').unwrap()..]).unwrap();
        let note = self.world.read(saved["path"].as_str().unwrap());
        assert!(note.contains(resume) && note.contains(".jsonl"), "{note}");
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        stop_agents(&self.world);
    }
}

fn notes() -> Vec<(&'static str, Value)> {
    vec![
        ("ledger_send", json!({"to": "reviewer", "text": "Check the importer"})),
        ("save_note", json!({"task": "Fix the importer", "remaining": ["Add a test"], "session": true})),
    ]
}

fn handover() -> (&'static str, Value) {
    ("start_handover", json!({"task": "Fix the importer", "targets": ["demo"], "close_current": true}))
}

#[test]
fn claude_hands_over_and_its_tab_closes() {
    let Some(mut scene) = Scene::new(Agent::Claude, [notes(), vec![handover()]].concat()) else { return };
    // Otherwise the model has to search for each tool before it is offered.
    scene.world.set("ENABLE_TOOL_SEARCH", "false");
    scene.start(&["claude", "--allowedTools=mcp__handover-display,Bash(sleep *)"]);
    scene.assert_source_closed();
    scene.assert_caller_known("claude-code", "claude --resume ");
}

#[test]
fn sandboxed_codex_hands_over_with_one_approval_and_no_rule() {
    let in_sandbox = ("shell", json!("tmux list-panes"));
    let Some(mut scene) = Scene::new(Agent::Codex, [notes(), vec![in_sandbox, handover()]].concat()) else { return };
    scene.start(&["codex", "--no-daemon"]);
    let question = "run tool \"start_handover\"";
    scene.wait_for_text(question);
    assert!(scene.outputs()[2].contains("Operation not permitted"), "{:#?}", scene.outputs());
    assert!(scene.world.runs().is_empty() && !scene.world.path("home/.codex/rules").exists());
    press_until(&scene.world, &scene.pane, "Enter", |screen| !screen.contains(question));
    scene.assert_source_closed();
    scene.assert_caller_known("codex", "codex resume ");
}

#[test]
fn under_codexs_daemon_the_handover_completes_and_the_source_stays() {
    let Some(mut scene) = Scene::new(Agent::Codex, vec![handover()]) else { return };
    let (file, table) = ("home/.codex/config.toml", "[mcp_servers.handover-display]\n");
    let approved = format!("{table}default_tools_approval_mode = \"approve\"\n");
    scene.world.write(file, scene.world.read(file).replace(table, &approved));
    scene.start(&["codex"]);
    scene.wait_for_text(FINISHED);
    let output = &scene.outputs()[0];
    assert!(output.contains("source_left_open") && output.contains("--no-daemon"), "{output}");
}
