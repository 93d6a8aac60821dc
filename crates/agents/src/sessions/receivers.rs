//! The sessions that were handed work.

use std::path::Path;

use handover_brief::handed::{Hop, Lineage, NamedRun};
use handover_sys::Vars;
use handover_sys::git::project_of;

use super::Session;
use crate::Kind;
use crate::transcript::Event;

/// How many of a project's newest sessions are read for a handover's prompt.
const SEARCHED: usize = 20;

impl Session {
    /// That of its work, which came to it by the handovers `earlier`.
    pub fn lineage(&self, earlier: Vec<Hop>) -> Lineage {
        Lineage { agent: Some(self.agent.name().to_owned()), session_id: Some(self.id.clone()), earlier }
    }

    /// The run whose prompt it was given last: at its start, as a message or at a resume. It reads the whole transcript.
    pub fn last_handed(&self) -> Option<NamedRun> {
        let mut last = None;
        let mut note = |event: Event<'_>| match event {
            Event::Prompt(text) => last = NamedRun::in_prompt(text).or(last.take()),
            Event::Cleared => last = None,
            _ => {}
        };
        self.store.read(self, &mut note).ok()?;
        last
    }

    /// Those among the 20 newest of the project that holds `directory` that were handed work, newest first, each with
    /// its [last](Self::last_handed) run.
    pub fn receivers(vars: &Vars, directory: &Path) -> Vec<(Self, NamedRun)> {
        let (agents, root): (Vec<_>, _) = (Kind::all().collect(), project_of(directory, vars));
        let newest = Self::in_project(&agents, vars, &root).take(SEARCHED);
        newest.filter_map(|session| session.last_handed().map(|run| (session, run))).collect()
    }
}
