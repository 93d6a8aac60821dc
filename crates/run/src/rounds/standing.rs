//! Reading where the work after READY stands.

use std::collections::BTreeMap;
use std::path::Path;

use handover_brief::Tree;
use handover_display_core::Context;
use handover_sys::{Error, Redactor, Result};

use crate::directory::{Done, Journal, Run, present_tree};
use crate::machine::{Round, Rounds};
use crate::verdicts::{Ending, Reviewed, RoundReport, Verdict};

/// All that a report takes from the rounds' files.
#[derive(Default)]
pub(crate) struct Standing {
    pub(crate) reviewed: Reviewed,
    /// Each target's latest.
    pub(crate) done: BTreeMap<String, Done>,
    pub(crate) risks: Vec<String>,
}

impl Standing {
    /// `cwd` is where the run's receivers work.
    pub(crate) async fn of(context: &Context, run: &Run, cwd: &Path, redactor: &Redactor) -> Self {
        let journal = Journal::of(run);
        let rounds = journal.as_ref().ok().and_then(Option::as_ref).map(|journal| &journal.rounds);
        let latest = |target: &str| {
            let done =
                (1..=rounds.map_or(1, |it| it.latest.number)).rev().find_map(|round| run.done_in(target, round))?;
            Some((target.to_owned(), Done { summary: redactor.text(&done.summary), ..done }))
        };
        let mut standing = Self { done: run.target_names().filter_map(latest).collect(), ..Self::default() };
        standing.risks.extend(journal.as_ref().err().map(Error::with_remedy));
        let trees = match rounds {
            Some(rounds) => standing.follow_rounds(rounds),
            None if run.offer.review.is_none() => standing.follow_markers(run),
            None => Vec::new(),
        };
        if standing.reviewed.ending == Some(Ending::Approved) && !trees.is_empty() {
            standing.hold_against(&trees, present_tree(context, cwd).await);
        }
        if standing.reviewed.ending == Some(Ending::TreeChanged) {
            standing.reviewed.verdict = None;
        }
        standing
    }

    /// Returns the tree that the last round was of.
    fn follow_rounds(&mut self, rounds: &Rounds) -> Vec<String> {
        let report = |round: &Round| RoundReport {
            round: round.number,
            verdicts: round.verdicts().map(|(target, verdict)| (target.clone(), verdict)).collect(),
            tree_changed: round.has_tree_changed(),
        };
        let all: Vec<_> = rounds.earlier.iter().chain([&rounds.latest]).map(report).collect();
        let void = all.iter().filter(|it| it.tree_changed).map(|it| it.round);
        self.risks
            .extend(void.map(|it| format!("the tree changed while round {it} was reviewed, so it approves nothing")));
        self.reviewed =
            Reviewed { verdict: rounds.ending.and(rounds.latest.verdict()), ending: rounds.ending, rounds: all };
        rounds.latest.tree.iter().cloned().collect()
    }

    /// For a run without rounds. Returns the trees that its verdicts were given on.
    fn follow_markers(&mut self, run: &Run) -> Vec<String> {
        let judges = run.offer.targets.iter().filter(|target| target.judges());
        let said = judges.map(|judge| self.done.get(&judge.name)).collect::<Option<Vec<_>>>().unwrap_or_default();
        self.reviewed.verdict = said.iter().filter_map(|done| done.verdict).max();
        self.reviewed.ending = self.reviewed.verdict.map(|verdict| match verdict {
            Verdict::Approve => Ending::Approved,
            Verdict::RequestChanges => Ending::ChangesRequested,
            Verdict::Block => Ending::Block,
        });
        said.iter().filter_map(|done| done.tree.clone()).collect()
    }

    fn hold_against(&mut self, approved: &[String], present: Result<Tree>) {
        self.risks.push(match present.map(|tree| tree.id()) {
            Ok(present) if approved.iter().all(|tree| *tree == present) => return,
            Ok(_) => "the tree has changed since it was approved".to_owned(),
            Err(error) => format!("it is not known whether the approved tree is the present one: {}", error.message()),
        });
        self.reviewed.ending = Some(Ending::TreeChanged);
    }
}
