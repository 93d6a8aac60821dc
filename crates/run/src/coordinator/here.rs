//! Making the caller's own terminal a receiver.

use std::path::Path;
use std::process::Command;

use handover_display_core::process::ProcessId;
use handover_display_core::{Error, ErrorKind, Finding, Result};

use crate::Handover;
use crate::receiver::{Place, Receiver, ReceiverRecord};
use crate::record::RunState;

impl Handover {
    /// Records this process as the target's receiver, and returns the command that it must become.
    #[doc(hidden)]
    pub async fn receive_here(&self, run_dir: &Path, target: &str, through_shell: bool) -> Result<Command> {
        let run = self.load(run_dir)?;
        run.refuse_if_aborted()?;
        let mut record = self.record_or_unknown(&run)?;
        let target = record.admit(&run, target)?;
        let launch = self.plan_launch(&run, &target, &record.cwd)?;
        let taken = |why: &str| {
            Error::new(ErrorKind::Conflict, format!("{} {why}", target.name())).with_hint("`status` shows where it is")
        };

        // Without a state directory there is nothing to check against, and this must still work.
        let state = RunState::of(&self.context, &run).ok();
        let lock = match &state {
            Some(state) => match state.lock_target(target.name()).await {
                Err(error) if error.kind() == ErrorKind::Conflict => return Err(error),
                lock => lock.ok(),
            },
            None => None,
        };
        let state = state.filter(|_| lock.is_some());
        let earlier = match &state {
            Some(state) => Receiver::find(self, state, target.name()).await?,
            None => None,
        };
        if let Some(earlier) = &earlier
            && earlier.is_live().await?
        {
            return Err(taken("has a running receiver already"));
        }
        if run.has_answered(target.name()) {
            return Err(taken("has answered already"));
        }
        let command = self.announce(&target, &launch, &record.cwd, through_shell).into_local_command(&self.context)?;
        if let Some(earlier) = earlier {
            earlier.close().await?;
            run.clear_markers(target.name()).await?;
        }
        if let (Some(state), Some(process)) = (state, ProcessId::of(self.context.pid())) {
            let surface = self.probe().await.iter().find_map(Finding::own_tab).cloned();
            if state.record()?.is_none() {
                state.save(&record)?;
            }
            state.save_receiver(
                target.name(),
                &ReceiverRecord::new(Place::Here { process, surface }, Some(&launch.shown)),
            )?;
        }
        Ok(command)
    }
}
