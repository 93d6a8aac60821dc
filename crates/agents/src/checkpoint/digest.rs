//! What is remembered of a stream of events, in memory that does not grow with it.

use std::path::PathBuf;

use handover_brief::handed::NamedRun;

use super::actions::Actions;
use super::ceremony::{makes_a_brief, takes_over};
use super::keep::{Kept, LINE, MESSAGE, REQUEST, Sieve};
use super::requests::Requests;
use crate::limit::is_notice;
use crate::transcript::{Ending, Event, Step, TYPED};

/// In bytes.
const SUMMARY: usize = 32_000;
/// In items.
const STEPS: usize = 200;

/// A part of the verbatim tail.
pub(super) struct Passage {
    pub(super) label: &'static str,
    pub(super) text: String,
}

/// A plan in prose.
#[derive(Default)]
pub(super) struct Proposal {
    id: String,
    pub(super) text: String,
    pub(super) is_declined: bool,
}

#[derive(smart_default::SmartDefault)]
pub(super) struct Digest {
    sieve: Sieve,
    directory: Option<PathBuf>,
    tail_bytes: usize,
    pub(super) requests: Requests,
    pub(super) actions: Actions,
    /// The run whose prompt the session was given.
    pub(super) handed: Option<NamedRun>,
    /// Such a prompt ends all but what the user said before it.
    pub(super) forgets_at_takeover: bool,
    /// Since that prompt, the agent has done more than answer it.
    pub(super) has_worked: bool,
    /// How many edits had been made when the user last spoke.
    edits_at_prompt: usize,
    /// The agent has said and done nothing since the last prompt.
    pub(super) unanswered: bool,
    pub(super) last_reply: String,
    /// Replies that the focus names.
    #[default(Kept::new(0))]
    pub(super) remarks: Kept<String>,
    pub(super) steps: Vec<Step>,
    pub(super) proposal: Proposal,
    pub(super) summary: String,
    /// The error that ended the last turn.
    pub(super) stopped: String,
    #[default(Kept::new(0))]
    pub(super) tail: Kept<Passage>,
    pub(super) unreadable: usize,
}

impl Digest {
    pub(super) fn new(sieve: Sieve, directory: Option<PathBuf>, tail_bytes: usize) -> Self {
        let (requests, actions) = (Requests::new(sieve.clone()), Actions::new(sieve.clone(), directory.clone()));
        Self { sieve, directory, tail_bytes, requests, actions, tail: Kept::new(tail_bytes), ..Self::default() }
    }

    pub(super) fn take(&mut self, event: Event<'_>) {
        use Event::{Prompt, Reply, Stopped, Summary};
        match event {
            Prompt(text) | Reply(text) | Event::Proposal { text, .. } | Summary(text) | Stopped(text)
                if text.trim().is_empty() => {}
            Prompt(text) if is_notice(text) => {}
            Prompt(text) => self.prompt(text.trim()),
            Reply(text) => {
                self.agent_acted("Agent", text);
                self.last_reply = self.sieve.clip(text.trim(), MESSAGE);
                self.requests.shown.reply = Some(self.last_reply.clone());
                self.remarks.push(self.last_reply.clone(), 1, self.sieve.score(&self.last_reply));
            }
            Event::Command { id, line } => self.command(id, line),
            Event::Call { id, tool, input, files } => {
                let call = format!("{tool} {}", input.as_str().map_or_else(|| input.to_string(), str::to_owned));
                if files.is_empty() && self.take_as_ceremony(id, tool, &call) {
                    return;
                }
                self.agent_worked("Tool call", &call);
                self.actions.start_call(id, tool, &files);
            }
            Event::Outcome { id, output, ending } => self.end(id, output, ending),
            Event::Asked { key, question } => self.requests.asked(key, question),
            Event::Chosen { question, answer } => self.requests.chose(question, answer),
            Event::Changed(path) => self.actions.changed(path),
            Event::OfSubagent(event) => self.actions.take_subagents(event),
            Event::Plan(steps) => {
                self.steps.clear();
                steps.into_iter().for_each(|step| self.step(step));
            }
            Event::Step(step) => self.step(step),
            Event::Proposal { id, text } => {
                self.proposal = Proposal { id: id.into(), text: self.sieve.clip(text, REQUEST), is_declined: false };
            }
            Summary(text) => self.summary = self.sieve.clip(text, SUMMARY),
            Stopped(text) => {
                self.remember("Error", text);
                self.stopped = self.sieve.clip(text, LINE);
            }
            Event::Cleared => *self = self.emptied(),
            Event::Unreadable => self.unreadable += 1,
        }
    }

    fn emptied(&self) -> Self {
        let empty = Self::new(self.sieve.clone(), self.directory.clone(), self.tail_bytes);
        Self { forgets_at_takeover: self.forgets_at_takeover, ..empty }
    }

    fn prompt(&mut self, text: &str) {
        match NamedRun::in_prompt(text) {
            // It was sent again.
            Some(run) if self.handed.as_ref() == Some(&run) => {}
            Some(run) => {
                if self.forgets_at_takeover {
                    *self = Self { requests: std::mem::take(&mut self.requests), ..self.emptied() };
                }
                self.requests.handed();
                self.steps.clear();
                (self.handed, self.has_worked, self.unanswered) = (Some(run), false, false);
            }
            None => {
                self.remember("User", text);
                self.requests.said(text, self.unanswered);
                (self.unanswered, self.edits_at_prompt) = (true, self.actions.edits);
            }
        }
    }

    fn command(&mut self, id: &str, line: &str) {
        // Codex reports some commands twice.
        if id != TYPED && self.actions.is_running(id) || self.take_as_ceremony(id, line, line) {
            return;
        }
        if id == TYPED {
            self.remember("Command that the user typed", line);
        } else {
            self.agent_worked("Command", line);
        }
        self.actions.start_command(id, line);
    }

    /// Takes a command or a call that is only about handing over, which leaves it out with its output, and says whether
    /// it did. `head` is its line or its tool, and `whole` has its input too.
    fn take_as_ceremony(&mut self, id: &str, head: &str, whole: &str) -> bool {
        if !makes_a_brief(head) {
            return self.handed.as_ref().is_some_and(|run| takes_over(whole, &run.dir));
        }
        if id != TYPED {
            self.unanswered = false;
            if self.edits_at_prompt == self.actions.edits {
                self.requests.handing_over();
            }
        }
        true
    }

    fn agent_worked(&mut self, label: &'static str, text: &str) {
        self.agent_acted(label, text);
        self.has_worked = true;
        self.requests.agent_worked();
    }

    fn agent_acted(&mut self, label: &'static str, text: &str) {
        self.remember(label, text);
        self.unanswered = false;
        self.stopped.clear();
    }

    /// No passage may push everything else out of the tail.
    fn remember(&mut self, label: &'static str, text: &str) {
        let text = self.sieve.clip(text, self.tail_bytes / 2);
        let cost = text.len() + label.len() + 24;
        self.tail.push(Passage { label, text }, cost, 0);
    }

    fn end(&mut self, id: &str, output: &str, ending: Ending<'_>) {
        let Some(ended) = self.actions.end(id, output, ending) else { return };
        let label = if ending == Ending::Failed { "Output of a failure (quoted data)" } else { "Output (quoted data)" };
        self.remember(label, output);
        match ending {
            Ending::Declined { reason } => {
                self.proposal.is_declined |= self.proposal.id == id;
                self.requests.declined(ended.what, reason);
            }
            Ending::Succeeded | Ending::Failed if ended.is_command && !output.trim().is_empty() => {
                self.requests.shown.add_output(ended.what, output, id == TYPED);
            }
            _ => {}
        }
    }

    fn step(&mut self, mut step: Step) {
        step.text = self.sieve.clip(&step.text, MESSAGE);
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
