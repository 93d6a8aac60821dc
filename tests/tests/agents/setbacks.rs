//! A handover goes by the agent's own records, and a later prompt goes through its channel.

use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use handover_display_agent_rig::Agent::{self, Claude, Codex};
use handover_display_agent_rig::{Reply, Request, Trust, Turn, press_until};
use handover_display_tests::Ran;
use serde_json::{Value, json};

use crate::model::{FINISHED, TAKING_OVER, obey};
use crate::scene::{FIRST_STEP, Scene, cases};

const DRAFT: &str = "half a thought";
/// The start of 2100.
const RESET: u64 = 4_102_444_800;

/// How the model answers.
#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Limited,
    Overloaded,
    /// With a command that needs an approval.
    Bold,
    /// Not until the mood changes.
    Slow,
    Obedient,
}

struct Walk {
    scene: Scene,
    agent: Agent,
    mood: Arc<(Mutex<Mood>, Condvar)>,
}

fn reply(agent: Agent, mood: Mood, request: &Request) -> Reply {
    let error = |status, kind| Reply::fail(status, json!({"type": "error", "error": {"type": kind, "message": kind}}));
    match (mood, agent) {
        (Mood::Limited, Claude) => error(429, "rate_limit_error")
            .header("anthropic-ratelimit-unified-status", "rejected")
            .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
            .header("anthropic-ratelimit-unified-reset", RESET),
        (Mood::Limited, _) => error(429, "usage_limit_reached"),
        (Mood::Overloaded, Claude) => error(529, "overloaded_error"),
        (Mood::Overloaded, _) => {
            Reply::fail(503, json!({"error": {"code": "server_is_overloaded", "message": "Busy"}}))
        }
        (Mood::Bold, Claude) => Reply::run("mkdir bold"),
        (Mood::Bold, _) => Reply::call(
            "exec_command",
            json!({"cmd": "mkdir bold", "sandbox_permissions": "require_escalated", "justification": "Needed"}),
        ),
        _ => obey(request),
    }
}

impl Walk {
    fn new(agent: Agent, first: Mood) -> Option<Self> {
        let mood = Arc::new((Mutex::new(first), Condvar::new()));
        let shared = mood.clone();
        let mut scene = Scene::with(&[agent], Trust::Given, move |request| {
            let now = *shared.1.wait_while(shared.0.lock().unwrap(), |mood| *mood == Mood::Slow).unwrap();
            reply(agent, now, request)
        })?;
        // Only a subscriber has a usage limit.
        scene.world.unset("ANTHROPIC_API_KEY");
        scene.world.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token-for-the-loopback-model");
        scene.world.set("CLAUDE_CODE_MAX_RETRIES", "0");
        // The model answers a request for a title in any mood, which could lift the limit before its menu opens.
        scene.world.set("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1");
        scene.world.set("HANDOVER_CLAUDE_ARGS", "--permission-mode default");
        let allowed = ["Bash(touch *)".to_owned(), format!("Bash({} *)", scene.command_line(&["ready"]))];
        let settings = json!({"permissions": {"allow": allowed}, "skipDangerousModePermissionPrompt": true});
        scene.world.write("home/.claude/settings.json", settings.to_string());
        Some(Self { scene, agent, mood })
    }

    fn turn(&self, mood: Mood) {
        *self.mood.0.lock().unwrap() = mood;
        self.mood.1.notify_all();
    }

    fn on_run(&self, verb: &str, report: &Value, more: &[&str]) -> Ran {
        self.scene.call(&[&[verb, "--json", "--run-dir", report["run_dir"].as_str().unwrap()], more].concat())
    }

    #[track_caller]
    fn assert_target(&self, report: &Value, states: [&str; 2], reason: &str) {
        let target = report["targets"].as_object().unwrap().values().next().unwrap();
        assert_eq!([&target["state"], &target["activity"]], states, "{report:#}");
        assert!(target["reason"].as_str().unwrap_or_default().contains(reason), "{report:#}");
    }

    /// How many of this run's prompts the model was last sent, and how many of them were pasted.
    fn prompts(&self, report: &Value) -> (usize, usize) {
        let run_dir = report["run_dir"].as_str().unwrap();
        let count = |turn: &Turn| match turn {
            Turn::User(text) if text.contains(run_dir) => text.matches(TAKING_OVER).count(),
            _ => 0,
        };
        let sent = self.scene.model.requests().last().unwrap().turns.iter().map(count).sum();
        (sent, self.scene.world.read(format!("{run_dir}/state.jsonl")).matches("prompt_pasted").count())
    }

    fn draft(&self, pane: &str) {
        self.scene.keys(pane, &["-l", DRAFT]);
        self.scene.wait_for_text(pane, DRAFT);
    }

    fn a_limit_blocks_at_once(&self) -> Value {
        let args = Scene::start_args("touch first", &["--backend", "tmux", "--blocked-timeout", "600"]);
        let start = self.scene.world.spawn(&[args, vec![format!("--target={}", self.agent.name())]].concat());
        self.scene.wait_until("the first call", || !self.scene.model.requests().is_empty());
        let met = Instant::now();
        let report = Ran::from(start.wait_with_output().unwrap()).exits(5).json();
        assert!(met.elapsed() < Duration::from_secs(15), "{:?}", met.elapsed());
        self.assert_target(&report, ["blocked", "limited"], "usage limit");
        self.assert_target(&self.on_run("status", &report, &[]).ok().json(), ["blocked", "limited"], "usage limit");
        assert!(self.on_run("wait", &report, &[]).exits(5).stderr.contains("usage limit"));
        report
    }

    /// Claude Code follows a distant reset with a menu, behind which a message waits.
    fn an_overload_is_no_limit(&self, run: &Value, pane: &str) {
        const MENU: &str = "What do you want to do?";
        let resend = || self.scene.launch(5, run, &["--resend", self.agent.name(), "--blocked-timeout", "2"]);
        self.turn(Mood::Overloaded);
        if self.agent == Claude {
            self.scene.wait_for_text(pane, MENU);
            self.assert_target(&resend(), ["blocked", "limited"], "dialog");
            press_until(&self.scene.world, pane, "Escape", |screen| !screen.contains(MENU));
            self.scene.call(&["wait", "--agent", "claude", "--until", "failed"]).ok();
        }
        self.draft(pane);
        let report =
            if self.agent == Claude { self.scene.launch(5, run, &["--blocked-timeout", "1"]) } else { resend() };
        self.assert_target(&report, ["blocked", "failed"], "ended in an error");
        assert_eq!(self.prompts(run), (2, 0));
    }

    fn a_dialog_shows_at_once_and_gets_no_key(&self, run: &Value, pane: &str) {
        let dialog = if self.agent == Claude { "Do you want to proceed?" } else { "Would you like to run" };
        self.turn(Mood::Bold);
        self.scene.launch(0, run, &["--resend", self.agent.name(), "--no-wait", "--blocked-timeout", "600"]);
        self.scene.wait_for_text(pane, dialog);
        let shown = Instant::now();
        self.scene.wait_until("the dialog in the report", || {
            let (is_late, report) = (shown.elapsed().as_secs() >= 2, self.on_run("status", run, &[]).ok().json());
            let is_seen = report["targets"][self.agent.name()]["activity"] == "waiting";
            assert!(is_seen || !is_late, "{report:#}");
            is_seen
        });
        let report = self.scene.launch(5, run, &["--resend", self.agent.name(), "--blocked-timeout", "1.5"]);
        self.assert_target(&report, ["blocked", "waiting"], "mkdir bold");
        press_until(&self.scene.world, pane, "Escape", |screen| !screen.contains(dialog));
        assert!(!self.scene.world.project().join("bold").exists());
    }

    /// Codex parks its queue after a refusal. That takes a person, or else a paste.
    fn a_resend_follows_a_refusal(&self, run: &Value, pane: &str) {
        self.turn(Mood::Obedient);
        self.scene.wait_for_text(pane, DRAFT);
        let resend = ["--resend", self.agent.name(), "--blocked-timeout", "3"];
        if self.agent == Codex {
            self.assert_target(&self.scene.launch(5, run, &resend), ["blocked", "idle"], "parked");
            self.scene.keys(pane, &["C-u"]);
        }
        self.scene.launch(0, run, &resend[..2]);
        self.scene.wait_for_text(pane, FINISHED);
        assert_eq!(self.prompts(run), (4, usize::from(self.agent == Codex)));
    }

    fn a_working_agent_takes_over_after_its_turn(&self, pane: &str) {
        self.scene.keys(pane, &["C-u"]);
        self.scene.wait_for_idle(pane, self.agent.name());
        self.turn(Mood::Slow);
        self.scene.ask(pane, &["touch earlier"]);
        self.scene.call(&["wait", "--agent", self.agent.name(), "--until", "working"]).ok();
        self.draft(pane);
        let queued = self.scene.start(0, &["--into", &format!("next={}", self.agent.name()), "--no-wait"]);
        self.assert_target(&queued, ["running", "working"], "");
        self.turn(Mood::Obedient);
        self.scene.launch(0, &queued, &[]);
        let done = |file| self.scene.world.project().join(file).exists();
        self.scene.wait_until("both tasks", || done("earlier") && done(FIRST_STEP));
        self.scene.call(&["wait", "--agent", "next"]).ok();
        assert_eq!(self.prompts(&queued), (1, 0));
        assert!(self.scene.screen(pane).contains(DRAFT));
    }
}

impl Drop for Walk {
    fn drop(&mut self) {
        self.turn(Mood::Obedient);
    }
}

cases!(each_is_seen_and_got_over: claude(Claude), codex(Codex));

fn each_is_seen_and_got_over(agent: Agent) {
    let Some(walk) = Walk::new(agent, Mood::Limited) else { return };
    let run = walk.a_limit_blocks_at_once();
    let pane = walk.scene.pane_of(agent.name());
    if agent == Codex {
        // It looks at its queue every 10 s.
        walk.scene.give_way();
    }
    walk.an_overload_is_no_limit(&run, &pane);
    walk.a_dialog_shows_at_once_and_gets_no_key(&run, &pane);
    walk.a_resend_follows_a_refusal(&run, &pane);
    walk.a_working_agent_takes_over_after_its_turn(&pane);
    assert!(walk.scene.model.requests().iter().all(|request| !request.body.to_string().contains(DRAFT)));
}

#[test]
fn a_claude_in_bypass_mode_gets_a_paste_and_one_that_is_set_to_hold_blocks() {
    let Some(walk) = Walk::new(Claude, Mood::Obedient) else { return };
    let scene = &walk.scene;
    // As root it allows this mode only in a container, which is where tests run as root.
    scene.world.tmux(&["set-environment", "-g", "IS_SANDBOX", "1"]);
    let by_setting = scene.world.write("bypass.json", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#);
    for words in [["--permission-mode", "bypassPermissions"], ["--settings", by_setting.to_str().unwrap()]] {
        let pane = scene.open_agent(&[&["claude"], &words[..]].concat());
        let report = scene.start(0, &["--into", &format!("claude={pane}")]);
        scene.wait_for_text(&pane, FINISHED);
        assert_eq!(walk.prompts(&report), (1, 1));
        scene.world.tmux(&["kill-pane", "-t", &pane]);
    }

    let pane =
        scene.open_agent(&["claude", "--permission-mode=default", r#"--settings={"crossSessionInbound":"hold"}"#]);
    let report = scene.start(5, &["--into", &format!("claude={pane}"), "--no-wait", "--blocked-timeout", "2"]);
    walk.assert_target(&report, ["blocked", "idle"], "crossSessionInbound");
    assert_eq!(walk.prompts(&report), (0, 0));
    assert!(walk.on_run("abort", &report, &[]).ok().stderr.contains("cannot be withdrawn"));
}
