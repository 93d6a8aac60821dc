//! The three verbs, and the choice of run that they share.

use std::path::Path;

use handover_sys::Vars;
use handover_sys::git::project_of;

use crate::entry::{Entry, Kind};
use crate::reply::{Refusal, in_run};
use crate::run::RunId;
use crate::selection::Selection;
use crate::store::Store;
use crate::{Answered, Error, Filter, Listed, NewFeedback, NewHandoff, Result, Sent, State};

/// A project's ledger. Nothing is written until something is sent.
#[derive(Clone, Debug)]
pub struct Ledger {
    pub(crate) store: Store,
    named_run: String,
}

impl Ledger {
    /// The ledger in `.omx/ledger` at the top of the work tree that holds `directory`, or in
    /// `directory` itself outside a repository.
    pub fn in_project(directory: &Path, vars: &Vars) -> Self {
        Self::in_data_dir(&project_of(directory, vars).join(".omx"))
    }

    /// The ledger in the folder `ledger` of `data_dir`.
    pub fn in_data_dir(data_dir: &Path) -> Self {
        Self { store: Store { folder: data_dir.join("ledger") }, named_run: String::new() }
    }

    /// Acts in this run instead of the current one. An empty string names none.
    #[must_use]
    pub fn with_run(self, run_id: &str) -> Self {
        Self { named_run: run_id.trim().into(), ..self }
    }

    /// Records a handoff. The first one that names no run creates the project's current run.
    pub fn send(&self, request: &NewHandoff) -> Result<Sent> {
        let known = self.find_run()?;
        let in_known_run = in_run(known.as_ref().map_or("", RunId::as_str));
        request.check().map_err(&in_known_run)?;
        let entry = Entry::handoff(request)?;
        let writer = self.store.writer().map_err(&in_known_run)?;
        // Asked again under the lock: another first sender may have created the run meanwhile.
        let run = self.find_run()?.map_or_else(RunId::random, Ok)?;
        if self.named_run.is_empty() && self.store.current_run()?.is_none() {
            writer.set_current_run(&run)?;
        }
        let run_id = run.as_str().to_owned();
        writer.append(&run, std::slice::from_ref(&entry)).map_err(in_run(&run_id))?;

        let (handoff_id, NewHandoff { from, to, action, .. }) = (entry.id, request.clone());
        let detail = format!("Sent {handoff_id} to {to} ({action}) in run {run_id}. It is open until it has feedback.");
        Ok(Sent { ok: true, state: State::Sent, run_id, handoff_id, to, from, action, detail })
    }

    /// Answers a handoff of this run, which closes it.
    pub fn feedback(&self, request: &NewFeedback) -> Result<Answered> {
        let run = self.existing_run()?;
        let run_id = run.as_str().to_owned();
        let record = || {
            request.check()?;
            if !self.holds(&run, &request.handoff_id)? {
                return Err(self.unknown_handoff(&run, &request.handoff_id));
            }
            let entry = Entry::feedback(request)?;
            self.store.writer()?.append(&run, std::slice::from_ref(&entry))?;
            Ok(entry.id)
        };
        let feedback_id = record().map_err(in_run(&run_id))?;

        let NewFeedback { handoff_id, verdict, .. } = request.clone();
        let detail = format!("Answered {handoff_id} in run {run_id}: {verdict} ({feedback_id}).");
        Ok(Answered { ok: true, state: State::Answered, run_id, handoff_id, feedback_id, verdict, detail })
    }

    /// Every handoff of the run. Writes nothing.
    pub fn list(&self) -> Result<Listed> {
        self.list_matching(&Filter::default())
    }

    /// The handoffs of the run that have no feedback. Writes nothing.
    pub fn list_open(&self) -> Result<Listed> {
        self.list_matching(&Filter::open())
    }

    /// The handoffs of the run that match `filter`. Writes nothing.
    pub fn list_matching(&self, filter: &Filter) -> Result<Listed> {
        let (run_id, Selection { handoffs, orphans, unreadable, is_unused }) = self.select(filter, usize::MAX)?;
        let which = filter.heading();
        let mut detail = format!("{which} in run {run_id}: {}", handoffs.len());
        handoffs.iter().for_each(|handoff| handoff.describe(&mut detail));
        if is_unused && let runs @ [_, ..] = &self.run_names()?[..] {
            detail += &format!("\nNothing was ever sent in this run. The project's runs: {}.", runs.join(", "));
        }
        if orphans > 0 {
            detail += &format!("\nFeedback whose handoff is not in this run: {orphans}");
        }
        if unreadable > 0 {
            detail += &format!("\nUnreadable lines, such as an interrupted write, passed over: {unreadable}");
        }
        Ok(Listed { ok: true, state: State::Listed, run_id, handoffs, orphans, detail })
    }

    /// The run's id, and its handoffs that match `filter`, each with no more than `most_bytes` of its text.
    pub(crate) fn select(&self, filter: &Filter, most_bytes: usize) -> Result<(String, Selection)> {
        let run = self.existing_run()?;
        let selection = filter.check().and_then(|()| Selection::read(&self.store, &run, filter, most_bytes));
        Ok((run.as_str().to_owned(), selection.map_err(in_run(run.as_str()))?))
    }

    /// The named run, else the current one, else the only one.
    fn find_run(&self) -> Result<Option<RunId>> {
        if !self.named_run.is_empty() {
            return RunId::parse(&self.named_run).map(Some);
        }
        if let Some(current) = self.store.current_run()? {
            return Ok(Some(current));
        }
        let mut runs = self.store.runs()?;
        if runs.len() < 2 {
            return Ok(runs.pop());
        }
        let candidates = self.run_names()?;
        let detail = format!("This project has several runs: {}. Choose one with --run.", candidates.join(", "));
        Err(Refusal { candidates, ..Refusal::new(State::AmbiguousRun, detail) }.into())
    }

    fn existing_run(&self) -> Result<RunId> {
        self.find_run()?.ok_or_else(|| {
            State::NoRun.error("Nothing has been sent in this project. The first `ledger send` creates its run.")
        })
    }

    fn run_names(&self) -> Result<Vec<String>> {
        Ok(self.store.runs()?.iter().map(|run| run.as_str().to_owned()).collect())
    }

    fn holds(&self, run: &RunId, handoff_id: &str) -> Result<bool> {
        let mut found = false;
        self.store.read(run, |entry| found |= entry.kind == Kind::Handoff && entry.id == handoff_id)?;
        Ok(found)
    }

    fn unknown_handoff(&self, run: &RunId, handoff_id: &str) -> Error {
        let mut others = self.store.runs().unwrap_or_default().into_iter().filter(|other| other != run);
        let remedy = match others.find(|other| self.holds(other, handoff_id).unwrap_or(false)) {
            Some(other) => format!("It is in another: add --run {}.", other.as_str()),
            None => "`ledger list --open` shows the ids.".into(),
        };
        State::NoHandoff.error(format!("Run {} has no handoff {handoff_id:?}. {remedy}", run.as_str()))
    }
}
