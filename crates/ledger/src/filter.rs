//! Choosing which handoffs a listing shows.

use crate::request::check_choice;
use crate::{ACTIONS, Handoff, Result, State};

/// What a listed handoff must match. An empty string matches any.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only handoffs that have no feedback.
    pub open: bool,
    /// The recipient. Case does not count.
    pub to: String,
    /// The sender, likewise.
    pub from: String,
    /// One of [`ACTIONS`].
    pub action: String,
    /// The sender's own id for the task.
    pub task: String,
    /// Pairs of names, in lower case, that mean one agent.
    pub synonyms: Vec<(&'static str, &'static str)>,
}

impl Filter {
    pub(crate) fn open() -> Self {
        Self { open: true, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let action = self.action.trim().to_lowercase();
        if action.is_empty() { Ok(()) } else { check_choice(State::BadAction, "--action", &action, &ACTIONS) }
    }

    pub(crate) fn matches(&self, handoff: &Handoff) -> bool {
        let allows = |wanted: &str, is_same: &dyn Fn(&str) -> bool| wanted.trim().is_empty() || is_same(wanted.trim());
        let agent = |name: &str| {
            let name = name.to_lowercase();
            self.synonyms.iter().find(|(other, _)| *other == name).map_or(name, |(_, usual)| (*usual).to_owned())
        };
        (handoff.open || !self.open)
            && allows(&self.to, &|to| agent(to) == agent(&handoff.to))
            && allows(&self.from, &|from| agent(from) == agent(&handoff.from))
            && allows(&self.action, &|action| action.eq_ignore_ascii_case(&handoff.action))
            && allows(&self.task, &|task| task == handoff.task_id)
    }

    /// What a listing under this filter holds, such as `Open handoffs to "codex"`.
    pub(crate) fn heading(&self) -> String {
        let terms = [("from", &self.from), ("to", &self.to), ("asking to", &self.action), ("on task", &self.task)];
        let given = terms.iter().filter(|(_, value)| !value.trim().is_empty());
        let terms: String = given.map(|(words, value)| format!(" {words} {value:?}")).collect();
        format!("{}{terms}", if self.open { "Open handoffs" } else { "Handoffs" })
    }
}
