//! A prompt in a session whose work was handed over at its usage limit.

use handover_agents::limit::{Hold, is_notice};
use handover_agents::settings::Prompter;

use super::call::Hook;

impl Hook<'_> {
    /// Blocks the agent's own continuation of work that has moved, and no other prompt. Tells whether it did.
    pub(super) fn stop_moved_work(&mut self) -> bool {
        let Some(Hold { went, .. }) = Hold::on(&self.input.session_id, self.vars) else { return false };
        let prompt = self.input.prompt.as_deref().unwrap_or_default();
        match (self.habits.prompter)(prompt) {
            Prompter::Continuation => {
                self.block(format!("{went} So it is not taken up here too. Any prompt of yours runs as usual."));
                return true;
            }
            Prompter::Somebody if !is_notice(prompt) => {
                // If this prompt meets the limit too, the continuation is of what it asks.
                self.warnings.extend(Hold::lift(&self.input.session_id, self.vars).err().map(|it| it.to_string()));
                self.tell(format!("{went} Files may have changed since."));
            }
            _ => {}
        }
        false
    }
}
