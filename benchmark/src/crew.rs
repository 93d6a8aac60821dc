//! Real agents on a stage, with a scripted model that notes when it first hears each message.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, SystemTime};

use handover_display_agent_rig::{Agent, Model, Reply, Trust, Turn, stop_agents};
use handover_display_testkit::{PATIENCE, Sandbox, eventually};
use serde_json::{Value, json};

use crate::stage::{Stage, job, peer};

/// Begins a word by which the model knows a message.
pub(crate) const MARK: &str = "mark-";
/// A prompt that the model never answers.
pub(crate) const ENDLESS: &str = "Think for ever";

/// Begins a prompt that meets a usage limit, which ends in an hour.
pub(crate) const SPENT: &str = "Run out of quota";

type Heard = (Mutex<HashMap<String, SystemTime>>, Condvar);

pub(crate) struct Crew {
    stage: Stage,
    heard: Arc<Heard>,
    _model: Model,
}

impl Crew {
    pub(crate) fn new() -> Self {
        let heard = Arc::<Heard>::default();
        let noted = heard.clone();
        let model = Model::start(move |request| {
            let now = SystemTime::now();
            while request.prompt_with(ENDLESS).is_some() {
                std::thread::park();
            }
            for turn in &request.turns {
                let (Turn::User(text) | Turn::Tool { output: text, .. }) = turn else { continue };
                for word in text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|it| it.starts_with(MARK)) {
                    noted.0.lock().unwrap().entry(word.to_owned()).or_insert(now);
                }
            }
            noted.1.notify_all();
            if request.prompt_with(SPENT).is_some() { usage_limit(now) } else { Reply::say("Noted") }
        });
        let mut sandbox = Sandbox::new();
        for agent in [Agent::Claude, Agent::Codex] {
            agent.set_up(&mut sandbox, &model, Trust::Given).expect("`scripts/bench` installs the agents");
        }
        sandbox.link("hcom", peer("hcom"));
        Self { stage: Stage::in_sandbox(sandbox), heard, _model: model }
    }

    /// Starts an agent in a new window, and returns it once it is in `state`.
    pub(crate) fn start(&self, words: &[&str], state: &str) -> Value {
        let earlier: Vec<_> = self.agents().into_iter().map(|mut agent| agent["pid"].take()).collect();
        self.tmux(&[&["new-window", "-d", "-c", self.project().to_str().unwrap(), "env"], words].concat());
        let is_it = |it: &Value| !earlier.contains(&it["pid"]) && it["state"] == state && it["session_id"].is_string();
        eventually(&format!("{words:?} to be {state}"), || self.agents().into_iter().find(is_it))
    }

    /// Has hcom start an agent, as it sees no other. Returns our name for it, and hcom's.
    pub(crate) fn start_with_hcom(&self, words: &[&str]) -> (String, String) {
        let earlier = self.listening();
        let ours = self.start(&[&["hcom"], words].concat(), "idle")["name"].as_str().unwrap().to_owned();
        (ours, eventually("hcom to list it", || self.listening().into_iter().find(|name| !earlier.contains(name))))
    }

    pub(crate) fn agents(&self) -> Vec<Value> {
        let listed: Value = serde_json::from_str(&self.cli(&["agents", "--json"]).stdout).unwrap();
        listed["agents"].as_array().unwrap().clone()
    }

    /// hcom's names for the agents that it takes to be idle.
    pub(crate) fn listening(&self) -> Vec<String> {
        let listed: Vec<Value> = serde_json::from_str(&self.run_job(&job("hcom", &["list", "--json"])).stdout).unwrap();
        let idle = listed.iter().filter(|agent| agent["status"] == "listening");
        idle.map(|agent| agent["name"].as_str().unwrap().to_owned()).collect()
    }

    /// How long after `since` the model first heard `mark`.
    pub(crate) fn heard_after(&self, mark: &str, since: SystemTime) -> Duration {
        let (heard, changed) = &*self.heard;
        let heard = changed.wait_timeout_while(heard.lock().unwrap(), PATIENCE, |it| !it.contains_key(mark)).unwrap().0;
        heard.get(mark).unwrap_or_else(|| panic!("the model never heard {mark}")).duration_since(since).unwrap()
    }
}

/// The refusal, as both agents' servers word it.
fn usage_limit(now: SystemTime) -> Reply {
    let reset = now.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() + 3600;
    Reply::fail(429, json!({"type": "error", "error": {"type": "usage_limit_reached", "message": "Spent"}}))
        .header("anthropic-ratelimit-unified-status", "rejected")
        .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
        .header("anthropic-ratelimit-unified-reset", reset)
        .header("x-codex-primary-used-percent", 100)
        .header("x-codex-primary-window-minutes", 300)
        .header("x-codex-primary-reset-at", reset)
}

impl Deref for Crew {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        stop_agents(&self.stage);
    }
}
