//! One target: adopting its receiver, or starting it once.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Host, Result, TabSpec};
use handover_roster::Enrolment;

use super::additions::{add_hosts_arguments, equip};
use super::command::{announce, plan_launch};
use super::driving::Driving;
use super::host::named_backend;
use super::paste::Destination;
use crate::Event;
use crate::directory::{Logged, Run};
use crate::observer::{Observation, Presence, Receiver};
use crate::state::{Place, ReceiverRecord};

/// A program that never started is relaunched this often.
const RELAUNCHES: usize = 2;
/// Long enough for an ordinary shell to say that a program is missing. A slower one is watched.
const SHELL_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Launched {
    /// Absent for an agent that somebody started by hand.
    pub(super) receiver: Option<Receiver>,
    pub(super) must_paste: bool,
}

/// Adopts or starts the target's receiver.
pub(super) async fn launch(
    driving: &Driving<'_>,
    target: &Target,
    host: Option<&Host>,
    into: Option<&Destination>,
) -> Result<Option<Launched>> {
    let (name, &Driving { run, state, .. }) = (target.name(), driving);
    let _lock = state.lock_target(name).await?;
    let seen = driving.observer().look_to_launch(target).await;
    if !seen.is_open_to_launch() {
        let receiver = seen.receiver.clone();
        let is_elsewhere =
            |into: &Destination| receiver.as_ref().and_then(Receiver::surface) != Some(into.tab.surface());
        if seen.standing.presence == Presence::Running && !seen.has_answered() && into.is_some_and(is_elsewhere) {
            return Err(Error::new(ErrorKind::Conflict, "it has a running receiver in another tab")
                .with_hint("close that tab first"));
        }
        let is_resent = driving.options.resend.iter().any(|written| run.target_named(written) == Ok(name));
        let must_paste = is_resent && !seen.has_answered() && receiver.as_ref().and_then(Receiver::shown_in).is_some();
        if is_resent && !must_paste {
            let warning = format!("--resend is not used for {name}: it has answered, or is in no tab that we know");
            driving.site.voice.tell(Event::Warning(warning));
        }
        let is_watched = seen.standing.presence == Presence::Running || receiver.is_some();
        let report = seen.report(false, &driving.board.redactor).await;
        // A host that does not answer gets the time that a watch gives it.
        let may_pass = seen.host_is_silent() && report.state.has_failed();
        let report = receiver.as_ref().filter(|_| may_pass).map_or(report, Receiver::report);
        if is_watched || !seen.has_answered() {
            driving.board.update(name, |shown| *shown = report);
        }
        return Ok(is_watched.then_some(Launched { receiver, must_paste }));
    }
    // Asked again, because a receiver may answer and end at any moment before.
    if run.has_answered(name) {
        return Ok(None);
    }
    make_room(run, name, &seen).await?;
    let receiver = match into {
        Some(into) => into.record(state, name)?,
        None => open(driving, target, host).await?,
    };
    driving.board.update(name, |report| *report = receiver.report());
    Ok(Some(Launched { receiver: Some(receiver), must_paste: into.is_some() }))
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
    let saved = ReceiverRecord::new(Place::Opened { surface: tab.surface().clone() }, Some(&launch.shown));
    run.log(Logged::TargetLaunched { target: name, backend: &host.info().name });
    state.save_receiver(name, &saved)?;
    let mut enrolment = Enrolment::new(target, launch.agent, &run.dir, &driving.record.cwd);
    enrolment.surface = Some(tab.surface().clone());
    // Without it, the agent is still listed under its own name.
    let _ = driving.site.roster().enrol(&enrolment);
    Ok(Receiver { saved, tab: Some(Ok(tab)) })
}

/// Clears away a receiver that has ended, so that its successor has its place and must answer for itself.
pub(super) async fn make_room(run: &Run, target: &str, seen: &Observation) -> Result<()> {
    if seen.leaves_tab_in_use().await {
        return Err(Error::new(ErrorKind::Conflict, "its agent has ended, but its tab is still in use")
            .with_hint("close that tab, then run `launch` again"));
    }
    if let Some(receiver) = &seen.receiver {
        receiver.close().await?;
    }
    if seen.standing.presence == Presence::Ended {
        run.clear_markers(target).await?;
    }
    Ok(())
}
