//! What is remembered of a stream of events, in memory that does not grow with it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use handover_sys::Redactor;

use super::keep::{Focus, Kept};
use crate::clip::clip_unredacted;
use crate::transcript::{Event, Step};

/// Limits in bytes.
const GOAL: usize = 12_000;
const MESSAGE: usize = 3_000;
const ALL_MESSAGES: usize = 24_000;
const LINE: usize = 400;
const OUTPUT: usize = 2_000;
const SUMMARY: usize = 32_000;
/// Limits in items.
const COMMANDS: usize = 10;
const FAILURES: usize = 5;
const FILES: usize = 100;
const STEPS: usize = 200;
const RUNNING: usize = 64;

/// A command that was run, or a tool call that failed.
#[derive(Clone)]
pub(super) struct Action {
    pub(super) what: String,
    pub(super) failed: bool,
    pub(super) output: String,
}

/// A command or a call that has not ended.
pub(super) struct Running {
    id: String,
    pub(super) what: String,
    pub(super) is_command: bool,
    files: Vec<String>,
}

/// A part of the verbatim tail.
pub(super) struct Passage {
    pub(super) label: &'static str,
    pub(super) text: String,
}

#[derive(smart_default::SmartDefault)]
pub(super) struct Digest {
    focus: Focus,
    redactor: Redactor,
    /// Where the session ran; files below it are named from there.
    directory: Option<PathBuf>,
    tail_bytes: usize,
    pub(super) goal: String,
    #[default(Kept::new(ALL_MESSAGES))]
    pub(super) later_prompts: Kept<String>,
    /// The agent has said and done nothing since the last prompt.
    pub(super) unanswered: bool,
    pub(super) last_reply: String,
    /// Replies that the focus names.
    #[default(Kept::new(0))]
    pub(super) remarks: Kept<String>,
    pub(super) steps: Vec<Step>,
    pub(super) proposal: String,
    pub(super) summary: String,
    /// The error that ended the last turn.
    pub(super) stopped: String,
    pub(super) running: VecDeque<Running>,
    #[default(Kept::new(COMMANDS))]
    pub(super) commands: Kept<Action>,
    /// Failures that no later run of the same command has cleared.
    #[default(Kept::new(FAILURES))]
    pub(super) failures: Kept<Action>,
    #[default(Kept::new(FILES))]
    pub(super) files: Kept<String>,
    #[default(Kept::new(0))]
    pub(super) tail: Kept<Passage>,
    pub(super) unreadable: usize,
}

impl Digest {
    pub(super) fn new(focus: Focus, redactor: Redactor, directory: Option<PathBuf>, tail_bytes: usize) -> Self {
        Self { focus, redactor, directory, tail_bytes, tail: Kept::new(tail_bytes), ..Self::default() }
    }

    pub(super) fn take(&mut self, event: Event<'_>) {
        use Event::{Changed, Prompt, Proposal, Reply, Stopped, Summary};
        match event {
            Prompt(text) | Reply(text) | Proposal(text) | Summary(text) | Stopped(text) | Changed(text)
                if text.trim().is_empty() => {}
            Prompt(text) => self.prompt(text.trim()),
            Reply(text) => {
                self.agent_acted("Agent", text);
                self.last_reply = self.clip(text.trim(), MESSAGE);
                self.remarks.push(self.last_reply.clone(), 1, self.focus.score(&self.last_reply));
            }
            // Codex reports some commands twice.
            Event::Command { id, .. } if self.running.iter().any(|running| running.id == id) => {}
            Event::Command { id, line } => {
                self.agent_acted("Command", line);
                self.start(id, line, true, &[]);
            }
            Event::Call { id, tool, input, files } => {
                let input = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
                self.agent_acted("Tool call", &format!("{tool} {input}"));
                self.start(id, format!("{tool} {}", files.join(" ")).trim_end(), false, &files);
            }
            Event::Outcome { id, output, failed } => self.end(id, output, failed),
            Changed(path) => self.changed(path),
            Event::Plan(steps) => {
                self.steps.clear();
                steps.into_iter().for_each(|step| self.step(step));
            }
            Event::Step(step) => self.step(step),
            Proposal(text) => self.proposal = self.clip(text, GOAL),
            Summary(text) => self.summary = self.clip(text, SUMMARY),
            Stopped(text) => {
                self.remember("Error", text);
                self.stopped = self.clip(text, LINE);
            }
            Event::Cleared => {
                let old = std::mem::take(self);
                *self = Self::new(old.focus, old.redactor, old.directory, old.tail_bytes);
            }
            Event::Unreadable => self.unreadable += 1,
        }
    }

    fn clip(&self, text: &str, limit: usize) -> String {
        clip_unredacted(text, limit, &self.redactor)
    }

    fn prompt(&mut self, text: &str) {
        self.remember("User", text);
        self.unanswered = true;
        if self.goal.is_empty() {
            self.goal = self.clip(text, GOAL);
            return;
        }
        let text = self.clip(text, MESSAGE);
        self.later_prompts.remove(|earlier| *earlier == text);
        // The constant stands for the item's own line, and bounds the number of very short ones.
        let (cost, score) = (text.len() + 100, self.focus.score(&text));
        self.later_prompts.push(text, cost, score);
    }

    fn agent_acted(&mut self, label: &'static str, text: &str) {
        self.remember(label, text);
        self.unanswered = false;
        self.stopped.clear();
    }

    /// No passage may push everything else out of the tail.
    fn remember(&mut self, label: &'static str, text: &str) {
        let text = self.clip(text, self.tail_bytes / 2);
        let cost = text.len() + label.len() + 24;
        self.tail.push(Passage { label, text }, cost, 0);
    }

    fn start(&mut self, id: &str, what: &str, is_command: bool, files: &[&str]) {
        if self.running.len() == RUNNING {
            self.running.pop_front();
        }
        let files = files.iter().map(|&path| path.to_owned()).collect();
        self.running.push_back(Running { id: id.into(), what: self.clip(what, LINE), is_command, files });
    }

    fn end(&mut self, id: &str, output: &str, failed: bool) {
        let index = self.running.iter().position(|running| running.id == id);
        let Some(Running { what, is_command, files, .. }) = index.and_then(|index| self.running.remove(index)) else {
            return;
        };
        self.remember(if failed { "Output of a failure (quoted data)" } else { "Output (quoted data)" }, output);
        let action = Action { what, failed, output: if failed { self.clip(output, OUTPUT) } else { String::new() } };
        let score = self.focus.score(&action.what) + self.focus.score(&action.output);
        self.failures.remove(|earlier| earlier.what == action.what);
        if failed {
            self.failures.push(action.clone(), 1, score);
        } else {
            files.iter().for_each(|path| self.changed(path));
        }
        if is_command {
            self.commands.remove(|earlier| earlier.what == action.what);
            self.commands.push(action, 1, score);
        }
    }

    fn changed(&mut self, path: &str) {
        let inside = self.directory.as_ref().and_then(|directory| Path::new(path).strip_prefix(directory).ok());
        let path = self.clip(inside.and_then(Path::to_str).unwrap_or(path).trim_start_matches("./"), 1024);
        self.files.remove(|earlier| *earlier == path);
        let score = self.focus.score(&path);
        self.files.push(path, 1, score);
    }

    fn step(&mut self, mut step: Step) {
        step.text = self.clip(&step.text, MESSAGE);
        match self.steps.iter_mut().find(|known| !step.id.is_empty() && known.id == step.id) {
            Some(known) => {
                for (field, value) in [(&mut known.text, step.text), (&mut known.status, step.status)] {
                    if !value.is_empty() {
                        *field = value;
                    }
                }
            }
            None if step.text.is_empty() => {}
            None => self.steps.push(step),
        }
        if self.steps.len() > STEPS {
            let finished = self.steps.iter().position(|step| step.status == "completed");
            self.steps.remove(finished.unwrap_or(STEPS));
        }
    }
}
