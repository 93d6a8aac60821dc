//! Making each fault happen.

use std::fs;

use super::project::Project;
use super::{Fault, HandoverPlan};
use crate::batch::Batch;
use crate::hosts::Host;
use crate::processes::{self, is_alive, soon};
use crate::tabs::UsersTab;

/// Applies the plan's fault, and tells whether there was anything for it to hit.
pub(super) fn strike<H: Host>(
    batch: &Batch<H>,
    plan: &HandoverPlan,
    project: &mut Project,
    source: &UsersTab,
    coordinator: Option<i32>,
) -> bool {
    let (world, victim) = (&batch.world, project.targets[0].clone());
    let agent = project.live_agents(&victim).pop();
    let kill_agent = || agent.filter(|pid| processes::end(world, *pid));
    match plan.fault {
        Fault::None => return false,
        Fault::SilentReceiver => {}
        Fault::KillCoordinator => return coordinator.is_some_and(|pid| processes::end(world, pid)),
        Fault::KillReceiver | Fault::SlowExitHook => return kill_agent().is_some(),
        Fault::ExitIntoShell => {
            // A first attempt may run out of time just after its paste, which the shell would then read in its place.
            soon(|| !project.has_logged("prompt_pasted") || project.record(&victim, "asked").exists());
            return kill_agent().is_some();
        }
        Fault::ReuseReceiversId => return kill_agent().inspect(|pid| batch.reuse_id(*pid)).is_some(),
        Fault::CloseReceiversTab => {
            let was_open = batch.close_tabs_of(&victim);
            soon(|| !was_open || agent.is_none_or(|pid| !is_alive(pid, &world.path(""))));
            return was_open;
        }
        Fault::CloseSourcesTab => {
            // One turn at the host, so that no restart gives the id to another tab in between.
            let host = batch.host.read().unwrap();
            if batch.has_lost_its_tabs() || !source.is_open() {
                return false;
            }
            host.close(world, &source.id);
            soon(|| !source.is_open());
        }
        Fault::StartEditor => return source.start_editor(world),
        Fault::RenameProject => {
            let renamed = project.folder.with_extension("renamed");
            fs::rename(std::mem::replace(&mut project.folder, renamed.clone()), renamed).unwrap();
        }
        Fault::TruncateMarker => {
            let markers: Vec<_> = project.markers().into_iter().filter(|marker| marker.exists()).collect();
            let marker = markers.get(plan.choice % markers.len().max(1));
            return marker.and_then(|marker| fs::File::options().write(true).open(marker).ok()).is_some_and(|file| {
                let closing_brace = file.metadata().unwrap().len() - 2;
                file.set_len(plan.choice as u64 % closing_brace).is_ok()
            });
        }
        Fault::FillDisk => return fs::write(project.out_root().join("filler"), vec![1; 512 << 10]).is_err(),
        Fault::KillServer => batch.crash_the_server(false),
        Fault::ReuseServersId => batch.crash_the_server(true),
        Fault::DeleteSocket => {
            return batch.host.write().unwrap().take_socket_away(world, plan.choice.is_multiple_of(2));
        }
        Fault::LoseState => batch.spoil_the_state(r#"mv "$state" ../lost && rm -rf ../lost"#),
        Fault::EmptyState => {
            batch.spoil_the_state(r#"find "$state" -type f | while read -r file; do true >"$file"; done"#)
        }
    }
    true
}
