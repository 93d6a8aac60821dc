//! Which targets a run's record lets us launch, and where.

use std::collections::BTreeMap;
use std::path::PathBuf;

use handover_agents::launch::Target;
use handover_display_core::{Context, Result};
use handover_sys::git::work_tree_top;

use super::folder::RunState;
use super::records::{Identity, RECORD_VERSION, Record, Source};
use crate::directory::{DEFAULT_OUT_ROOT, Run};

impl Record {
    /// The run's record or, for a run that the state directory does not know, one that trusts nothing in it.
    pub(crate) fn of(context: &Context, run: &Run) -> Self {
        if let Ok(Some(record)) = RunState::of(context, run).and_then(|state| state.record_of(run)) {
            return record;
        }
        // The offer's directory counts only inside the project at hand: the checkout may have moved.
        let (here, vars) = (context.cwd(), context.vars());
        let project = work_tree_top(&run.dir, vars).or_else(|| work_tree_top(here, vars)).unwrap_or_else(|| {
            let beside_runs =
                run.dir.ancestors().nth(3).filter(|top| run.dir.parent() == Some(&top.join(DEFAULT_OUT_ROOT)));
            beside_runs.unwrap_or(here).to_owned()
        });
        let cwd = run.offer.cwd.canonicalize().ok().filter(|cwd| cwd.starts_with(&project)).unwrap_or(project);
        // The offer's wish to close is safe to take: an unproven source is only ever the caller's own tab.
        let reason = "the source is unproven (the state directory has no record of it)".to_owned();
        Self { identity: Identity::of(&run.dir, &run.offer.token), ..Self::new(run, cwd, Source::Unproven { reason }) }
    }

    /// A record that lets nothing be launched.
    pub(crate) fn new(run: &Run, cwd: PathBuf, source: Source) -> Self {
        Self {
            version: RECORD_VERSION,
            run_dir: run.dir.clone(),
            close_source: run.offer.close_current_requested,
            source_holds_other_session: run.offer.source.holds_other_session,
            cwd,
            source,
            ..Self::default()
        }
    }

    /// The target of this name, with the profile that it was recorded with.
    pub(crate) fn target(&self, name: &str) -> Target {
        let mut recorded = self.targets.iter().filter_map(|target| Target::parse(target).ok());
        recorded.find(|target| target.name() == name).unwrap_or_else(|| Target::named(name))
    }

    /// The same with no target that is among `names`.
    pub(crate) fn without<T>(&self, names: &BTreeMap<String, T>) -> Self {
        let is_kept = |target: &&String| target.split('=').next().is_none_or(|name| !names.contains_key(name));
        Self { targets: self.targets.iter().filter(is_kept).cloned().collect(), ..self.clone() }
    }

    /// The recorded targets that are still in the offer.
    pub(crate) fn launchable(&self, run: &Run) -> Result<Vec<Target>> {
        let targets = self.targets.iter().map(|target| Target::parse(target)).collect::<Result<Vec<_>>>()?;
        Ok(targets.into_iter().filter(|target| run.target_names().any(|name| name == target.name())).collect())
    }

    /// Allows a target that a flag named. A bare name keeps the profile that it was recorded with.
    pub(crate) fn admit(&mut self, run: &Run, written: &str) -> Result<Target> {
        let named = Target::parse(written)?;
        run.target_named(named.name())?;
        if let Some(recorded) = self.launchable(run)?.into_iter().find(|target| target.name() == named.name()) {
            if !written.contains('=') {
                return Ok(recorded);
            }
            self.targets.retain(|target| *target != recorded.to_string());
        }
        self.targets.push(named.to_string());
        Ok(named)
    }
}
