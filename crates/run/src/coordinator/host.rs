//! What a run may launch, and on which host.

use std::collections::BTreeMap;

use handover_agents::launch::{Command, Target};
use handover_display_core::{Error, Finding, Host, Preference, Probe, Result, Selection, Tier, select};
use handover_sys::git::work_tree_top;

use crate::directory::Run;
use crate::handover::parse_target;
use crate::state::{Identity, RECORD_VERSION, Record, RunState, Source};
use crate::{Handover, LaunchOptions};

/// The host on which a run's tabs open.
pub(crate) struct Chosen {
    pub(crate) host: Host,
    pub(crate) tier: Tier,
    /// Why it is one that shows no tab, although nobody asked for that.
    pub(crate) why_no_tab: Option<String>,
}

impl Handover {
    /// Selects and connects. For a host that shows tabs, it also checks that every target can start.
    pub(crate) async fn choose_host(
        &self,
        findings: &[Finding],
        options: &LaunchOptions,
        record: &Record,
        run: &Run,
    ) -> Result<Chosen> {
        let launches: Vec<_> =
            record.launchable(run)?.iter().map(|target| self.plan_launch(run, target, record)).collect();
        let named = options
            .backend
            .as_deref()
            .or(record.backend.as_deref())
            .or(self.context.var("HANDOVER_BACKEND"))
            .or(self.config.backend());
        let mut preference = Preference::backend(named);
        preference.avoid_new_server = launches.iter().flatten().any(|launch| launch.bypasses_approvals);

        let mut context = self.context.clone().with_cwd(&record.cwd);
        let workspace = options.workspace.as_deref().or(self.context.workspace()).or(self.config.workspace());
        // A chosen workspace can make a host count as attached, and a plugin is probed only once it is named.
        let is_probed = workspace == context.workspace()
            && named.is_none_or(|name| findings.iter().any(|found| found.backend == name));
        if let Some(workspace) = workspace {
            context = context.with_var("HANDOVER_WORKSPACE", workspace);
        }
        let findings = if is_probed { findings } else { &self.registry.probe_for(&context, &preference).await };
        let selection = select(findings, &preference);
        let (backend, tier) = selection.winner.clone()?;
        let host = self.registry.connect(&context, &backend, None).await?;
        for launch in launches.into_iter().filter(|_| host.info().capabilities.shows_tabs) {
            // Through the shell it may be an alias or a function, so only that shell can tell.
            if let (Command::Argv(words), true) = (launch?.command, options.no_shell)
                && let Some(program) = words.first().filter(|program| self.context.which(program).is_none())
            {
                return Err(Error::invalid(
                    format!("the program {program:?} was not found"),
                    self.config.installed_sentence(self.context.vars()),
                ));
            }
        }
        Ok(Chosen { host, tier, why_no_tab: (tier == Tier::Fallback).then(|| why_no_tab(findings, &selection)) })
    }

    /// The run's record or, for a run that the state directory does not know, one that trusts nothing in it.
    pub(crate) fn record_or_unknown(&self, run: &Run) -> Record {
        if let Ok(Some(record)) = RunState::of(&self.context, run).and_then(|state| state.record_of(run)) {
            return record;
        }
        // The offer's directory counts only inside the project at hand: the checkout may have moved.
        let (here, vars) = (self.context.cwd(), self.context.vars());
        let project = work_tree_top(&run.dir, vars).or_else(|| work_tree_top(here, vars)).unwrap_or_else(|| {
            let beside_runs = run
                .dir
                .ancestors()
                .nth(3)
                .filter(|top| run.dir.parent() == Some(&top.join(crate::prepare::DEFAULT_OUT_ROOT)));
            beside_runs.unwrap_or(here).to_owned()
        });
        Record {
            identity: Identity::of(&run.dir, &run.offer.token),
            is_our_choice: false,
            launch_flags: Vec::new(),
            blocked_timeout_ms: None,
            source_holds_other_session: run.offer.source.holds_other_session,
            version: RECORD_VERSION,
            run_dir: run.dir.clone(),
            cwd: run.offer.cwd.canonicalize().ok().filter(|cwd| cwd.starts_with(&project)).unwrap_or(project),
            targets: Vec::new(),
            backend: None,
            // Safe to take from the offer: an unproven source is only ever the caller's own tab.
            close_source: run.offer.close_current_requested,
            source: Source::Unproven {
                reason: "the source is unproven (the state directory has no record of it)".to_owned(),
            },
            source_close_sent: false,
        }
    }
}

fn why_no_tab(findings: &[Finding], selection: &Selection) -> String {
    if let Some(passed_over) = findings.iter().find(|finding| matches!(finding.probe, Probe::Startable { .. })) {
        return format!(
            "no {0} server is running, and an agent that bypasses approvals is not started where nobody is looking; \
             start {0} first, or pass --backend {0}",
            passed_over.backend
        );
    }
    let unusable = selection.candidates.iter().filter(|candidate| candidate.hint.is_some());
    let names: Vec<_> = unusable.map(|candidate| candidate.backend.as_str()).collect();
    format!("no host that shows tabs can be used ({}); `detect` says why, and what would help", names.join(", "))
}

impl Record {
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
        let targets = self.targets.iter().map(|target| parse_target(target)).collect::<Result<Vec<_>>>()?;
        Ok(targets.into_iter().filter(|target| run.target_names().any(|name| name == target.name())).collect())
    }

    /// Allows a target that a flag named. A bare name keeps the profile that it was recorded with.
    pub(crate) fn admit(&mut self, run: &Run, written: &str) -> Result<Target> {
        let named = parse_target(written)?;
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
