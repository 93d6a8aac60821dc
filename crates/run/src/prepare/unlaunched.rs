//! The two ways to prepare a run and launch nothing: `init`, and a dry run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use handover_agents::launch::{Command, Target};
use handover_display_core::{Result, Tier};
use serde::Serialize;

use super::{Draft, Verb};
use crate::state::Source;
use crate::{Event, Handover, Handshake, LaunchOptions, Request, report};

/// What `init` prints.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[doc(hidden)]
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

/// What `start --dry-run` prints.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[doc(hidden)]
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
    /// Each target's command.
    pub commands: BTreeMap<String, String>,
    /// What would become of the source.
    pub source: String,
    /// What may be a mistake.
    pub risks: Vec<String>,
}

impl Handover {
    /// Writes a run, and launches nothing.
    #[doc(hidden)]
    pub async fn init(&self, request: &Request, require_receipt: bool) -> Result<Initialised> {
        self.write_unlaunched(request, Verb::Init { require_receipt }).await
    }

    /// Writes the run that [`start`](Self::start) would, and launches nothing.
    pub async fn init_to_start(&self, request: &Request) -> Result<Initialised> {
        self.write_unlaunched(request, Verb::Start).await
    }

    async fn write_unlaunched(&self, request: &Request, verb: Verb) -> Result<Initialised> {
        let mut draft = self.draft(request, verb).await?;
        let is_known = self.publish(&mut draft, false)?;
        let (run, dir) = (&draft.run, &draft.run.dir);
        let prompt_of = |target: &str| (target.to_owned(), dir.join(format!("target-prompts/{target}.txt")));
        let named = draft.record.targets.iter().filter(|_| !is_known).flat_map(|target| ["--target", target]);
        Ok(Initialised {
            run_dir: dir.clone(),
            targets: run.target_names().map(str::to_owned).collect(),
            handoff_json: dir.join("handoff.json"),
            handoff_md: run.brief_path(),
            launch_commands: dir.join("launch-commands.json"),
            target_prompts: run.target_names().map(prompt_of).collect(),
            next: self.command_line("launch", run, &named.collect::<Vec<_>>()),
        })
    }

    /// Works out what [`start`](Self::start) would do, and changes nothing.
    #[doc(hidden)]
    pub async fn plan(&self, request: &Request, options: &LaunchOptions) -> Result<Plan> {
        let draft = self.draft(request, Verb::Start).await?;
        let destinations = self.destinations(options, &draft.record, &draft.run).await?;
        let to_open = draft.record.without(&destinations);
        let chosen = self.choose_host(&draft.findings, options, &to_open, &draft.run).await?;
        let mut warnings = report::warnings(&draft.run);
        warnings.extend(chosen.why_no_tab);
        for target in to_open.launchable(&draft.run)? {
            warnings.extend(self.launch_warnings(&draft, &target));
        }
        warnings.extend(self.environment_risk(options).filter(|_| !to_open.targets.is_empty()));
        warnings.iter().for_each(|warning| self.tell(Event::Warning(warning.clone())));
        Ok(Plan {
            dry_run: true,
            backend: chosen.host.info().name.clone(),
            tier: chosen.tier,
            cwd: draft.record.cwd.clone(),
            handshake: request.handshake,
            commands: self
                .launch_commands(&draft)?
                .into_iter()
                .map(|(target, launch)| (target, launch.command))
                .collect(),
            source: match (&draft.record.source, request.close_source) {
                (_, false) => "stays open: closing it was not asked for".to_owned(),
                (Source::Unproven { reason }, true) => format!("stays open: {reason}"),
                (_, true) if draft.record.source_holds_other_session => {
                    "stays open: the brief is of another session than that of its agent".to_owned()
                }
                (_, true) if options.no_wait => "stays open: nobody waits for READY".to_owned(),
                (_, true) => "is closed once every target is ready".to_owned(),
            },
            risks: request.brief.risks.iter().cloned().chain(warnings).collect(),
        })
    }

    /// What starting `target` would warn of, or fail on.
    fn launch_warnings(&self, draft: &Draft<'_>, target: &Target) -> Vec<String> {
        let launch = match self.plan_launch(&draft.run, target, &draft.record) {
            Ok(launch) => launch,
            Err(error) => return vec![error.with_remedy()],
        };
        let program = match &launch.command {
            Command::Argv(words) => words.first(),
            Command::Line { .. } => None,
        };
        let missing = program.filter(|program| self.context.which(program).is_none()).map(|program| {
            format!(
                "the program {program:?} was not found on PATH, so {} will fail unless your shell knows it. {}",
                target.name(),
                self.config.installed_sentence(self.context.vars())
            )
        });
        let bypass = format!("{} bypasses approvals: it will act without asking", target.name());
        missing.into_iter().chain(launch.bypasses_approvals.then_some(bypass)).collect()
    }
}
