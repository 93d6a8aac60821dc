//! `wait`: following a run's files, for as long as its receivers can still write them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use handover_brief::MAX_BYTES;
use handover_sys::files::{failed, read_regular};
use handover_sys::{Error, ErrorKind, Poll, Result};

use crate::Validation;
use crate::directory::{Logged, Run, Watcher};
use crate::observer::{Depth, Observation, Observer, Presence, Trail};
use crate::site::Site;
use crate::state::{Record, RunState};

/// A receiver that exits changes no file of the run, so its processes are looked at this often.
const PROCESS_CHECKS: Duration = Duration::from_secs(1);

/// How long a wait lasts.
#[derive(Debug, Clone, Copy, smart_default::SmartDefault)]
#[non_exhaustive]
pub struct WaitOptions {
    /// When it gives up. The default is 600 s.
    #[default(Duration::from_secs(600))]
    pub timeout: Duration,
    /// The pause between looks at the files when no event comes. The default is 5 s.
    #[default(Duration::from_secs(5))]
    pub interval: Duration,
    /// How long a receiver may wait on a person. The default is that of the run's latest launch.
    pub blocked_timeout: Option<Duration>,
}

/// Why a wait ended without what it was for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setback {
    /// The cause, with its remedy and any screen.
    pub error: Error,
    /// Whether a receiver waits on a person or is at its usage limit, so that waiting again helps once that is over.
    pub is_blocked: bool,
}

/// The path and text of a target's answer, or why none will come.
pub type Awaited = Result<(PathBuf, String), Setback>;

pub(crate) async fn wait(site: &Site, run: &Run, options: &WaitOptions) -> Result<(Validation, Option<Setback>)> {
    run.log(Logged::WaitStarted { timeout: options.timeout.as_secs(), interval: options.interval.as_secs_f64() });
    let awaited = |validation: &Validation| {
        let unready = validation.targets.iter().filter(|(_, markers)| !markers.ready);
        (!validation.complete).then(|| unready.map(|(name, _)| name.clone()).collect())
    };
    let (validation, setback) = follow(site, run, options, awaited).await?;
    if validation.complete {
        run.log_completion().await?;
    } else if !validation.aborted {
        run.log(Logged::WaitTimeout { errors: &validation.errors });
    }
    Ok((validation, setback))
}

pub(crate) async fn wait_for_result(site: &Site, run: &Run, target: &str, options: &WaitOptions) -> Result<Awaited> {
    let target = run.target_named(target)?;
    let path = run.result_path(target);
    let is_there = || path.symlink_metadata().is_ok_and(|file| file.len() > 0);
    let (_, setback) = follow(site, run, options, |_| (!is_there()).then(|| vec![target.to_owned()])).await?;
    if is_there() {
        let text = read_regular(&path, MAX_BYTES).map_err(failed("read", &path))?;
        return Ok(Ok((path, text)));
    }
    run.refuse_if_aborted()?;
    let message = format!("nothing was written to {} within {:?}", path.display(), options.timeout);
    let timeout = Error::new(ErrorKind::Timeout, message)
        .with_hint("`status` shows what the target is doing; run this again to wait longer");
    setback.map(Err).ok_or(timeout.retryable())
}

/// `awaited` names the targets that something is still wanted of, or gives `None` when the wait is over.
async fn follow(
    site: &Site,
    run: &Run,
    options: &WaitOptions,
    awaited: impl Fn(&Validation) -> Option<Vec<String>>,
) -> Result<(Validation, Option<Setback>)> {
    let (poll, mut watcher, mut setback) = (Poll::within(options.timeout), Watcher::new(&run.dir), None::<Found>);
    let mut trails = BTreeMap::new();
    let (mut blocked_since, mut next_screen, mut is_over) = (None, Instant::now(), false);
    loop {
        let run = run.reloaded()?;
        let validation = run.advance(&site.context).await?;
        let Some(targets) = awaited(&validation).filter(|_| !validation.aborted) else {
            return Ok((validation, None));
        };
        // Only now, as a receiver may have written its file just before it ended.
        if is_over {
            return Ok((validation, setback.map(|found| found.setback)));
        }
        let patience = options.blocked_timeout.unwrap_or_else(|| Record::of(&site.context, &run).blocked_timeout());
        let is_due = blocked_since.is_some_and(|since: Instant| since.elapsed() >= patience);
        let reads_screens = is_due || poll.remaining().is_zero() || next_screen <= Instant::now();
        let Round { worst: seen, has_receiver, reads_screens } =
            look_for_setback(site, &run, &targets, reads_screens, &mut trails).await;
        if reads_screens || seen.as_ref().is_some_and(|seen| seen.is_final) {
            next_screen = Instant::now() + patience / 10;
            blocked_since = seen.as_ref().map(|_| blocked_since.unwrap_or_else(Instant::now));
            setback = seen;
        }
        is_over = poll.remaining().is_zero() || setback.as_ref().is_some_and(|seen| seen.is_final || is_due);
        if !is_over {
            let interval = if has_receiver { options.interval.min(PROCESS_CHECKS) } else { options.interval };
            watcher.changed(interval.min(poll.remaining())).await;
        }
    }
}

/// A setback, as one look found it.
struct Found {
    setback: Setback,
    /// Waiting longer is of no use.
    is_final: bool,
}

/// One look at each target that is waited for.
struct Round {
    worst: Option<Found>,
    has_receiver: bool,
    reads_screens: bool,
}

/// What keeps one of `targets` from writing. News in an agent's own records has the screens read at once.
async fn look_for_setback(
    site: &Site,
    run: &Run,
    targets: &[String],
    mut reads_screens: bool,
    trails: &mut BTreeMap<String, Trail>,
) -> Round {
    let (state, record) = (RunState::of(&site.context, run).ok(), Record::of(&site.context, run));
    let observer = Observer::new(site, state.as_ref(), Some(run));
    let mut looks = Vec::new();
    for name in targets {
        let seen = observer.look(&record.target(name), Depth::Process).await;
        if let Some(receiver) = seen.receiver.as_ref().filter(|_| !reads_screens) {
            reads_screens = trails.entry(name.clone()).or_default().has_changed(site, receiver).await;
        }
        looks.push((name, seen));
    }
    let (mut worst, mut has_receiver) = (None::<Found>, false);
    for (name, mut seen) in looks {
        if reads_screens {
            let trail = trails.entry(name.clone()).or_default();
            seen = observer.follow(&record.target(name), seen.receiver.as_ref(), Depth::Screen, trail).await;
        }
        has_receiver |= seen.standing.presence != Presence::NotLaunched;
        match setback_of(site, run, name, &seen).await {
            Some(found) if !found.setback.is_blocked => {
                return Round { worst: Some(found), has_receiver, reads_screens };
            }
            Some(found) if worst.as_ref().is_none_or(|worst| found.is_final && !worst.is_final) => worst = Some(found),
            _ => {}
        }
    }
    Round { worst, has_receiver, reads_screens }
}

async fn setback_of(site: &Site, run: &Run, name: &str, seen: &Observation) -> Option<Found> {
    // A coordinator may be about to start it again.
    let is_lost = seen.standing.presence == Presence::Ended || seen.has_lost_its_tab();
    let has_ended = is_lost && (seen.has_answered() || !run.is_held());
    // Between its ACK and the confirmation, it is we who keep it waiting.
    let is_blocked = seen.standing.waiting.is_some_and(|why| why.is_plain() || !run.has_acknowledged(name));
    let retry = "`status` shows the run, and `launch` starts a target that never answered";
    let (what, hint) = match () {
        () if has_ended && seen.has_lost_its_tab() => ("cannot be waited for", retry),
        () if has_ended => ("will write nothing more", retry),
        () if seen.is_at_its_limit() => ("cannot go on", "run this again once it is back at work"),
        () if is_blocked => ("is waiting on a person", "answer it in its tab, then run this again"),
        () => return None,
    };
    let report = seen.report(true, &site.redactor()).await;
    let error = Error::new(ErrorKind::Refused, format!("{name} {what}: {}", report.reason.unwrap_or_default()));
    let error = error.with_hint(hint).with_screen(report.screen.unwrap_or_default());
    Some(Found { setback: Setback { error, is_blocked: !has_ended }, is_final: has_ended || seen.is_at_its_limit() })
}
