//! Making the caller's own terminal a receiver.

use std::path::Path;
use std::process::Command;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Finding, Result};

use crate::directory::Logged;
use crate::observer::Presence;
use crate::state::{Place, ReceiverRecord, RunState};
use crate::{Handover, LaunchOptions};

impl Handover {
    /// Records this process as the target's receiver, and returns the command that it must become.
    #[doc(hidden)]
    pub async fn receive_here(&self, run_dir: &Path, target: &str, options: &LaunchOptions) -> Result<Command> {
        let run = self.load(run_dir)?;
        run.refuse_if_aborted()?;
        let mut record = self.record_or_unknown(&run);
        let target = record.admit(&run, target)?;
        let (name, launch) = (target.name(), self.plan_launch(&run, &target, &record)?);
        let taken = |why: &str| {
            Err(Error::new(ErrorKind::Conflict, format!("{name} {why}")).with_hint("`status` shows where it is"))
        };

        // Without a state directory there is nothing to check against, and this must still work.
        let state = RunState::of(&self.context, &run).ok();
        let lock = match &state {
            Some(state) => {
                match async { Ok::<_, Error>((state.keep().await?, state.lock_target(name).await?)) }.await {
                    Err(error) if error.kind() == ErrorKind::Conflict => return Err(error),
                    lock => lock.ok(),
                }
            }
            None => None,
        };
        let state = state.filter(|_| lock.is_some());
        let seen = self.observer(state.as_ref(), Some(&run)).look_to_launch(&target).await;
        match seen.standing.presence {
            Presence::Running if !seen.is_open_to_launch() => return taken("has a running receiver already"),
            _ if run.has_answered(name) => return taken("has answered already"),
            _ if !seen.is_open_to_launch() => {
                return taken(&format!("may have a receiver: {}", seen.why_not_at_work().unwrap_or_default()));
            }
            _ => {}
        }
        let command = self.announce(&target, &launch, &record.cwd, options).into_local_command(&self.context)?;
        self.make_room(&run, name, &seen).await?;
        if let (Some(state), Some(process)) = (state, ProcessId::of(self.context.pid())) {
            let surface = self.probe().await.iter().find_map(Finding::own_tab).cloned();
            if !state.record().is_ok_and(|saved| saved.is_some_and(|saved| saved.run_dir == run.dir)) {
                state.save(&record)?;
            }
            state.save_receiver(name, &ReceiverRecord::new(Place::Here { process, surface }, Some(&launch.shown)))?;
            run.log(Logged::TargetLaunched { target: name, backend: "here" });
        }
        Ok(command)
    }
}
