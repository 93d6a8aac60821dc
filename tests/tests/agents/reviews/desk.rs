//! A scene whose reviewers can be slow, forgetful or out of quota, and what its agents have heard.

use std::ops::Deref;
use std::sync::{Arc, Condvar, Mutex};

use handover_display_agent_rig::{Agent, Reply, Request, Trust, Turn, Wire};
use handover_display_tests::PATIENCE;
use serde_json::{Value, json};

use super::model::{self, REQUEST};
use crate::scene::Scene;

/// How the model answers a conversation that has been asked for a verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mood {
    #[default]
    Diligent,
    /// It answers once the mood has changed.
    Slow,
    /// It is out of quota until then, in seconds since 1970, and forgetful afterwards.
    LimitedUntil(i64),
}

pub(super) struct Desk {
    pub(super) scene: Scene,
    mood: Arc<(Mutex<Mood>, Condvar)>,
}

impl Deref for Desk {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl Desk {
    /// `None` means that the test was skipped.
    pub(super) fn new(agents: &[Agent]) -> Option<Self> {
        let mood = Arc::new((Mutex::new(Mood::default()), Condvar::new()));
        let shared = mood.clone();
        let decide = move |request: &Request| {
            if request.prompt_with(REQUEST).is_none() {
                return model::decide(request);
            }
            let waited = shared.1.wait_timeout_while(shared.0.lock().unwrap(), 2 * PATIENCE, |it| *it == Mood::Slow);
            match *waited.unwrap().0 {
                Mood::LimitedUntil(reset) if now() < reset => usage_limit(request.wire, reset),
                Mood::LimitedUntil(_) => Reply::say("It looks fine to me"),
                Mood::Diligent | Mood::Slow => model::decide(request),
            }
        };
        Some(Self { scene: Scene::with(agents, Trust::Given, decide)?, mood })
    }

    pub(super) fn set_mood(&self, mood: Mood) {
        *self.mood.0.lock().unwrap() = mood;
        self.mood.1.notify_all();
    }

    /// For our commands, and for new tabs.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.scene.world.set(name, value);
        self.world.tmux(&["set-environment", "-g", name, value]);
    }

    /// Pastes a prompt and presses Enter, as a person does.
    pub(super) fn prompt(&self, pane: &str, text: &str) {
        self.world.tmux(&["set-buffer", "--", text]);
        self.world.tmux(&["paste-buffer", "-dp", "-t", pane, ";", "send-keys", "-t", pane, "Enter"]);
    }

    /// The prompts that hold `words`, in the conversation of this kind of agent that has the most of them.
    pub(super) fn heard(&self, agent: Agent, words: &str) -> Vec<String> {
        let prompts = |request: &Request| -> Vec<String> {
            let prompts =
                request.turns.iter().filter_map(|it| if let Turn::User(text) = it { Some(text) } else { None });
            prompts.flat_map(|text| text.matches(words).map(move |_| text.clone())).collect()
        };
        let longest = |all: &[Request]| all.iter().filter(|it| is_from(agent, it)).map(prompts).max_by_key(Vec::len);
        self.model.look_at(longest).unwrap_or_default()
    }

    /// The outputs of `command` in the latest conversation of this kind of agent.
    pub(super) fn outputs_of(&self, agent: Agent, command: &str) -> Vec<String> {
        self.model.look_at(|all| {
            let calls = all.iter().rfind(|it| is_from(agent, it)).map(Request::calls).unwrap_or_default();
            calls.into_iter().filter(|(ran, _)| *ran == command).map(|(_, output)| output.to_owned()).collect()
        })
    }

    /// The report on the project's only run.
    #[track_caller]
    pub(super) fn status(&self) -> Value {
        assert_eq!(self.world.runs().len(), 1);
        self.call(&["status", "--json", "--run-dir", &self.world.run_dir()]).json()
    }
}

pub(super) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn is_from(agent: Agent, request: &Request) -> bool {
    (request.wire == Wire::Responses) == (agent == Agent::Codex)
}

fn usage_limit(wire: Wire, reset: i64) -> Reply {
    match wire {
        Wire::Messages => {
            Reply::fail(429, json!({"type": "error", "error": {"type": "rate_limit_error", "message": "Limit"}}))
                .header("anthropic-ratelimit-unified-status", "rejected")
                .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
                .header("anthropic-ratelimit-unified-reset", reset)
        }
        Wire::Responses => Reply::fail(429, json!({"error": {"type": "usage_limit_reached", "resets_at": reset}}))
            .header("x-codex-primary-used-percent", 100)
            .header("x-codex-primary-window-minutes", 300)
            .header("x-codex-primary-reset-at", reset),
    }
}
