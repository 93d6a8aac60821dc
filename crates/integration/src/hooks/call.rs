//! One call of the hook: what the agent said, and what it is told.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::clip::clip;
use handover_agents::settings::Hooks;
use handover_sys::text::printable;
use handover_sys::{Vars, shell};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cache::is_safe_id;
use crate::install::lasting_path;

/// Both agents replace a hook's text with a preview from about 10,000 bytes on.
const LONGEST_CONTEXT: usize = 9_500;

/// The events that the hook acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum HookEvent {
    SessionStart,
    #[default]
    UserPromptSubmit,
    PreCompact,
    SubagentStop,
}

/// What an agent writes to a hook's standard input.
#[derive(Debug, Deserialize)]
pub(super) struct Input {
    pub(super) session_id: String,
    #[serde(default)]
    pub(super) hook_event_name: HookEvent,
    pub(super) transcript_path: Option<PathBuf>,
    pub(super) cwd: Option<PathBuf>,
    pub(super) source: Option<String>,
    pub(super) prompt: Option<String>,
    turn_id: Option<String>,
    pub(super) agent_id: Option<String>,
    pub(super) agent_type: Option<String>,
    pub(super) last_assistant_message: Option<String>,
}

pub(super) struct Hook<'a> {
    pub(super) input: Input,
    pub(super) agent: Kind,
    pub(super) habits: &'static Hooks,
    pub(super) vars: &'a Vars,
    pub(super) warnings: Vec<String>,
    /// It comes first, and is cut to the room that the rest leaves.
    reminder: Option<String>,
    context: Vec<String>,
    why_blocked: Option<String>,
}

impl<'a> Hook<'a> {
    /// `None` if it is not an event that we act on.
    pub(super) fn parse(input: &[u8], agent: Option<Kind>, vars: &'a Vars) -> Option<Self> {
        let input = serde_json::from_slice::<Input>(input).ok().filter(|input| is_safe_id(&input.session_id))?;
        let agent = agent.or_else(|| Kind::of_event(input.transcript_path.as_deref(), input.turn_id.is_some()))?;
        let (habits, warnings, context) = (agent.hooks()?, Vec::new(), Vec::new());
        Some(Self { input, agent, habits, vars, warnings, reminder: None, context, why_blocked: None })
    }

    /// The session's working directory.
    pub(super) fn directory(&self) -> Option<&Path> {
        self.input.cwd.as_deref().filter(|directory| directory.is_absolute())
    }

    /// This program as the first word of a shell line.
    pub(super) fn helper_word(&self) -> String {
        shell::quote(&lasting_path(self.vars).unwrap_or_else(|_| "handover-display".into()).to_string_lossy())
    }

    /// Adds a paragraph to what the model is told.
    pub(super) fn tell(&mut self, text: String) {
        self.context.push(printable(&text));
    }

    /// Tells the model of its checkpoint.
    pub(super) fn remind(&mut self, text: &str) {
        self.reminder = Some(printable(text));
    }

    /// Keeps the prompt from the model, and tells the user why.
    pub(super) fn block(&mut self, reason: String) {
        self.why_blocked = Some(printable(&reason));
    }

    /// The JSON for standard output, if there is anything to say.
    pub(super) fn output(&self) -> Option<String> {
        if let Some(reason) = &self.why_blocked {
            return Some(json!({"decision": "block", "reason": reason}).to_string());
        }
        let room = LONGEST_CONTEXT.saturating_sub(self.context.iter().map(String::len).sum());
        let reminder = self.reminder.as_deref().map(|text| clip(text, room));
        let all: Vec<_> = reminder.as_deref().into_iter().chain(self.context.iter().map(String::as_str)).collect();
        let said = json!({"hookEventName": self.input.hook_event_name, "additionalContext": all.join("\n\n")});
        (!all.is_empty()).then(|| json!({"hookSpecificOutput": said}).to_string())
    }
}
