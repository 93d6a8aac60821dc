//! Where a handover takes place: the caller, the hosts, the agents, and who is told.

use std::path::Path;

use handover_agents::launch::Config;
use handover_display_core::{Context, ErrorKind, Finding, Preference, Probe, Registry, Result, Surface, Tab};
use handover_roster::Roster;
use handover_sys::Redactor;

use crate::directory::Run;
use crate::voice::Voice;

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) context: Context,
    pub(crate) registry: Registry,
    pub(crate) config: Config,
    pub(crate) voice: Voice,
}

impl Site {
    pub(crate) fn load(&self, run_dir: impl AsRef<Path>) -> Result<Run> {
        Run::load(&self.context.cwd().join(run_dir))
    }

    /// The backend that the user has chosen for all that they do.
    pub(crate) fn usual_backend(&self) -> Option<String> {
        Preference::of(&self.context).backend.or(self.config.backend().map(str::to_owned))
    }

    /// Probes every host that the caller may be in, a plugin that the user has chosen included.
    pub(crate) async fn probe(&self) -> Vec<Finding> {
        self.registry.probe_for(&self.context, &Preference::backend(self.usual_backend())).await
    }

    pub(crate) async fn tab(&self, surface: &Surface) -> Result<Tab> {
        self.registry.tab(&self.context, surface).await
    }

    /// The tab for a handle, a name, or a full id on the hosts that the caller is in or can reach.
    pub(crate) async fn find_tab(&self, findings: &[Finding], id: &str) -> Result<Tab> {
        let mut result = self.registry.find(&self.context, id).await;
        let attached = findings.iter().filter(|finding| matches!(finding.probe, Probe::Attached { .. }));
        let available = findings
            .iter()
            .filter(|finding| matches!(finding.probe, Probe::Available { .. } | Probe::Unwatched { .. }));
        for finding in attached.chain(available) {
            if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) || id.starts_with("hd1.") {
                break;
            }
            result = self.registry.connect(&self.context, &finding.backend, None).await?.resolve(id).await;
        }
        result
    }

    pub(crate) fn roster(&self) -> Roster {
        Roster::with_config(self.context.clone(), self.registry.clone(), self.config.clone())
    }

    pub(crate) fn redactor(&self) -> Redactor {
        self.config.redactor(self.context.vars())
    }
}
