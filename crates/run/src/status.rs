//! The report on a run, from its files and a look at its receivers.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use handover_display_core::{Health, Result};
use handover_roster::State;

use crate::directory::{Run, Watcher};
use crate::observer::{Depth, Observer, Trail};
use crate::report::{Outcome, Report, TargetReport, TargetState, offer_risks};
use crate::rounds::{CHANGE_OF_HANDS, Halt, Standing};
use crate::site::Site;
use crate::state::{Moved, Record, RunState};
use crate::verdicts::Ending;
use crate::{TargetMarkers, next};

/// A receiver that exits changes no file of the run, so a watch also looks this often.
const WATCH_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) async fn watch(site: &Site, run_dir: &Path, mut on_report: impl FnMut(&Report)) -> Result<Report> {
    let run_dir = site.load(run_dir)?.dir;
    let (mut watcher, mut driven_at) = (Watcher::new(&run_dir), Instant::now());
    loop {
        let run = site.load(&run_dir)?;
        let report = inspect(site, &run).await?;
        if run.is_held() || report.outcome != Outcome::InReview {
            driven_at = Instant::now();
        }
        let has_failed = report.validation.targets.values().any(|target| target.state.has_failed());
        let is_stuck = has_failed || driven_at.elapsed() >= CHANGE_OF_HANDS;
        // A coordinator may still retry a target, or close the source.
        let is_over = matches!(report.outcome, Outcome::Complete | Outcome::NotApproved | Outcome::Aborted);
        if (is_stuck || is_over) && !run.is_held() {
            return inspect(site, &run).await;
        }
        on_report(&report);
        watcher.changed(WATCH_INTERVAL).await;
    }
}

pub(crate) async fn inspect(site: &Site, run: &Run) -> Result<Report> {
    Ok(report(site, &run.reloaded()?, &Record::of(&site.context, run), BTreeMap::new()).await)
}

/// The report on a run. `watched` holds what a coordinator has seen, which is of longer than one look.
pub(crate) async fn report(site: &Site, run: &Run, record: &Record, watched: BTreeMap<String, TargetReport>) -> Report {
    let (validation, state) = (run.validate(), RunState::of(&site.context, run).ok());
    let observer = Observer::new(site, state.as_ref(), Some(run));
    let looks = validation.targets.iter().map(|(name, markers)| async {
        let (target, risk) = report_target(site, observer, record, name, markers, watched.get(name.as_str())).await;
        ((name.clone(), target), risk)
    });
    let (mut targets, mut receiver_risks): (BTreeMap<_, _>, Vec<_>) = join_all(looks).await.into_iter().unzip();
    let redactor = site.redactor();
    let Standing { reviewed, mut done, risks } = Standing::of(&site.context, run, &record.cwd, &redactor).await;
    for (name, target) in &mut targets {
        (target.role, target.done) = (run.role_of(name), done.remove(name));
        target.quote(run.understanding(name), &redactor);
    }
    // Nothing more is counted on.
    receiver_risks.retain(|_| !validation.aborted && (run.offer.review.is_none() || reviewed.ending.is_none()));

    let health = async { site.tab(record.source.surface()?).await.ok()?.health().await.ok() };
    let source_closed = record.source_close_sent && health.await == Some(Health::Gone);
    let any = |is: fn(TargetState) -> bool| targets.values().any(|target| is(target.state));
    let outcome = match () {
        () if validation.aborted => Outcome::Aborted,
        () if validation.complete => Outcome::once_ready(run, reviewed.ending),
        () if any(|state| state == TargetState::Blocked) && !any(TargetState::has_failed) => Outcome::Blocked,
        () => Outcome::Incomplete,
    };
    let source_close_reason = match () {
        () if source_closed => "every target was ready",
        () if !record.close_source => "closing it was not asked for",
        () if !validation.complete => "the run is not complete",
        () => "nobody has closed it yet",
    };
    let damage = state.as_ref().and_then(|state| state.record().err()).map(|error| error.with_remedy());
    let of_source = Moved::by(run, site.context.vars()).and_then(Moved::standing_risk);
    let is_unfinished = !validation.aborted && (!validation.complete || (record.close_source && !source_closed));
    let next = match outcome {
        Outcome::InReview if run.is_held() => Some(next::wait_for_done(site, run)),
        Outcome::NotApproved => Some(next::without_approval(site, run, record, &reviewed)),
        _ => (is_unfinished || outcome == Outcome::InReview).then(|| next::go_on(site, run, record)),
    };
    let risks = offer_risks(run).into_iter().chain(receiver_risks.into_iter().flatten()).chain(risks).chain(damage);
    Report {
        outcome,
        reviewed,
        board: None,
        backend: targets.values().find_map(|target| Some(target.surface.as_ref()?.backend().to_owned())),
        source_closed,
        source_close_reason: source_close_reason.to_owned(),
        risks: risks.chain(record.session_risks()).chain(of_source).collect(),
        chain: run.offer.chain.clone(),
        next,
        validation: validation.with_targets(targets),
    }
}

/// The report after a wait for the work, which `halt` may have cut short.
pub(crate) async fn after_work(site: &Site, run: &Run, record: &Record, halt: Option<Halt>) -> Report {
    let run = &run.reloaded().unwrap_or_else(|_| run.clone());
    let mut report = report(site, run, record, BTreeMap::new()).await;
    let is_blocked = halt.as_ref().is_some_and(Halt::is_blocked);
    match halt.filter(|_| !report.validation.aborted) {
        Some(Halt::Target(name, halted)) => {
            report.outcome = if is_blocked { Outcome::Blocked } else { Outcome::Incomplete };
            if let Some(target) = report.validation.targets.get_mut(&name) {
                let TargetReport { markers, role, summary, next_action, done, .. } = std::mem::take(target);
                *target = TargetReport { markers, role, summary, next_action, done, ..*halted };
            }
        }
        Some(Halt::Trouble(error)) => {
            report.outcome = if report.outcome == Outcome::InReview { Outcome::InReview } else { Outcome::Incomplete };
            report.risks.push(site.redactor().text(&format!("waiting stopped early: {}", error.with_remedy())));
        }
        None if report.reviewed.ending.is_some_and(|ending| ending != Ending::Approved) => {
            report.next = Some(next::without_approval(site, run, record, &report.reviewed));
            return report;
        }
        None => return report,
    }
    report.next.get_or_insert_with(|| next::wait_for_done(site, run));
    report
}

/// A target's report, and the risk if it has answered and cannot be counted on.
async fn report_target(
    site: &Site,
    observer: Observer<'_>,
    record: &Record,
    name: &str,
    markers: &TargetMarkers,
    watched: Option<&TargetReport>,
) -> (TargetReport, Option<String>) {
    let profile = record.target(name);
    let depth = match watched {
        Some(_) => Depth::Process,
        None if markers.ready && !site.config.knows_screens(&profile) => Depth::Tab,
        None => Depth::Screen,
    };
    let seen = observer.follow(&profile, None, depth, &mut Trail::default()).await;
    let has_waited = seen.receiver.as_ref().is_some_and(|receiver| receiver.saved.age() >= record.blocked_timeout());
    let mut target = match watched {
        Some(watched) if watched.state.has_failed() || !seen.standing.is_vacant() => watched.clone(),
        _ => seen.report(has_waited || seen.is_at_its_limit(), &site.redactor()).await,
    };
    target.activity = match seen.standing.activity {
        // A watch reads no screen for a receiver that has answered.
        None | Some(State::Starting) if !markers.ready => target.activity.or(seen.standing.activity),
        activity => activity,
    };
    let failure = || target.reason.clone().filter(|_| target.state.has_failed());
    let doubt =
        seen.why_not_at_work().or_else(failure).or_else(|| seen.why_waiting().filter(|_| seen.is_at_its_limit()));
    let risk =
        doubt.filter(|_| markers.ready).map(|doubt| site.redactor().text(&format!("{name} answered, but {doubt}")));
    target.markers = markers.clone();
    target.follow(markers);
    (target, risk)
}
