//! A run that is worked out, and writing it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use handover_agents::launch::Target;
use handover_brief::{Changes, GitFacts};
use handover_display_core::{Context, Error, Finding, Result, random_token, shell};
use handover_sys::git::work_tree_top;
use handover_sys::token::{random_bytes, sha256};

use super::base;
use crate::directory::{
    DEFAULT_OUT_ROOT, LaunchCommand, Offer, OfferedTarget, Package, ReviewPlan, Role, Run, SCHEMA_VERSION, check_slug,
    present_tree, prompt,
};
use crate::launch::{Placement, check_members, check_models, plan_launch, session_is_open};
use crate::rounds::check_cast;
use crate::site::Site;
use crate::state::{Identity, Record, RunState};
use crate::{Event, LaunchOptions, Request, files, report, source};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    Init {
        require_receipt: bool,
    },
    Start,
    /// A `start` whose executor is the caller.
    Review {
        is_our_choice: bool,
    },
}

/// A run that is worked out, and not written yet.
pub(crate) struct Draft<'a> {
    pub(super) site: &'a Site,
    pub(super) request: &'a Request,
    pub(super) run: Run,
    pub(super) record: Record,
    /// The targets that go on in an open session, once it is placed.
    open: Vec<String>,
    findings: Vec<Finding>,
    targets: Vec<Target>,
    git: GitFacts,
    changes: Option<Changes>,
    receipt: String,
}

impl<'a> Draft<'a> {
    pub(crate) async fn new(site: &'a Site, request: &'a Request, verb: Verb) -> Result<Self> {
        request.brief.check()?;
        let backends: Vec<_> = site.registry.names().collect();
        let mut flags = request.targets.clone();
        let named: Vec<_> = flags.iter().flat_map(|flag| flag.split(',')).map(Target::parse).collect::<Result<_>>()?;
        let only_assigned =
            request.assignments.iter().filter(|assigned| named.iter().all(|target| target.name() != assigned.target));
        flags.extend(only_assigned.map(|assigned| assigned.target.clone()));
        let mut choice = site.config.choose_targets(&flags, &request.target_words, &backends, site.context.vars())?;
        let is_our_choice = choice.targets.is_empty();
        if is_our_choice {
            // `init` launches nothing, so what is installed here says nothing.
            let chosen = (verb == Verb::Start).then(|| site.config.only_choice(site.context.vars())).transpose()?;
            choice.targets.push(chosen.unwrap_or_else(Target::usual));
        }
        let offered: Vec<_> =
            choice.targets.iter().map(|target| offered_target(request, target)).collect::<Result<_>>()?;
        let (cwd, out_root) = places(&site.context, request, verb)?;
        let (review, is_our_choice) = match verb {
            Verb::Review { is_our_choice } => (Some(ReviewPlan::Caller), is_our_choice),
            _ => (request.rounds.map(|rounds| ReviewPlan::Targets { rounds }), is_our_choice),
        };
        if let Some(plan) = review {
            check_cast(&offered, plan)?;
        }
        // Rounds need a tree, and `review` has taken one.
        if request.rounds.is_some() {
            present_tree(&site.context, &cwd).await?;
        }
        let (run_id, created_at) = (run_id(request)?, files::now());

        let (directory, vars) = (cwd.clone(), site.context.vars().clone());
        let snapshot = tokio::task::spawn_blocking(move || GitFacts::take(&directory, &vars));
        let changes = base::changes(request, &offered, &cwd, site.context.vars()).await?;
        let findings = site.probe().await;
        let source = source::identify(site, &findings, request.source_surface.as_deref()).await;
        let holds_other_session = match &request.briefed_session {
            Some(briefed) => source::holds_other_session(site, &source, briefed).await,
            None => false,
        };
        let git = snapshot.await.unwrap_or_default();
        if let (Some(changes), Verb::Review { .. }) = (&changes, verb) {
            base::refuse_if_empty(changes, &git)?;
        }
        let on_changes = changes.as_ref().and_then(|changes| base::warning(changes, &git, request, &offered));

        let (token, receipt) = (URL_SAFE_NO_PAD.encode(random_bytes::<18>()?), random_token()?.split_off(12));
        let offer = Offer {
            schema_version: SCHEMA_VERSION,
            handshake: request.handshake,
            cwd: cwd.clone(),
            targets: offered,
            created_at,
            close_current_requested: request.close_source,
            git: git.snapshot.clone(),
            git_warnings: git.in_progress.iter().chain(&git.warning).cloned().chain(on_changes).collect(),
            base: changes.as_ref().and_then(|changes| changes.base.clone()),
            parent: request.lineage.earlier.last().map(|hop| hop.run_id.clone()),
            chain: request.lineage.chain(&run_id),
            target_source: choice.source.to_string(),
            source: source::describe(&site.context, request, &cwd, holds_other_session),
            receipt_sha256: sha256(&receipt),
            receipt_required: verb != Verb::Init { require_receipt: false },
            dropped_targets: Vec::new(),
            review,
            task: request.brief.task.clone(),
            risks: request.brief.risks.clone(),
            artifacts: request.brief.artifacts.clone(),
            token,
            run_id,
        };
        let run = Run { dir: out_root.join(&offer.run_id), offer };
        files::path_text(&run.dir)?;
        let targets = choice.targets.iter().map(Target::to_string).collect();
        let mut record = Record { targets, backend: choice.backend, is_our_choice, ..Record::new(&run, cwd, source) };
        record.choose_models(&run, &request.models, &run.target_names().collect::<Vec<_>>())?;
        Ok(Self {
            site,
            request,
            run,
            record,
            open: Vec::new(),
            findings,
            targets: choice.targets,
            git,
            changes,
            receipt,
        })
    }

    /// Where its receivers would start.
    pub(crate) async fn place(&mut self, options: &LaunchOptions) -> Result<Placement> {
        let (mut options, first) = (options.clone(), self.run.target_names().next().map(str::to_owned));
        options.into.extend(first.zip(self.request.back_to.clone()));
        let placement = Placement::new(self.site, &self.findings, &options, &mut self.record, &self.run).await?;
        // A session may have given its target a profile.
        self.targets.iter_mut().for_each(|target| *target = self.record.target(target.name()));
        self.open = placement.without_a_tab().into_keys().collect();
        if placement.is_live() {
            self.record.backend = options.backend.clone().or(self.record.backend.take());
            options.note_in(&mut self.record);
        }
        check_members(self.site, &self.run, &self.record, &options).await.map(|()| placement)
    }

    /// Only a new run is held to this: the session of one that is repeated may be open because we resumed it.
    pub(crate) fn check_models(&self) -> Result<()> {
        match self.open.iter().find(|target| self.record.model_of(target).is_some()) {
            Some(target) => Err(session_is_open(target)),
            None => check_models(self.site, &self.run, &self.record),
        }
    }

    pub(crate) fn run(&self) -> &Run {
        &self.run
    }

    /// Writes the record and the run, whose models are checked. Tells whether the state directory took the record.
    pub(crate) fn publish(&mut self, needs_record: bool) -> Result<bool> {
        let Self { site, ref run, .. } = *self;
        let package = Package {
            run: run.clone(),
            brief: &self.request.brief,
            receipt: self.receipt.clone(),
            note: self.request.note.as_deref(),
            git: &self.git,
            changes: self.changes.as_ref(),
            launch_commands: self.launch_commands()?,
            prompts: run
                .target_names()
                .map(|target| (target.to_owned(), prompt(run, target, &site.voice.helper)))
                .collect(),
        };
        let mut is_known = false;
        package.write(self.request.force, |staging| {
            self.record.identity = Identity::of(staging, &run.offer.token);
            // In a sandbox only the project may be writable, and all but live tabs must still work.
            let saved = RunState::for_new(&site.context, run).and_then(|state| state.save(&self.record));
            is_known = saved.is_ok();
            if needs_record { saved } else { Ok(()) }
        })?;
        site.voice.tell(Event::Run { dir: run.dir.clone(), continued: false });
        report::warnings(run).into_iter().for_each(|warning| site.voice.tell(Event::Warning(warning)));
        Ok(is_known)
    }

    pub(super) fn launch_commands(&self) -> Result<BTreeMap<String, LaunchCommand>> {
        let (site, cwd) = (self.site, &self.record.cwd);
        let entry = |target: &Target| {
            let command = match site.config.knows(target, site.context.vars()) {
                true => plan_launch(site, &self.run, target, &self.record)?.shown,
                false => target.profile().to_owned(),
            };
            let send_text = format!("cd {} && {command}", shell::quote(files::path_text(cwd)?));
            let (title, cmux_command) =
                (self.run.offer.title_of(target.name()), shell::join(["zsh", "-ic", &send_text]));
            Ok((target.name().to_owned(), LaunchCommand { title, command, send_text, cmux_command }))
        };
        self.targets.iter().map(entry).collect()
    }
}

/// The receivers' directory and the folder of runs, both with links resolved.
fn places(context: &Context, request: &Request, verb: Verb) -> Result<(PathBuf, PathBuf)> {
    let asked = context.cwd().join(request.cwd.as_deref().unwrap_or(Path::new("")));
    let here = asked.canonicalize().ok().filter(|path| path.is_dir()).ok_or_else(|| {
        Error::invalid(format!("{} is not a directory", asked.display()), "pass an existing directory as --cwd")
    })?;
    let top =
        request.cwd.is_none().then(|| work_tree_top(&here, context.vars())).flatten().unwrap_or_else(|| here.clone());
    // `init` keeps the caller's directory, as `handover.py` does, but a project has one folder of runs.
    let cwd = if matches!(verb, Verb::Init { .. }) { here } else { top.clone() };
    let out_root = request.out_root.as_ref().map_or_else(|| top.join(DEFAULT_OUT_ROOT), |root| cwd.join(root));
    Ok((cwd, resolve_existing_part(&out_root)))
}

fn offered_target(request: &Request, target: &Target) -> Result<OfferedTarget> {
    let mut assignments = request.assignments.iter().filter(|assigned| assigned.target == target.name());
    let assigned = assignments.next();
    if assignments.any(|other| Some(other) != assigned) {
        return Err(Error::invalid(format!("{} is assigned twice", target.name()), "give each target one role"));
    }
    Ok(OfferedTarget {
        name: target.name().to_owned(),
        status: "offered".to_owned(),
        // In rounds, a target that makes changes must also say when it is done.
        role: assigned.map(|assigned| assigned.role).or(request.rounds.map(|_| Role::Executor)),
        scope: assigned.and_then(|assigned| assigned.scope.clone()),
    })
}

fn run_id(request: &Request) -> Result<String> {
    let Some(id) = &request.run_id else { return files::new_run_id() };
    let hint = "use 1 to 128 of a-z, 0-9, `.`, `_` and `-`, with a letter or digit at each end";
    check_slug(id).map(|()| id.clone()).map_err(|fault| Error::invalid(format!("the run id {fault}"), hint))
}

/// What `canonicalize` will give for `path` once it exists.
fn resolve_existing_part(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == std::path::Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
