//! Making the caller's own terminal a receiver.

use std::process::Command;

use handover_agents::launch::Target;
use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Finding, Result};
use handover_sys::Held;

use super::additions::equip;
use super::command::{announce, plan_launch};
use super::enrolling::enrol;
use super::session::{Whereabouts, locate, recorded, take_turn};
use super::target::make_room;
use crate::directory::{Logged, Run};
use crate::observer::{Observer, Presence};
use crate::site::Site;
use crate::source::{hold_if_limited, tell_limited};
use crate::state::{Place, ReceiverRecord, Record, RunState};
use crate::{Event, LaunchOptions};

pub(crate) async fn receive_here(site: &Site, run: &Run, target: &str, options: &LaunchOptions) -> Result<Command> {
    run.refuse_if_aborted()?;
    let mut record = Record::of(&site.context, run);
    let target = record.admit(run, target)?;
    record.choose_models(run, &options.models, &[target.name()])?;
    let (name, mut launch) = (target.name(), plan_launch(site, run, &target, &record)?);
    let taken = |why: &str| {
        Err(Error::new(ErrorKind::Conflict, format!("{name} {why}")).with_hint("`status` shows where it is"))
    };

    // Without a state directory there is nothing to check against, and this must still work.
    let (state, _locks) = match lock(site, run, name).await {
        Err(error) if error.kind() == ErrorKind::Conflict => return Err(error),
        locked => locked.ok().unzip(),
    };
    let seen = Observer::new(site, state.as_ref(), Some(run)).look_to_launch(&target).await;
    if seen.standing.presence == Presence::Running && !seen.is_open_to_launch() {
        return taken("has a running receiver already");
    } else if run.has_answered(name) {
        return taken("has answered already");
    } else if !seen.is_open_to_launch() {
        return taken(&format!("may have a receiver: {}", seen.why_not_at_work().unwrap_or_default()));
    }
    let _turn = match record.sessions.get(name) {
        Some(kept) => Some(require_closed(site, &target, &kept.id).await?),
        None => None,
    };
    equip(site, name, &mut launch, &record.cwd).await;
    let command = site.registry.local_command(&site.context, announce(site, name, &launch, &record.cwd, options))?;
    make_room(site, run, name, &seen).await?;
    if let (Some(state), Some(process)) = (state, ProcessId::of(site.context.pid())) {
        let surface = site.probe().await.iter().find_map(Finding::own_tab).cloned();
        let is_current = |saved: Record| saved.run_dir == run.dir && saved.models == record.models;
        if !state.record().is_ok_and(|saved| saved.is_some_and(is_current)) {
            state.save(&record)?;
        }
        let mut saved = ReceiverRecord::new(Place::Here { process, surface }, Some(&launch.shown));
        enrol(site, run, &record, &target, Some(&launch), &mut saved);
        state.save_receiver(name, &saved)?;
        run.log(Logged::TargetLaunched { target: name, backend: "here" });
    }
    let risks = [hold_if_limited(site, run, options).await, tell_limited(site, run).await];
    risks.into_iter().flatten().for_each(|risk| site.voice.tell(Event::Warning(risk)));
    Ok(command)
}

/// Nobody else resumes it until the result is dropped.
async fn require_closed(site: &Site, target: &Target, id: &str) -> Result<Held> {
    let (turn, session) = (take_turn(site).await?, recorded(site, target, id)?);
    match locate(site, target, &session).await? {
        Whereabouts::Closed => Ok(turn),
        Whereabouts::Opening(error) => Err(error),
        Whereabouts::Open(_) => Err(Error::new(ErrorKind::Conflict, format!("{} is open", session.name()))
            .with_hint("`launch` without --here gives it the prompt")),
    }
}

async fn lock(site: &Site, run: &Run, target: &str) -> Result<(RunState, [Held; 2])> {
    let state = RunState::of(&site.context, run)?;
    let locks = [state.keep().await?, state.lock_target(target).await?];
    Ok((state, locks))
}
