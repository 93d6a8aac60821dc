//! One target: adopting its receiver, or starting it once.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Host, Poll, Result, TabSpec};

use super::additions::{add_hosts_arguments, equip};
use super::command::{announce, plan_launch};
use super::destination::Destination;
use super::driving::Driving;
use super::enrolling::enrol;
use super::host::named_backend;
use super::occupant::Occupant;
use super::session::{Whereabouts, locate, recorded, take_turn};
use crate::Event;
use crate::directory::{Logged, Run};
use crate::observer::{Observation, Presence, Receiver, Trail};
use crate::site::Site;
use crate::state::{Place, ReceiverRecord};

/// A program that never started is relaunched this often.
const RELAUNCHES: usize = 2;
/// Long enough for an ordinary shell to say that a program is missing. A slower one is watched.
const SHELL_WAIT: Duration = Duration::from_secs(2);
/// A session that another is resuming is looked at this often.
const OPENING_CHECKS: Duration = Duration::from_millis(250);

pub(super) struct Launched {
    /// Absent for an agent that somebody started by hand.
    pub(super) receiver: Option<Receiver>,
    pub(super) is_owed_a_prompt: bool,
}

/// Adopts or starts the target's receiver.
pub(super) async fn launch(
    driving: &Driving<'_>,
    target: &Target,
    host: Option<&Host>,
    into: Option<&Destination>,
) -> Result<Option<Launched>> {
    let (name, &Driving { site, run, state, .. }) = (target.name(), driving);
    let into = into.and_then(Destination::occupant);
    let _lock = state.lock_target(name).await?;
    let seen = driving.observer().look_to_launch(target).await;
    if !seen.is_open_to_launch() {
        return adopt(driving, target, &seen, into).await;
    }
    // Asked again, because a receiver may answer and end at any moment before.
    if run.has_answered(name) {
        return Ok(None);
    }
    make_room(site, run, name, &seen).await?;
    let receiver = match (into, driving.record.sessions.get(name)) {
        (Some(into), _) => into.record(state, name, seen.receiver.as_ref())?,
        (None, Some(kept)) => enter(driving, target, host, &kept.id, seen.receiver.as_ref()).await?,
        (None, None) => open(driving, target, host).await?,
    };
    driving.board.update(name, |report| *report = receiver.report());
    Ok(Some(Launched { is_owed_a_prompt: receiver.saved.awaits_paste, receiver: Some(receiver) }))
}

/// Resumes the session `id`, unless it has been opened since the last look, or is being.
async fn enter(
    driving: &Driving<'_>,
    target: &Target,
    host: Option<&Host>,
    id: &str,
    earlier: Option<&Receiver>,
) -> Result<Receiver> {
    let &Driving { site, run, state, options, .. } = driving;
    let poll = Poll::within(options.blocked_timeout.min(options.timeout));
    loop {
        run.refuse_if_aborted()?;
        let turn = take_turn(site).await?;
        let in_the_way = match locate(site, target, &recorded(site, target, id)?).await? {
            Whereabouts::Closed => return open(driving, target, host).await,
            Whereabouts::Open(mut agent) => {
                return Occupant::of(&mut agent).await?.record(state, target.name(), earlier);
            }
            Whereabouts::Opening(error) => error,
        };
        drop(turn);
        if poll.remaining().is_zero() {
            return Err(in_the_way);
        }
        tokio::time::sleep(OPENING_CHECKS).await;
    }
}

/// Goes on with a receiver that is there, or may be.
async fn adopt(
    driving: &Driving<'_>,
    target: &Target,
    seen: &Observation,
    into: Option<&Occupant>,
) -> Result<Option<Launched>> {
    let (name, &Driving { site, run, record, state, .. }) = (target.name(), driving);
    let (mut receiver, is_running) = (seen.receiver.clone(), seen.standing.presence == Presence::Running);
    let is_it = |into: &Occupant| receiver.as_ref().is_some_and(|it| into.is(it.surface(), it.saved.agent.as_ref()));
    if is_running && !seen.has_answered() && !into.is_none_or(is_it) {
        return Err(Error::new(ErrorKind::Conflict, "it has a running receiver in another tab")
            .with_hint("close that tab first"));
    }
    if let Some(Receiver { saved, .. }) = receiver.as_mut().filter(|it| is_running && !it.saved.is_enrolled) {
        enrol(site, run, record, target, None, saved);
        // Without it, a later launch only enrols it again.
        let _ = state.save_receiver(name, saved);
    }
    let is_resent = driving.options.resend.iter().any(|written| run.target_named(written) == Ok(name));
    let is_owed_a_prompt = match receiver.as_ref().filter(|_| !seen.has_answered()) {
        Some(it) if it.saved.message_under_way().is_some() => true,
        Some(it) if is_resent => it.shown_in().is_some() || Trail::leads_to_a_channel(site, it).await,
        _ => false,
    };
    // In rounds, one that has answered is given its part again.
    if is_resent && !is_owed_a_prompt && !(seen.has_answered() && run.is_in_review()) {
        let why = "it has answered, or has no channel and is in no tab that we know";
        site.voice.tell(Event::Warning(format!("--resend is not used for {name}: {why}")));
    }
    let is_watched = is_running || receiver.is_some();
    let report = seen.report(false, &driving.board.redactor).await;
    // A host that does not answer gets the time that a watch gives it.
    let may_pass = seen.host_is_silent() && report.state.has_failed();
    let report = receiver.as_ref().filter(|_| may_pass).map_or(report, Receiver::report);
    if is_watched || !seen.has_answered() {
        driving.board.update(name, |shown| *shown = report);
    }
    Ok(is_watched.then_some(Launched { receiver, is_owed_a_prompt }))
}

async fn open(driving: &Driving<'_>, target: &Target, host: Option<&Host>) -> Result<Receiver> {
    let (name, &Driving { run, state, .. }) = (target.name(), driving);
    let host = host.filter(|host| host.info().capabilities.shows_tabs).ok_or_else(|| {
        Error::new(ErrorKind::Unavailable, "it has no receiver, and no host that shows tabs is selected")
            .with_hint("run `launch` again")
    })?;
    let mut launch = plan_launch(driving.site, run, target, driving.record)?;
    add_hosts_arguments(driving.site, host, name, &mut launch, &driving.record.cwd).await;
    equip(driving.site, name, &mut launch, &driving.record.cwd).await;
    let spec = announce(driving.site, name, &launch, &driving.record.cwd, driving.options);
    let spec = spec.title(run.offer.title_of(name)).name(state.tab_name(name)).shell_wait(SHELL_WAIT);
    let spec = driving.split().into_iter().fold(spec, TabSpec::split);
    let is_host_named = named_backend(driving.site, driving.options, driving.record).is_some();
    let spec = spec.needs_its_window(launch.bypasses_approvals && !is_host_named);
    driving.board.update(name, |report| report.command = Some(launch.shown.clone()));
    let mut relaunches = 0;
    let tab = loop {
        run.refuse_if_aborted()?;
        // Opening a name first closes whatever held it, and fails if that cannot be confirmed.
        match host.open(spec.clone()).await {
            Err(error) if error.is_retry_safe() && relaunches < RELAUNCHES => relaunches += 1,
            Err(error) if error.kind() == ErrorKind::InvalidInput && error.message().ends_with("was not found") => {
                return Err(error.with_hint(driving.site.config.installed_sentence(driving.site.context.vars())));
            }
            opened => break opened?,
        }
    };
    let mut saved = ReceiverRecord::new(Place::Opened { surface: tab.surface().clone() }, Some(&launch.shown));
    run.log(Logged::TargetLaunched { target: name, backend: &host.info().name });
    enrol(driving.site, run, driving.record, target, Some(&launch), &mut saved);
    state.save_receiver(name, &saved)?;
    Ok(Receiver { saved, tab: Some(Ok(tab)) })
}

/// Clears away a receiver that has ended, so that its successor has its place and must answer for itself.
pub(super) async fn make_room(site: &Site, run: &Run, target: &str, seen: &Observation) -> Result<()> {
    if seen.leaves_tab_in_use().await {
        return Err(Error::new(ErrorKind::Conflict, "its agent has ended, but its tab is still in use")
            .with_hint("close that tab, then run `launch` again"));
    }
    if let Some(receiver) = &seen.receiver {
        receiver.dismiss(site, target).await?;
    }
    if seen.standing.presence == Presence::Ended {
        run.clear_markers(target).await?;
    }
    Ok(())
}
