//! One target: adopting its receiver, or starting it once.

use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Host, Result, Tab};

use super::Coordinator;
use crate::TargetReport;
use crate::directory::Logged;
use crate::receiver::{Place, Receiver, ReceiverRecord};
use crate::record::RunState;

/// A program that never started is relaunched this often.
const RELAUNCHES: usize = 2;
/// Long enough for an ordinary shell to say that a program is missing. A slower one is watched.
const SHELL_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Launched {
    pub(super) receiver: Receiver,
    pub(super) must_paste: bool,
}

impl Coordinator<'_> {
    /// Adopts or starts the target's receiver. A failure goes on the board.
    pub(super) async fn launch(
        &self,
        target: &Target,
        state: &RunState,
        host: Option<&Host>,
        pasted: Option<&Tab>,
    ) -> Option<Launched> {
        match self.try_launch(target, state, host, pasted).await {
            Ok(Some(launched)) => {
                self.update(target.name(), |report| *report = TargetReport::running(&launched.receiver));
                Some(launched)
            }
            Ok(None) => None,
            Err(mut error) => {
                if error.kind() == ErrorKind::InvalidInput && error.message().ends_with("was not found") {
                    error = error.with_hint(self.handover.config.installed_sentence(self.handover.context.vars()));
                }
                self.update(target.name(), |report| report.fail(&error));
                None
            }
        }
    }

    async fn try_launch(
        &self,
        target: &Target,
        state: &RunState,
        host: Option<&Host>,
        pasted: Option<&Tab>,
    ) -> Result<Option<Launched>> {
        let (name, run) = (target.name(), &self.run);
        let _lock = state.lock_target(name).await?;
        let is_resent = self.options.resend.iter().any(|written| run.target_named(written) == Ok(name));
        let earlier = Receiver::find(self.handover, state, name).await?;
        if let Some(receiver) = &earlier
            && receiver.is_live().await?
        {
            if pasted.is_some_and(|tab| receiver.surface() != Some(tab.surface())) {
                return Err(Error::new(ErrorKind::Conflict, "it has a running receiver in another tab")
                    .with_hint("close that tab first"));
            }
            return Ok(Some(Launched { must_paste: is_resent && receiver.tab.is_some(), receiver: receiver.clone() }));
        }
        // Asked only now, because a receiver may answer and end at any moment before.
        if run.has_answered(name) {
            return Ok(None);
        }
        if let Some(receiver) = earlier {
            receiver.close().await?;
            run.clear_markers(name).await?;
        }
        if let Some(tab) = pasted {
            let receiver = Receiver {
                place: Place::Pasted { surface: tab.surface().clone() },
                command: None,
                tab: Some(tab.clone()),
            };
            return Ok(Some(Launched { receiver, must_paste: true }));
        }
        let host = host.filter(|host| host.info().capabilities.shows_tabs).ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "it has no receiver, and no host that shows tabs is selected")
                .with_hint("run `launch` again")
        })?;
        let launch = self.handover.plan_launch(run, target, &self.record.cwd)?;
        let spec = self.handover.announce(target, &launch, &self.record.cwd, !self.options.no_shell);
        let spec = spec.title(run.offer.title_of(name)).name(state.tab_name(name)).shell_wait(SHELL_WAIT);
        self.update(name, |report| report.command = Some(launch.shown.clone()));
        let mut relaunches = 0;
        let tab = loop {
            run.refuse_if_aborted()?;
            // Opening a name first closes whatever held it, and fails if that cannot be confirmed.
            match host.open(spec.clone()).await {
                Err(error) if error.is_retry_safe() && relaunches < RELAUNCHES => relaunches += 1,
                opened => break opened?,
            }
        };
        run.log(Logged::TargetLaunched { target: name, backend: &host.info().name });
        let place = Place::Opened { surface: tab.surface().clone() };
        state.save_receiver(name, &ReceiverRecord::new(place.clone(), Some(&launch.shown)))?;
        Ok(Some(Launched {
            receiver: Receiver { place, command: Some(launch.shown), tab: Some(tab) },
            must_paste: false,
        }))
    }
}
