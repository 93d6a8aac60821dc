//! `prune`: one age limit for all that we store.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_agents::sessions::prune_checkpoints;
use handover_brief::note::{notes_of, prune_replaced};
use handover_display_core::Result;
use handover_ledger::Ledger;
use handover_run::internal::Pruned;
use handover_sys::Sweep;
use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use serde::Serialize;

use crate::app::App;
use crate::output::Exit;

/// What `prune` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Report {
    #[serde(flatten)]
    runs: Pruned,
    /// All else that was cleared, or would be.
    cleared: Vec<PathBuf>,
    /// What stays although it is old, or could not be cleared.
    left: Vec<Left>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Left {
    path: PathBuf,
    reason: String,
}

pub(super) async fn run(app: &App, out_root: Option<&Path>, days: u32, dry_run: bool) -> Result<Exit> {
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
    named_in.extend(kept_runs.filter(|run| !runs.removed.contains(run)).map(|run| run.join("handoff.json")));
    prune_checkpoints(&project, vars, &named_in, &mut sweep);

    let left = sweep.kept.into_iter().map(|(path, reason)| Left { path, reason }).collect();
    let report = Report { runs, cleared: sweep.removed, left };
    app.print(&report, || report.text(dry_run))
}

impl Report {
    fn text(&self, dry_run: bool) -> String {
        let verb = if dry_run { "would remove" } else { "removed" };
        let removed = self.runs.removed.iter().chain(&self.cleared).map(|path| format!("{verb} {}", path.display()));
        let kept_runs = self.runs.kept.iter().map(|kept| (&kept.run_dir, &kept.reason));
        let kept = kept_runs.chain(self.left.iter().map(|left| (&left.path, &left.reason)));
        let kept = kept.map(|(path, reason)| format!("kept {}: {reason}", path.display()));
        let lines: Vec<_> = removed.chain(kept).map(|line| printable_line(&line)).collect();
        if lines.is_empty() { "nothing to remove".to_owned() } else { lines.join("\n") }
    }
}
