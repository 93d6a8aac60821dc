//! The state of a tab's program, from its host's word and its own notes, on a host that may suspend it too.

use super::Tab;
use crate::launch::{Launch, Progress};
use crate::process::Life;
use crate::{Health, Result};

impl Tab {
    /// The state of the program, which for a tab that we opened comes from its own process.
    pub async fn health(&self) -> Result<Health> {
        self.health_by(|| self.host_health()).await
    }

    pub(super) async fn health_by<F: Future<Output = Result<Health>>>(
        &self,
        ask_host: impl Fn() -> F,
    ) -> Result<Health> {
        // An exit that is noted while the host answers may be the host's own doing, a moment after that answer.
        let noted_before = self.host.customs.suspends().then(|| self.progress());
        let mut shown = ask_host().await?;
        let noted = self.progress();
        if noted_before.is_some_and(|before| before != noted) {
            shown = ask_host().await?;
        }
        Ok(self.health_from(shown, noted))
    }

    /// From what the host has `shown`, and what the tab has `noted` since.
    pub(super) fn health_from(&self, shown: Health, noted: Option<Progress>) -> Health {
        match (shown, noted) {
            (Health::Gone | Health::Suspended, _) | (_, None) => shown,
            (Health::Running, Some(noted)) if self.has_outlived(&noted) => Health::Suspended,
            (_, Some(Progress { exit_code: code @ Some(_), .. })) => Health::Exited { code },
            (Health::Running, Some(Progress { running: false, .. })) => Health::Starting,
            _ => shown,
        }
    }

    /// Whether its host has suspended the program that we started, and has since put a shell there to resume it in.
    /// [`health`](Self::health) and [`program_life`](Self::program_life) are then that shell's.
    pub fn was_woken(&self) -> bool {
        self.progress().is_some_and(|progress| progress.woken)
    }

    /// As `exit_code`, unless the program only ended because its host suspended it.
    pub(super) async fn final_exit_code(&self) -> Option<i32> {
        let code = self.exit_code()?;
        let is_suspended = self.host.customs.suspends() && self.health().await == Ok(Health::Suspended);
        (!is_suspended).then_some(code)
    }

    pub(super) fn is_between_runs(&self) -> bool {
        self.host.customs.suspends() && self.progress().is_some_and(|noted| self.has_outlived(&noted))
    }

    /// Whether the script's last run has ended in a tab that can be woken. If its terminal runs, another is due.
    fn has_outlived(&self, noted: &Progress) -> bool {
        let has_ended = |launch: &Launch| noted.pid.is_some() && launch.root(noted) == Err(Life::Ended);
        self.host.customs.suspends() && self.launch.as_ref().is_some_and(has_ended)
    }
}
