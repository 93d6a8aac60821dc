//! `rounds/events.json`, and the trees that it names. Only the coordinator writes them.

use std::path::Path;

use handover_brief::Tree;
use handover_brief::handed::MAX_RUN_FILE_BYTES;
use handover_display_core::Context;
use handover_sys::files::{failed, if_present, read_regular};
use handover_sys::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{OfferedTarget, ReviewPlan, Run};
use crate::files;
use crate::machine::{Cast, Event, Rounds};

const FILE: &str = "events.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct JournalFile {
    version: u32,
    /// The id of the offer that it belongs to.
    offer: String,
    events: Vec<Event>,
}

/// A run's events, and where they leave it.
pub(crate) struct Journal {
    file: JournalFile,
    pub(crate) rounds: Rounds,
}

impl Journal {
    /// `None` for a run whose work is not reviewed in rounds.
    pub(crate) fn of(run: &Run) -> Result<Option<Self>> {
        let Some(plan) = run.offer.review else { return Ok(None) };
        let (path, offer) = (run.round_file(FILE), run.offer.short_id());
        let damaged = |why: &dyn std::fmt::Display| {
            let hint = "`abort --force` gives the run up; each round's answers are in that folder";
            Error::invalid(format!("cannot use {}: {why}", path.display()), hint)
        };
        let file = match if_present(read_regular(&path, MAX_RUN_FILE_BYTES)).map_err(failed("read", &path))? {
            Some(text) => serde_json::from_str(&text).map_err(|error| damaged(&error))?,
            None => JournalFile { version: VERSION, offer: offer.clone(), events: Vec::new() },
        };
        if file.version != VERSION || file.offer != offer {
            return Err(damaged(&"it belongs to another run, or another version"));
        }
        Ok(Some(Self { rounds: Rounds::after(cast(&run.offer.targets, plan), &file.events), file }))
    }

    pub(crate) fn events(&self) -> &[Event] {
        &self.file.events
    }

    /// Stores an event. The step lock keeps a `done` from landing in a round that this ends.
    pub(crate) async fn record(&mut self, run: &Run, event: Event) -> Result<()> {
        let _lock = run.step_lock().await?;
        run.make_rounds_folder()?;
        self.rounds.apply(&event);
        if matches!(event, Event::Submitted { .. } | Event::Judged { .. }) {
            self.rounds.awaited().try_for_each(|target| run.clear_result(target, self.rounds.latest.number))?;
        }
        self.file.events.push(event);
        files::write_json(&run.round_file(FILE), &self.file)
    }

    /// Begins the review of `tree`.
    pub(crate) async fn submit(&mut self, run: &Run, tree: &Tree, note: Option<String>) -> Result<()> {
        run.make_rounds_folder()?;
        files::write_json(&run.round_file(&tree_file(&tree.id())), tree)?;
        self.record(run, Event::Submitted { tree: tree.id(), note }).await
    }

    /// Notes that a target has a new session, which gets its part from its first prompt or from a new message.
    pub(crate) async fn restart(&mut self, run: &Run, target: &str, is_asked: bool) -> Result<()> {
        self.record(run, Event::Restarted { target: target.to_owned(), is_asked }).await
    }
}

pub(crate) async fn present_tree(context: &Context, cwd: &Path) -> Result<Tree> {
    let (cwd, vars) = (cwd.to_owned(), context.vars().clone());
    let asked = tokio::task::spawn_blocking(move || Tree::of(&cwd, &vars));
    asked.await.map_err(|error| Error::io("ask git for the tree", &error.into()))?
}

/// A tree that was submitted.
pub(crate) fn stored_tree(run: &Run, id: &str) -> Option<Tree> {
    let text = read_regular(&run.round_file(&tree_file(id)), MAX_RUN_FILE_BYTES).ok()?;
    serde_json::from_str(&text).ok().filter(|tree: &Tree| tree.id() == id)
}

fn tree_file(id: &str) -> String {
    format!("tree-{id}.json")
}

pub(crate) fn cast(targets: &[OfferedTarget], plan: ReviewPlan) -> Cast {
    let names = |is: fn(&OfferedTarget) -> bool| targets.iter().filter(|it| is(it)).map(|it| it.name.clone()).collect();
    let most = if let ReviewPlan::Targets { rounds } = plan { Some(rounds) } else { None };
    Cast { executors: names(OfferedTarget::executes), judges: names(OfferedTarget::judges), most }
}
