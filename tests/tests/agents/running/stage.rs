//! A scene whose model acts on cues in a prompt, and the commands that follow its agents.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use handover_display_agent_rig::{Agent, Reply, Request, Trust, Turn, press_until};
use handover_display_tests::{PATIENCE, Ran, within};
use serde_json::Value;

use crate::model::{TAKING_OVER, obey};
use crate::scene::Scene;

/// How soon a change must show.
const PROMPTLY: Duration = Duration::from_secs(2);

/// A prompt's cue is `[[VERB ARGUMENT]]`, anywhere in it:
/// - `[[say X]]` is answered with `heard X`.
/// - `[[hold X]]` is too, once the test has called [`Stage::release`] with X.
/// - `[[run COMMAND]]` runs it with the agent's shell tool, and is then answered with `ran it`.
/// - Any other goes to the test's own function, with the outputs of the tool calls since the prompt.
pub(super) struct Stage {
    scene: Scene,
    released: Arc<(Mutex<BTreeSet<String>>, Condvar)>,
}

impl Deref for Stage {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }
}

impl Stage {
    /// `None` means that the test was skipped.
    pub(super) fn new(
        agents: &[Agent],
        other: impl Fn(&str, &str, &[&str]) -> Reply + Send + Sync + 'static,
    ) -> Option<Self> {
        let released = Arc::new((Mutex::new(BTreeSet::<String>::new()), Condvar::new()));
        let gate = released.clone();
        let decide = move |request: &Request| match last_cue(request) {
            None => obey(request),
            Some((("say", word), _)) => Reply::say(format!("heard {word}")),
            Some((("hold", word), _)) => {
                drop(gate.1.wait_timeout_while(gate.0.lock().unwrap(), 2 * PATIENCE, |open| !open.contains(word)));
                Reply::say(format!("heard {word}"))
            }
            Some((("run", command), outputs)) if outputs.is_empty() => Reply::run(command),
            Some((("run", _), _)) => Reply::say("ran it"),
            Some(((verb, argument), outputs)) => other(verb, argument, &outputs),
        };
        Some(Self { scene: Scene::with(agents, Trust::Given, decide)?, released })
    }

    pub(super) fn release(&self, word: &str) {
        self.released.0.lock().unwrap().insert(word.to_owned());
        self.released.1.notify_all();
    }

    /// Pastes a prompt and presses Enter, as a person does.
    pub(super) fn prompt(&self, pane: &str, text: &str) {
        self.world.tmux(&["set-buffer", "--", text]);
        self.world.tmux(&["paste-buffer", "-dp", "-t", pane, ";", "send-keys", "-t", pane, "Enter"]);
    }

    /// Waits until the model has been sent a prompt that holds `text`.
    #[track_caller]
    pub(super) fn wait_for_model(&self, text: &str) {
        self.wait_until(text, || self.model.look_at(|all| all.iter().rev().any(|it| it.prompt_with(text).is_some())));
    }

    /// How often the longest conversation that has `text` in a prompt has it there.
    pub(super) fn times_heard(&self, text: &str) -> usize {
        let count = |turn: &Turn| if let Turn::User(prompt) = turn { prompt.matches(text).count() } else { 0 };
        self.model.look_at(|all| all.iter().map(|request| request.turns.iter().map(count).sum()).max()).unwrap_or(0)
    }

    /// What `agents` lists.
    pub(super) fn agents(&self) -> Vec<Value> {
        self.report(0, &["agents", "--json"])["agents"].as_array().unwrap().clone()
    }

    /// The handle of a pane, which also names its agent.
    pub(super) fn surface(&self, pane: &str) -> String {
        self.call(&["resolve", "--backend", "tmux", pane]).ok().text().to_owned()
    }

    /// Asserts that the agent in `pane` is listed in `state` within 2 s, and returns it. Call it once the screen or the
    /// model shows the change.
    #[track_caller]
    pub(super) fn shows(&self, pane: &str, state: &str) -> Value {
        let (surface, started) = (self.surface(pane), Instant::now());
        let look = || {
            // A look that began in time counts, however long a loaded machine takes over it.
            let (is_late, listed) = (started.elapsed() > PROMPTLY, self.agents());
            let found = listed.iter().find(|agent| agent["surface"] == surface && agent["state"] == state).cloned();
            assert!(found.is_some() || !is_late, "{pane} is not {state}: {listed:#?}");
            found.ok_or(())
        };
        within(PATIENCE, look).unwrap()
    }

    /// Leaves a dialog with this key.
    #[track_caller]
    pub(super) fn answer(&self, pane: &str, key: &str, dialog: &str) {
        press_until(&self.world, pane, key, |screen| !screen.contains(dialog));
    }

    pub(super) fn signal(&self, agent: &Value, name: &str) {
        self.world.run("sh", ["-c", &format!("kill -{name} {}", agent["pid"])]);
    }

    /// What `tell --wait` reports, which must end with `code`.
    #[track_caller]
    pub(super) fn outcome(&self, pane: &str, id: &str, text: &str, code: i32) -> Value {
        self.tell(pane, &["--wait", "--timeout", "60", "--id", id], text).exits(code).json()
    }

    /// Runs `tell --json` for the agent in `pane`.
    pub(super) fn tell(&self, pane: &str, flags: &[&str], text: &str) -> Ran {
        self.call(&[&["tell", "--json", &self.surface(pane)], flags, &["--", text]].concat())
    }
}

/// The last prompt's last cue, and the outputs since. A handover's prompt ends the search.
fn last_cue(request: &Request) -> Option<((&str, &str), Vec<&str>)> {
    let mut outputs = Vec::new();
    for turn in request.turns.iter().rev() {
        match turn {
            Turn::Tool { output, .. } => outputs.insert(0, output.as_str()),
            Turn::User(text) if text.contains(TAKING_OVER) => return None,
            Turn::User(text) => {
                if let Some((cue, _)) = text.rsplit_once("[[").and_then(|(_, rest)| rest.split_once("]]")) {
                    return Some((cue.split_once(' ').unwrap_or((cue, "")), outputs));
                }
            }
            Turn::Assistant(_) => {}
        }
    }
    None
}
