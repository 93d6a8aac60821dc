//! What `hook` and `statusline` do for Claude Code and Codex.
//!
//! The path taken on every prompt opens a few small files and at most the two ends of the
//! transcript. It compiles no pattern and starts no program.

mod cache;
pub(crate) mod continuation;
mod nudge;
mod statusline;
pub(crate) mod usage;

use std::path::{Path, PathBuf};

use handover_sys::text::{printable, printable_line};
use handover_sys::{Redactor, Sweep, Vars, files, shell};
use serde::{Deserialize, Serialize};

pub use self::continuation::offer_after_clear;
pub use self::statusline::StatusLine;
use crate::sessions::Harness;
use crate::sessions::checkpoint::keep::clip_unredacted;

/// The most of a subagent's result that is filed, in bytes.
const LONGEST_RESULT: usize = 16_000;

/// The events that the hook acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HookEvent {
    /// A session was started, resumed, cleared or compacted.
    SessionStart,
    /// A prompt is about to be sent.
    #[default]
    UserPromptSubmit,
    /// The conversation is about to be compacted.
    PreCompact,
    /// A subagent has finished.
    SubagentStop,
}

/// What an agent writes to a hook's standard input.
#[derive(Debug, Deserialize)]
struct Input {
    session_id: String,
    #[serde(default)]
    hook_event_name: HookEvent,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    source: Option<String>,
    turn_id: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    last_assistant_message: Option<String>,
}

/// One call of the hook.
#[derive(Debug)]
pub struct Hook<'a> {
    input: Input,
    harness: Harness,
    vars: &'a Vars,
    helper: fn(&Vars) -> PathBuf,
    warnings: Vec<String>,
    context: Vec<String>,
}

/// What a subagent reported, with credentials redacted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubagentResult {
    /// The kind of subagent, such as `general-purpose`.
    pub kind: String,
    /// The agent's id for it.
    pub id: String,
    /// Its last message.
    pub text: String,
}

/// Clears the hooks' old files, among them those in `beside_checkpoints`. Returns those that stay and name a checkpoint.
pub(crate) fn prune(beside_checkpoints: &[PathBuf], vars: &Vars, sweep: &mut Sweep) -> Vec<PathBuf> {
    if let Some(cache) = cache::Cache::of(vars) {
        cache.prune(sweep);
    }
    continuation::prune(beside_checkpoints, vars, sweep)
}

impl<'a> Hook<'a> {
    /// Reads a hook's standard input; `None` if it is not an event that we act on.
    ///
    /// `helper` finds the program that texts for the model name, and is called only for such a text. Without
    /// `harness`, the input says which agent sent it.
    pub fn parse(input: &[u8], harness: Option<Harness>, vars: &'a Vars, helper: fn(&Vars) -> PathBuf) -> Option<Self> {
        let input = serde_json::from_slice::<Input>(input).ok().filter(|input| cache::is_safe_id(&input.session_id))?;
        let is_rollout = input.transcript_path.as_deref().is_some_and(|path| files::name(path).starts_with("rollout-"));
        let sender = if is_rollout || input.turn_id.is_some() { Harness::Codex } else { Harness::ClaudeCode };
        let harness = harness.unwrap_or(sender);
        Some(Self { input, harness, vars, helper, warnings: Vec::new(), context: Vec::new() })
    }

    /// What happened.
    pub fn event(&self) -> HookEvent {
        self.input.hook_event_name
    }

    /// The agent that called.
    pub fn harness(&self) -> Harness {
        self.harness
    }

    /// The session's working directory.
    pub fn directory(&self) -> Option<&Path> {
        self.input.cwd.as_deref().filter(|directory| directory.is_absolute())
    }

    /// The helper as the first word of a shell line.
    pub fn helper_word(&self) -> String {
        shell::quote(&(self.helper)(self.vars).to_string_lossy())
    }

    /// Nudges, and saves or hands back a checkpoint, as the event asks. `parent` is the process that ran the hook.
    pub fn act(&mut self, parent: u32) {
        // A subagent's events carry its parent's session id.
        if self.input.agent_id.is_some() {
            return;
        }
        match (self.event(), self.input.source.as_deref()) {
            (HookEvent::UserPromptSubmit, _) => {
                // Older versions of Codex send no event after a compaction.
                if self.harness == Harness::Codex {
                    self.hand_back();
                }
                self.nudge();
            }
            (HookEvent::PreCompact, _) => self.save_checkpoint(),
            (HookEvent::SessionStart, Some("compact")) => {
                self.forget_context_figure();
                self.hand_back();
            }
            (HookEvent::SessionStart, Some("clear")) => self.offer(parent),
            _ => {}
        }
    }

    /// The result that a subagent has just finished with. The agent's own chores have none.
    pub fn subagent_result(&self) -> Option<SubagentResult> {
        let kind = self.input.agent_type.as_deref().unwrap_or("subagent");
        let text = self.input.last_assistant_message.as_deref()?.trim();
        (self.event() == HookEvent::SubagentStop && !kind.is_empty() && !text.is_empty()).then(|| {
            let redactor = Redactor::new(self.vars);
            let line = |text| printable_line(&redactor.clean(text));
            SubagentResult {
                kind: line(kind),
                id: line(self.input.agent_id.as_deref().unwrap_or_default()),
                text: redactor.clean(&clip_unredacted(text, LONGEST_RESULT, &redactor)),
            }
        })
    }

    /// Adds a paragraph to what the model is told.
    pub fn tell(&mut self, text: String) {
        self.context.push(printable(&text));
    }

    /// Lines for standard error.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The JSON for standard output, if there is anything to tell the model.
    pub fn output(&self) -> Option<String> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Output {
            hook_specific_output: Context,
        }
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Context {
            hook_event_name: HookEvent,
            additional_context: String,
        }
        let context = Context { hook_event_name: self.event(), additional_context: self.context.join("\n\n") };
        serde_json::to_string(&Output { hook_specific_output: context }).ok().filter(|_| !self.context.is_empty())
    }
}
