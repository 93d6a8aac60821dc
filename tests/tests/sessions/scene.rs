//! Real agents in one sandbox, with a model that answers each prompt from a script.

use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::sync::{Arc, Mutex};

use handover_display_agent_rig::{
    Agent, Model, Reply, Request, Slot, Trust, Turn, Wire, press_until, slot, stop_agents, wait_until_claude_saved,
};
use handover_display_testkit::{PATIENCE, Sandbox, eventually};
use handover_display_tests::{holds_within, wait_for_screen};
use serde_json::Value;

/// What the model says to whatever it has no script for, such as a request for a summary.
pub(crate) const SUMMARY: &str = "## Goal\nThe gist of the importer work.\n\n## Next Steps\n1. Carry on.";

/// Is given the request and the number of the model's answers since the prompt.
type Answer = Box<dyn Fn(&Request, usize) -> Option<Reply> + Send>;

pub(crate) struct Scene {
    pub(crate) sandbox: Sandbox,
    pub(crate) model: Model,
    script: Arc<Mutex<Vec<(String, Answer)>>>,
    _slot: Slot,
}

impl Scene {
    /// `None` means that the test was skipped.
    pub(crate) fn with(agents: &[Agent]) -> Option<Self> {
        let _slot = slot();
        let mut sandbox = Sandbox::new();
        let home = sandbox.path("home");
        let script: Arc<Mutex<Vec<(String, Answer)>>> = Arc::default();
        let shared = Arc::clone(&script);
        let model = Model::start(move |request| {
            let script = shared.lock().unwrap();
            let mut answers = 0;
            let reply = request.turns.iter().rev().find_map(|turn| {
                let Turn::User(text) = turn else {
                    answers += 1;
                    return None;
                };
                // omp puts a reminder before a prompt, and `opencode run` puts quotes around it.
                let text = text.rsplit("</system-reminder>").next()?.trim().trim_matches('"');
                let (prompt, answer) = script.iter().find(|(prompt, _)| text.starts_with(prompt))?;
                // opencode and omp speak the same protocol, and spell the tool in small letters.
                if request.wire == Wire::Messages && request.tools().contains(&"Bash") {
                    wait_until_claude_saved(&home, prompt);
                }
                Some(answer(request, answers))
            });
            reply.flatten().unwrap_or_else(|| Reply::say(SUMMARY))
        });
        sandbox.init_repository();
        sandbox.write("home/.tmux.conf", "set -g remain-on-exit on");
        agents.iter().try_for_each(|agent| agent.set_up(&mut sandbox, &model, Trust::Given))?;
        Some(Self { sandbox, model, script, _slot })
    }

    /// The model gives these replies in turn to a prompt that starts with `prompt`.
    pub(crate) fn on(&self, prompt: &str, replies: impl Into<Vec<Reply>>) {
        let replies = replies.into();
        self.answer(prompt, move |_, answers| replies.get(answers).cloned());
    }

    pub(crate) fn answer(&self, prompt: &str, answer: impl Fn(&Request, usize) -> Option<Reply> + Send + 'static) {
        self.script.lock().unwrap().push((prompt.to_owned(), Box::new(answer)));
    }

    /// The first request that held `prompt`, once there is one.
    #[track_caller]
    pub(crate) fn request_with(&self, prompt: &str) -> Request {
        eventually(prompt, || self.model.requests().into_iter().find(|request| request.prompt_with(prompt).is_some()))
    }

    /// Sets a key in one of the agents' JSON settings.
    pub(crate) fn configure(&self, file: &str, keys: &[&str], value: Value) {
        let mut settings: Value = serde_json::from_str(&self.sandbox.read(file)).unwrap();
        *keys.iter().fold(&mut settings, |settings, key| &mut settings[key]) = value;
        self.sandbox.write(file, settings.to_string());
    }

    /// Runs an agent without a terminal, to its end.
    #[track_caller]
    pub(crate) fn headless(&self, words: &[&str]) -> Output {
        let log = |name| std::fs::File::create(self.sandbox.path(name)).unwrap();
        let mut command = self.sandbox.command(words[0]);
        command.args(&words[1..]).stdin(Stdio::null()).stdout(log("stdout")).stderr(log("stderr"));
        let mut child = command.spawn().unwrap();
        if !holds_within(2 * PATIENCE, || child.try_wait().unwrap().is_some()) {
            child.kill().unwrap();
            panic!("{words:?} did not end: {}", self.sandbox.read("stderr"));
        }
        let (stdout, stderr) = (self.sandbox.read("stdout").into(), self.sandbox.read("stderr").into());
        Output { status: child.wait().unwrap(), stdout, stderr }
    }

    /// Runs a shell line in a new tab of the sandbox's tmux.
    pub(crate) fn open(&self, line: &str) -> Pane<'_> {
        let id = self.sandbox.tmux(&["new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "100", "-y", "60", line]);
        Pane { sandbox: &self.sandbox, id }
    }

    /// The transcripts below a folder of the sandbox, in the order of their names.
    pub(crate) fn transcripts(&self, folder: &str) -> Vec<PathBuf> {
        let found = self.sandbox.run("find", [self.sandbox.path(folder).to_str().unwrap(), "-name", "*.jsonl"]);
        let mut paths: Vec<_> = found.lines().map(PathBuf::from).collect();
        paths.sort();
        paths
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        stop_agents(&self.sandbox);
    }
}

/// An agent's screen, used as a person would use it.
pub(crate) struct Pane<'a> {
    sandbox: &'a Sandbox,
    id: String,
}

impl Pane<'_> {
    #[track_caller]
    pub(crate) fn wait_until(&self, what: &str, condition: impl Fn(&str) -> bool) -> &Self {
        wait_for_screen(what, || self.sandbox.tmux(&["capture-pane", "-p", "-t", &self.id]), condition);
        self
    }

    #[track_caller]
    pub(crate) fn shows(&self, text: &str) -> &Self {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Waits for `text`, and for the turn to be over.
    #[track_caller]
    pub(crate) fn settles_on(&self, text: &str) -> &Self {
        self.wait_until(text, |screen| screen.contains(text) && !screen.contains("esc to interrupt"))
    }

    /// The id of the tab's first process.
    pub(crate) fn pid(&self) -> u32 {
        self.sandbox.tmux(&["display", "-p", "-t", &self.id, "#{pane_pid}"]).parse().unwrap()
    }

    pub(crate) fn press(&self, key: &str) -> &Self {
        self.sandbox.tmux(&["send-keys", "-t", &self.id, key]);
        self
    }

    /// For the first key in a dialog, which the agent may drop.
    #[track_caller]
    pub(crate) fn press_until(&self, key: &str, has_reacted: impl Fn(&str) -> bool) -> &Self {
        press_until(self.sandbox, &self.id, key, has_reacted);
        self
    }

    #[track_caller]
    pub(crate) fn submit(&self, text: &str) -> &Self {
        self.sandbox.tmux(&["set-buffer", "--", text, ";", "paste-buffer", "-p", "-t", &self.id]);
        self.shows(text).press("Enter")
    }

    /// Ends the agent, and waits until it has written its last record.
    pub(crate) fn quit(&self) {
        self.submit("/exit");
        self.wait_until("the end", |_| self.sandbox.tmux(&["display", "-p", "-t", &self.id, "#{pane_dead}"]) == "1");
    }
}
