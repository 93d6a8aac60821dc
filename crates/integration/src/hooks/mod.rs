//! What `hook` and `statusline` do.
//!
//! The path taken on every prompt opens a few small files and at most the two ends of the
//! transcript. It compiles no pattern and starts no program.

mod cache;
mod call;
pub(crate) mod continuation;
mod ledger;
mod moved;
mod nudge;
pub(crate) mod statusline;

use std::path::{Path, PathBuf};

use call::{Hook, HookEvent};
pub use continuation::offer_after_clear;
use handover_agents::Kind;
use handover_sys::{Sweep, Vars};
pub use statusline::keep_figures;

/// What a hook has to say.
#[derive(Debug, Default)]
pub struct Answer {
    /// The JSON for standard output, if there is anything to tell the model, or the prompt is blocked.
    pub output: Option<String>,
    /// Lines for standard error.
    pub warnings: Vec<String>,
}

/// Acts on the event in a hook's standard input. Without `agent`, the input says who sent it. `parent` is the process
/// that ran the hook.
pub fn answer(input: &[u8], agent: Option<Kind>, vars: &Vars, parent: u32) -> Answer {
    let Some(mut hook) = Hook::parse(input, agent, vars) else { return Answer::default() };
    let event = hook.input.hook_event_name;
    match (event, hook.input.source.as_deref()) {
        (HookEvent::SubagentStop, _) => ledger::file_result(&mut hook),
        // A subagent's events carry its parent's session id.
        _ if hook.input.agent_id.is_some() => {}
        (HookEvent::UserPromptSubmit, _) => {
            if !hook.stop_moved_work() {
                if !hook.habits.announces_compaction {
                    hook.hand_back();
                }
                hook.nudge();
            }
        }
        (HookEvent::PreCompact, _) => hook.save_checkpoint(),
        (HookEvent::SessionStart, Some("compact")) => {
            hook.forget_context_figure();
            hook.hand_back();
        }
        (HookEvent::SessionStart, Some("clear")) => hook.offer(parent),
        (HookEvent::SessionStart, _) => {}
    }
    if event == HookEvent::SessionStart {
        ledger::tell_what_is_open(&mut hook);
    }
    Answer { output: hook.output(), warnings: hook.warnings }
}

/// Whether the agent's settings have a hook of ours for this event, to which the plugin's hook then leaves it.
pub fn is_answered_by_settings(input: &[u8], agent: Option<Kind>, vars: &Vars) -> bool {
    Hook::parse(input, agent, vars).is_some_and(|hook| {
        let event = serde_json::json!(hook.input.hook_event_name);
        event.as_str().is_some_and(|event| crate::install::has_hook(hook.agent, vars, event))
    })
}

/// Clears the hooks' old files, also in the folder `checkpoints`. Returns those that stay and name a checkpoint.
pub fn prune(checkpoints: &Path, vars: &Vars, sweep: &mut Sweep) -> Vec<PathBuf> {
    if let Some(cache) = cache::Cache::of(vars) {
        cache.prune(sweep);
    }
    continuation::prune(&handover_agents::checkpoint::entries(checkpoints).unwrap_or_default(), vars, sweep)
}
