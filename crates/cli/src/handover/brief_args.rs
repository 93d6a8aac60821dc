//! The flags that make a brief.

use clap::Args;
use handover_brief::Brief;
use handover_display_core::Result;

use crate::app::App;

// The short aliases keep prefixes that `handover.py` accepts from becoming ambiguous with newer flags.
#[derive(Args)]
pub(crate) struct BriefArgs {
    /// What the work is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
    /// What is true once it is done (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    success: Vec<String>,
    /// A step that is done (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    completed: Vec<String>,
    /// A step that remains, in order (repeatable)
    #[arg(long, alias = "re", value_name = "TEXT", allow_hyphen_values = true)]
    remaining: Vec<String>,
    /// A decision and its reason (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: Vec<String>,
    /// A file or other evidence to look at (repeatable)
    #[arg(long, alias = "a", value_name = "TEXT", allow_hyphen_values = true)]
    artifact: Vec<String>,
    /// What may go wrong (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    risk: Vec<String>,
    /// A constraint, or anything else (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Vec<String>,
}

impl BriefArgs {
    pub(crate) fn into_brief(self, _app: &App) -> Result<Brief> {
        let mut brief = Brief::new(self.task);
        brief.success_criteria = self.success;
        brief.completed_steps = self.completed;
        brief.remaining_steps = self.remaining;
        brief.decisions = self.decision;
        brief.artifacts = self.artifact;
        brief.risks = self.risk;
        brief.notes = self.note;
        Ok(brief)
    }
}
