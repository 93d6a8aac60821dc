//! The command that a report names as the next.

use handover_sys::shell;

use crate::directory::{ReviewPlan, Run};
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::verdicts::{Reviewed, Verdict};

/// The command that goes on with the run in the way that it was begun.
pub(crate) fn go_on(site: &Site, run: &Run, record: &Record) -> String {
    let state = RunState::of(&site.context, run).ok();
    let (state, voice) = (state.as_ref(), &site.voice);
    let is_known = state.is_some_and(|state| state.record().is_ok_and(|record| record.is_some()));
    if let Some(reviewer) = run.target_names().find(|_| is_known && run.offer.review == Some(ReviewPlan::Caller)) {
        return review_by(site, record, reviewer);
    }
    let mut flags = if is_known { Vec::new() } else { record.as_flags() };
    flags.extend(record.launch_flags.clone());
    for name in run.target_names().filter(|name| !run.has_answered(name) && !record.sessions.contains_key(*name)) {
        if let Some(word) = state.and_then(|state| state.receiver(name).ok()??.place.word_for_into()) {
            flags.extend(["--into".to_owned(), format!("{name}={word}")]);
        }
    }
    voice.command_line("launch", run, &flags.iter().map(String::as_str).collect::<Vec<_>>())
}

pub(crate) fn wait_for_done(site: &Site, run: &Run) -> String {
    site.voice.command_line("wait", run, &["--done"])
}

/// The command that asks again or, where that would take a new run, prints the findings.
pub(crate) fn without_approval(site: &Site, run: &Run, record: &Record, reviewed: &Reviewed) -> String {
    let last = reviewed.rounds.last().map_or(1, |round| round.round);
    let judges = run.offer.targets.iter().filter(|target| target.judges()).map(|target| target.name.as_str());
    let verdict_of = |name: &&str| run.done_in(name, last).and_then(|done| done.verdict);
    let sternest = judges.max_by_key(verdict_of).unwrap_or_default();
    match run.offer.review == Some(ReviewPlan::Caller) || verdict_of(&sternest) == Some(Verdict::Approve) {
        true => review_by(site, record, sternest),
        false => site.voice.command_line("wait", run, &["--result", sternest]),
    }
}

fn review_by(site: &Site, record: &Record, reviewer: &str) -> String {
    let own = [&site.voice.helper, "review", "--by", &record.target(reviewer).to_string()].map(str::to_owned);
    shell::join(own.iter().chain(&record.model_flags(reviewer)).chain(&record.launch_flags))
}
