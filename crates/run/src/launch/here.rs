//! Making the caller's own terminal a receiver.

use std::process::Command;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Finding, Result};
use handover_sys::Held;

use super::additions::equip;
use super::command::{announce, plan_launch};
use super::enrolling::enrol;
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
    equip(site, name, &mut launch, &record.cwd).await;
    let command = site.registry.local_command(&site.context, announce(site, name, &launch, &record.cwd, options))?;
    make_room(site, run, name, &seen).await?;
    if let (Some(state), Some(process)) = (state, ProcessId::of(site.context.pid())) {
        let surface = site.probe().await.iter().find_map(Finding::own_tab).cloned();
        if !state.record().is_ok_and(|saved| saved.is_some_and(|saved| saved.run_dir == run.dir)) {
            state.save(&record)?;
        }
        let mut saved = ReceiverRecord::new(Place::Here { process, surface }, Some(&launch.shown));
        enrol(site, run, &record, &target, &mut saved);
        state.save_receiver(name, &saved)?;
        run.log(Logged::TargetLaunched { target: name, backend: "here" });
    }
    hold_if_limited(site, run).await;
    tell_limited(site, run).await.into_iter().for_each(|risk| site.voice.tell(Event::Warning(risk)));
    Ok(command)
}

async fn lock(site: &Site, run: &Run, target: &str) -> Result<(RunState, [Held; 2])> {
    let state = RunState::of(&site.context, run)?;
    let locks = [state.keep().await?, state.lock_target(target).await?];
    Ok((state, locks))
}
