//! Giving a run up.

use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use handover_sys::{Error, ErrorKind, Result};

use crate::directory::Run;
use crate::observer::{Depth, Presence};
use crate::receiver::Receiver;
use crate::state::RunState;
use crate::{Handover, Report};

/// A coordinator sees the abort at once, but may be in the middle of opening a tab.
const COORDINATOR_EXIT_WAIT: Duration = Duration::from_secs(60);

impl Handover {
    /// Gives a run up: a late answer is refused, and the tabs that we opened for it are closed.
    ///
    /// It is refused while a receiver that has taken the work is still at it, or may be.
    pub async fn abort(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        let run = self.load(run_dir.as_ref())?;
        if !run.is_aborted() {
            self.refuse_if_at_work(&run).await?;
        }
        self.abort_by_force(&run.dir).await
    }

    /// As [`abort`](Self::abort), even if that ends an agent in the middle of its work.
    pub async fn abort_by_force(&self, run_dir: impl AsRef<Path>) -> Result<Report> {
        let run = self.load(run_dir.as_ref())?;
        run.mark_aborted().await?;
        let _lock = run.hold(Some(COORDINATOR_EXIT_WAIT)).await?;
        if let Ok(state) = RunState::of(&self.context, &run) {
            self.close_receivers(&state).await?;
        }
        self.inspect(&run).await
    }

    async fn refuse_if_at_work(&self, run: &Run) -> Result<()> {
        let (state, record) = (RunState::of(&self.context, run).ok(), self.record_or_unknown(run));
        for name in run.target_names().filter(|name| run.has_answered(name)) {
            let seen = self.observer(state.as_ref(), Some(run)).look(&record.target(name), Depth::Process).await;
            let doing = match seen.standing.presence {
                Presence::Running => "is still running",
                Presence::Unknown => "may still be running",
                Presence::Ended if seen.leaves_tab_in_use().await => "its tab is still in use",
                _ => continue,
            };
            return Err(Error::new(ErrorKind::Refused, format!("{name} has taken the work, and {doing}"))
                .with_hint("pass --force to give the run up and close the tabs that were opened for it"));
        }
        Ok(())
    }

    /// Closes the tabs that we opened for the recorded targets. One failure does not spare the others.
    pub(super) async fn close_receivers(&self, state: &RunState) -> Result<()> {
        let targets = state.target_names();
        let closes = targets.iter().map(|target| async move {
            // A damaged record names no tab.
            match Receiver::find(&self.context, &self.registry, state, target).await {
                Ok(Some(receiver)) => receiver.close().await,
                _ => Ok(()),
            }
        });
        join_all(closes).await.into_iter().collect()
    }
}
