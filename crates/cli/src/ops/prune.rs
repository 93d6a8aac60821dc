//! `prune`: one age limit for all that we store.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_agents::checkpoint;
use handover_brief::note::{notes_of, prune_replaced};
use handover_ledger::Ledger;
use handover_run::Pruned;
use handover_sys::git::project_of;
use handover_sys::{Result, Sweep};
use serde::Serialize;

use super::App;

/// What `prune` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub(crate) runs: Pruned,
    /// All else that was cleared, or would be.
    pub(crate) cleared: Vec<PathBuf>,
    /// What stays although it is old, or could not be cleared.
    pub(crate) left: Vec<Left>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Left {
    pub(crate) path: PathBuf,
    pub(crate) reason: String,
}

pub(crate) async fn prune(app: &App, out_root: Option<&Path>, days: u32, dry_run: bool) -> Result<Report> {
    let (handover, vars) = (app.handover()?, app.context.vars());
    let project = project_of(app.context.cwd(), vars);
    let mut sweep = Sweep::new(Duration::from_secs(u64::from(days) * 24 * 3600), dry_run);
    let runs = handover.prune(out_root, &mut sweep).await?;
    prune_replaced(&project, vars, &mut sweep);
    Ledger::in_project(&project, vars).prune(&mut sweep);

    // Last, because a checkpoint stays for as long as anything that stays names it.
    let mut named_in = notes_of(&project, vars);
    named_in.retain(|note| !sweep.removed.contains(note));
    let kept_runs = handover.known_runs().into_iter().chain(runs.kept.iter().map(|kept| kept.run_dir.clone()));
    let kept_runs = kept_runs.chain(handover.runs(None)?.into_iter().map(|run| run.run_dir));
    let (kept_runs, removed): (BTreeSet<_>, _) = (kept_runs.collect(), runs.removed.iter().cloned().collect());
    named_in.extend(kept_runs.difference(&removed).map(|run| run.join("handoff.json")));
    let checkpoints = checkpoint::folder_of(&project, vars);
    named_in.extend(handover_integration::hooks::prune(&checkpoints, vars, &mut sweep));
    checkpoint::prune(&checkpoints, &named_in, &mut sweep);

    let left = sweep.kept.into_iter().map(|(path, reason)| Left { path, reason }).collect();
    Ok(Report { runs, cleared: sweep.removed, left })
}
