//! The two ways to prepare a run and launch nothing: `init`, and a dry run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use handover_agents::launch::Target;
use handover_display_core::{Result, Tier};
use serde::Serialize;

use super::Draft;
use crate::launch::{Placement, environment_risk, plan_launch};
use crate::state::Source;
use crate::{Event, Handshake, LaunchOptions, report};

/// A run that is written, and not launched.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Initialised {
    /// The run directory.
    pub run_dir: PathBuf,
    /// The targets' names.
    pub targets: Vec<String>,
    /// The offer's file.
    pub handoff_json: PathBuf,
    /// The brief's file.
    pub handoff_md: PathBuf,
    /// The file of launch commands.
    pub launch_commands: PathBuf,
    /// Each target's prompt file.
    pub target_prompts: BTreeMap<String, PathBuf>,
    /// The command that launches the run.
    pub next: String,
}

/// What starting a run would do.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Plan {
    /// Always true.
    pub dry_run: bool,
    /// The backend that would be used.
    pub backend: String,
    /// Why that one.
    pub tier: Tier,
    /// Where receivers would start.
    pub cwd: PathBuf,
    /// The handshake.
    pub handshake: Handshake,
    /// The command of each target that would be started.
    pub commands: BTreeMap<String, String>,
    /// For each other target, where its prompt would go.
    pub into: BTreeMap<String, String>,
    /// What would become of the source.
    pub source: String,
    /// What may be a mistake.
    pub risks: Vec<String>,
}

impl Draft<'_> {
    pub(crate) fn write_unlaunched(mut self) -> Result<Initialised> {
        self.check_models()?;
        let (is_known, site) = (self.publish(false)?, self.site);
        let (run, dir) = (&self.run, &self.run.dir);
        let prompt_of = |target: &str| (target.to_owned(), dir.join(format!("target-prompts/{target}.txt")));
        let named = if is_known { Vec::new() } else { self.record.as_flags() };
        Ok(Initialised {
            run_dir: dir.clone(),
            targets: run.target_names().map(str::to_owned).collect(),
            handoff_json: dir.join("handoff.json"),
            handoff_md: run.brief_path(),
            launch_commands: dir.join("launch-commands.json"),
            target_prompts: run.target_names().map(prompt_of).collect(),
            next: site.voice.command_line("launch", run, &named.iter().map(String::as_str).collect::<Vec<_>>()),
        })
    }

    pub(crate) async fn plan(&mut self, options: &LaunchOptions) -> Result<Plan> {
        let Self { site, request, .. } = *self;
        let placement = self.place(options).await?;
        self.check_models()?;
        let (into, Placement { chosen, to_open, .. }) = (placement.without_a_tab(), placement);
        let started = self.launch_commands()?.into_iter().filter(|(target, _)| !into.contains_key(target));
        let mut warnings = report::warnings(&self.run);
        warnings.extend(chosen.why_no_tab.into_iter().chain(self.record.session_risks()));
        for target in to_open.launchable(&self.run)? {
            warnings.extend(self.launch_warnings(&target));
        }
        warnings.extend(environment_risk(&site.context, options).filter(|_| !to_open.targets.is_empty()));
        warnings.iter().for_each(|warning| site.voice.tell(Event::Warning(warning.clone())));
        Ok(Plan {
            dry_run: true,
            backend: chosen.host.info().name.clone(),
            tier: chosen.tier,
            cwd: self.record.cwd.clone(),
            handshake: request.handshake,
            commands: started.map(|(target, launch)| (target, launch.command)).collect(),
            into,
            source: match (&self.record.source, request.close_source) {
                (_, false) => "stays open: closing it was not asked for".to_owned(),
                (Source::Unproven { reason }, true) => format!("stays open: {reason}"),
                (_, true) if self.record.source_holds_other_session => {
                    "stays open: the brief is of another session than that of its agent".to_owned()
                }
                (_, true) if options.no_wait => "stays open: nobody waits for READY".to_owned(),
                (_, true) => "is closed once every target is ready".to_owned(),
            },
            risks: report::briefs_risks(&self.run).chain(warnings).collect(),
        })
    }

    /// What starting `target` would warn of, or fail on.
    fn launch_warnings(&self, target: &Target) -> Vec<String> {
        let site = self.site;
        let launch = match plan_launch(site, &self.run, target, &self.record) {
            Ok(launch) => launch,
            Err(error) => return vec![error.with_remedy()],
        };
        let (name, program) = (target.name(), launch.command.program().filter(|it| site.context.which(it).is_none()));
        let missing = program.map(|program| {
            let cause = format!("the program {program:?} was not found on PATH");
            let installed = site.config.installed_sentence(site.context.vars());
            format!("{cause}, so {name} will fail unless your shell knows it. {installed}")
        });
        let bypass = format!("{name} bypasses approvals: it will act without asking");
        missing.into_iter().chain(launch.bypasses_approvals.then_some(bypass)).collect()
    }
}
