//! What `prune` must know of a folder and of receivers before they go. A host is asked once, and not for each run.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use handover_agents::launch::Target;
use handover_display_core::{Surface, Tab};
use handover_sys::Result;
use handover_sys::files::{self, failed};
use nix::unistd::{AccessFlags, access};

use super::abort::{close_receivers, receivers_of};
use crate::directory::Run;
use crate::observer::{Depth, Observation, Observer, Presence};
use crate::site::Site;
use crate::state::RunState;

/// The receivers of the runs that may go.
pub(super) struct Leftovers<'a> {
    site: &'a Site,
    gone: HashSet<Surface>,
}

impl<'a> Leftovers<'a> {
    pub(super) async fn of(site: &'a Site, states: Vec<&RunState>) -> Self {
        let surfaces_of = |state: &RunState| {
            let surface = |name: String| state.receiver(&name).ok()??.place.surface().cloned();
            state.target_names().into_iter().filter_map(surface).collect::<Vec<_>>()
        };
        let surfaces: Vec<_> = states.into_iter().flat_map(surfaces_of).collect();
        Self { site, gone: site.registry.gone_among(&site.context, &surfaces).await }
    }

    /// The host has no say about one that is seen to run.
    pub(super) async fn look(&self, state: &RunState, run: Option<&Run>, name: &str) -> Observation {
        let target = state.record().ok().flatten().map_or_else(|| Target::named(name), |record| record.target(name));
        let observer = Observer::new(self.site, Some(state), run).knowing(&self.gone);
        let seen = observer.look(&target, Depth::Process).await;
        let tab = seen.receiver.as_ref().and_then(|receiver| receiver.shown_in());
        let is_in_view = !tab.is_some_and(|tab| self.gone.contains(tab.surface()));
        let is_at_work = seen.standing.presence == Presence::Running && is_in_view;
        if is_at_work { seen } else { observer.look_when_settled(&target).await }
    }

    /// Closes what is left of their tabs.
    pub(super) async fn close(&self, state: &RunState) -> Result<()> {
        // A tab that only a person has closed still has its record, and on some hosts its terminal.
        let was_closed = |tab: &mut Result<Tab>| {
            tab.as_ref().is_ok_and(|tab| tab.record().is_none() && self.gone.contains(tab.surface()))
        };
        let mut receivers = receivers_of(self.site, state).await;
        for (_, receiver) in &mut receivers {
            receiver.tab.take_if(was_closed);
        }
        close_receivers(self.site, state, &receivers).await
    }
}

/// The age of the newest file below `folder`, locks aside. It is an error if part of it could not be removed.
pub(super) fn age_of(folder: &Path) -> Result<Duration> {
    access(folder, AccessFlags::W_OK).map_err(|errno| failed("remove", folder)(errno.into()))?;
    let mut youngest = Duration::MAX;
    for path in files::entries(folder)? {
        youngest = youngest.min(match path.symlink_metadata() {
            Ok(entry) if entry.is_dir() => age_of(&path)?,
            _ if files::name(&path).ends_with(".lock") || files::name(&path) == ".gitignore" => Duration::MAX,
            _ => files::age(&path),
        });
    }
    Ok(youngest)
}
