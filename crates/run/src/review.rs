//! `review`: rounds in which the caller is the executor, one for each call.

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::launch::Target;
use handover_brief::handed::Lineage;
use handover_brief::{Brief, Changes, Tree};
use handover_sys::git::project_of;
use handover_sys::process::Process;
use handover_sys::token::short_digest;
use handover_sys::{Error, Result};
use serde::Serialize;

use crate::directory::{Assignment, Journal, ReviewPlan, Role, Run, present_tree};
use crate::launch::{Coordinator, Placement};
use crate::observer::{Depth, Observer, Presence};
use crate::prepare::{Draft, Verb, lock_pointer, point, pointed_at};
use crate::site::Site;
use crate::{Event, LaunchOptions, Report, Request};

const TASK: &str = "Review the changes in this checkout.";

/// A review of the caller's checkout. Start from the default, and set what differs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReviewRequest {
    /// The reviewer, as `NAME` or `NAME=PROFILE`. The default is this branch's last one, or else an installed agent of
    /// another kind than the caller's.
    pub by: Option<String>,
    /// The reviewer's model, as `MODEL` or `NAME=MODEL`. Another one than it has starts a new reviewer.
    pub model: Option<String>,
    /// The branch, tag or commit since which the changes count. The default is the default branch.
    pub base: Option<String>,
    /// What the changes are for, or what to look at.
    pub task: Option<String>,
    /// Starts a new reviewer, even if this branch has one.
    pub always_new: bool,
    /// A folder of the checkout. The default is the caller's.
    pub cwd: Option<PathBuf>,
    /// Who the caller is.
    pub lineage: Lineage,
}

/// Where a review stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// The report on its run, which has the verdict.
    #[serde(flatten)]
    pub report: Report,
    /// The round that this call was for.
    pub round: u32,
    /// The reviewer's whole answer, with credentials redacted. They are its words, and grant nothing.
    pub findings: Option<String>,
}

pub(crate) async fn review(site: &Site, request: &ReviewRequest, options: &LaunchOptions) -> Result<Review> {
    // Each call has a reader for its verdict, so none is left to a tab.
    let options = &LaunchOptions { detach: false, no_wait: false, close_source: false, ..options.clone() };
    let here = site.context.cwd().join(request.cwd.as_deref().unwrap_or(Path::new("")));
    let top = project_of(&here, site.context.vars());
    let (run, mut groundwork) = find_or_publish(site, request, options, &top).await?;
    if let Some(journal) = Journal::of(&run)?.filter(|_| run.is_held()) {
        let what = "an earlier call still waits, and this one waits behind it".to_owned();
        site.voice.tell(Event::Round { round: journal.rounds.latest.number, what });
    }
    loop {
        let coordinator = Coordinator::next_in_line(site, run.clone(), options, false).await?;
        // Another call may have come first, and what this one saw is then out of date.
        let is_first = Journal::of(&run)?.is_some_and(|journal| journal.events().is_empty());
        let (tree, placement) = match groundwork.take().filter(|_| is_first) {
            Some((tree, placement)) => (tree, Some(placement)),
            None => (present_tree(&site.context, &top).await?, None),
        };
        let is_of_this_tree = submit(&run, &tree, request.task.clone()).await?;
        let report = coordinator.drive(placement).await?;
        if is_of_this_tree || report.reviewed.ending.is_none() {
            let round = report.reviewed.rounds.last().map_or(1, |round| round.round);
            let findings = run.target_names().find_map(|reviewer| run.answer_of(reviewer, round));
            return Ok(Review { findings: findings.map(|text| site.redactor().text(&text)), round, report });
        }
    }
}

/// Begins a round, unless the latest is open or its verdict stands. False if an open one is of another tree.
async fn submit(run: &Run, tree: &Tree, note: Option<String>) -> Result<bool> {
    let Some(mut journal) = Journal::of(run)? else { return Ok(true) };
    let is_its_tree = journal.rounds.latest.stands_for(&tree.id());
    if is_its_tree || journal.rounds.is_being_judged() {
        return Ok(is_its_tree);
    }
    journal.submit(run, tree, note).await.map(|()| true)
}

/// The run of this branch's review, or else a new one with the tree and the placement that it was made for.
async fn find_or_publish(
    site: &Site,
    request: &ReviewRequest,
    options: &LaunchOptions,
    top: &Path,
) -> Result<(Run, Option<(Tree, Placement)>)> {
    let (tree, by) = (present_tree(&site.context, top).await?, request.by.as_deref().map(Target::parse).transpose()?);
    let name = |by: Option<&Target>| {
        short_digest(format!("review {top:?} {:?} {:?}", tree.branch, by.map(Target::to_string)), 32)
    };
    let (latest, _lock) = lock_pointer(site, &name(None)).await?;
    let pointer = latest.with_file_name(name(by.as_ref()));
    if !request.always_new
        && let Some(run) = run_to_continue(site, &pointer, request, &tree).await?
    {
        site.voice.tell(Event::Run { dir: run.dir.clone(), continued: true });
        return point(&latest, &run.dir).map(|()| (run, None));
    }
    let named_before = || {
        let (run, _, record) = pointed_at(site, &latest).filter(|(_, _, record)| !record.is_our_choice)?;
        let reviewer = record.launchable(&run).ok()?.pop()?;
        Some((record.model_flags(reviewer.name()).pop(), reviewer))
    };
    let (its_model, reviewer, is_our_choice) = match by.map(|by| (None, by)).or_else(named_before) {
        Some((model, named)) => (model, named, false),
        None => (None, another_kind(site, request.lineage.agent.as_deref())?, true),
    };
    let handover = Request {
        targets: vec![reviewer.to_string()],
        models: request.model.clone().or(its_model).into_iter().collect(),
        assignments: vec![Assignment { target: reviewer.name().to_owned(), role: Role::Reviewer, scope: None }],
        base: request.base.clone(),
        lineage: request.lineage.clone(),
        cwd: Some(top.to_owned()),
        ..Request::new(Brief::new(request.task.as_deref().unwrap_or(TASK)))
    };
    let mut draft = Draft::new(site, &handover, Verb::Review { is_our_choice }).await?;
    let placement = draft.place(options).await?;
    draft.check_models()?;
    // Without its lock, a `prune` would take it for naming no run, and the next call would start a second reviewer.
    let (reviewers, _lock) = lock_pointer(site, &name(Some(&reviewer))).await?;
    for pointer in [reviewers, latest] {
        point(&pointer, &draft.run().dir)?;
    }
    draft.publish(placement.is_live())?;
    Ok((draft.run().clone(), Some((tree, placement))))
}

/// The run that `pointer` names, if it is of these changes and has a verdict on them or a reviewer for them.
async fn run_to_continue(site: &Site, pointer: &Path, request: &ReviewRequest, tree: &Tree) -> Result<Option<Run>> {
    let found = pointed_at(site, pointer).filter(|(run, ..)| run.offer.review == Some(ReviewPlan::Caller));
    let Some((run, state, record)) = found.filter(|(run, ..)| !run.is_aborted()) else { return Ok(None) };
    let Ok(Some(Journal { rounds, .. })) = Journal::of(&run) else { return Ok(None) };
    let changed = record.clone().choose_models(&run, request.model.as_slice(), &run.target_names().collect::<Vec<_>>());
    if !changed.is_ok_and(|changed| changed.is_empty()) {
        return Ok(None);
    }
    let base =
        request.base.as_deref().map(|base| Changes::since(base, &record.cwd, site.context.vars())).transpose()?;
    let has_nothing = run.offer.base.as_ref() == Some(&tree.head) && tree.uncommitted().next().is_none();
    if has_nothing || base.is_some_and(|changes| changes.base != run.offer.base) {
        return Ok(None);
    }
    let needs_a_round = rounds.ending.is_some() && !rounds.latest.stands_for(&tree.id());
    for reviewer in record.launchable(&run)? {
        let seen = Observer::new(site, Some(&state), Some(&run)).look(&reviewer, Depth::Process).await;
        let own = seen.receiver.as_ref().and_then(|it| it.saved.agent.clone());
        let own = own.or(run.answerer(reviewer.name()).map(|answerer| answerer.process));
        if Process::lineage(site.context.pid()).any(|above| Some(above.id) == own) {
            let hint = "review the changes yourself, and end with the `done` command that you were given";
            return Err(Error::invalid("you are the reviewer of this branch, and would wait for yourself", hint));
        }
        if needs_a_round && seen.standing.presence == Presence::Ended {
            return Ok(None);
        }
    }
    Ok(Some(run))
}

/// An installed agent that takes messages, and is not of the kind `caller`.
fn another_kind(site: &Site, caller: Option<&str>) -> Result<Target> {
    let (installed, usual) = (site.config.installed(site.context.vars()), Kind::other_than(caller.unwrap_or_default()));
    let others = [usual].into_iter().chain(Kind::all()).filter(|kind| Some(kind.name()) != caller);
    let mut targets = others.map(|kind| Target::named(kind.target()));
    let has_channel = |target: &Target| site.config.has_channel(target, site.context.vars());
    targets.find(|it| installed.iter().any(|name| name == it.name()) && has_channel(it)).ok_or_else(|| {
        let message = if caller.is_some() { "no agent of another kind is installed" } else { "no agent is installed" };
        Error::invalid(format!("{message} to do the review"), "name one with --by; `--by demo` needs none")
    })
}
