//! From a request to a run directory.

mod repeat;
mod unlaunched;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use handover_agents::launch::Target;
use handover_brief::GitFacts;
use handover_display_core::{Error, Finding, Result, random_token, shell};
use handover_sys::git::work_tree_top;
use handover_sys::token::{random_bytes, sha256};
pub use unlaunched::{Initialised, Plan};

use crate::directory::{LaunchCommand, Offer, OfferedTarget, Package, Run, SCHEMA_VERSION, check_slug};
use crate::handover::parse_target;
use crate::state::{Identity, RECORD_VERSION, Record, RunState, Source};
use crate::{Event, Handover, Request, files, prompt, report};

pub(crate) const DEFAULT_OUT_ROOT: &str = ".omx/artifacts";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    Init { require_receipt: bool },
    Start,
}

/// A run that is worked out, and not written yet.
pub(crate) struct Draft<'a> {
    request: &'a Request,
    pub(crate) run: Run,
    pub(crate) record: Record,
    pub(crate) findings: Vec<Finding>,
    targets: Vec<Target>,
    git: GitFacts,
    receipt: String,
}

impl Handover {
    pub(crate) async fn draft<'a>(&self, request: &'a Request, verb: Verb) -> Result<Draft<'a>> {
        request.brief.check()?;
        let backends: Vec<_> = self.registry.names().collect();
        let choose =
            |flags: &[String]| self.config.choose_targets(flags, &request.target_words, &backends, self.context.vars());
        let mut flags = request.targets.clone();
        let named: Vec<_> = flags.iter().flat_map(|flag| flag.split(',')).map(parse_target).collect::<Result<_>>()?;
        let only_assigned =
            request.assignments.iter().filter(|assigned| named.iter().all(|target| target.name() != assigned.target));
        flags.extend(only_assigned.map(|assigned| assigned.target.clone()));
        let mut choice = choose(&flags)?;
        let is_our_choice = choice.targets.is_empty();
        if is_our_choice {
            // `init` launches nothing, so what is installed here says nothing.
            let is_launched = verb == Verb::Start;
            choice.targets.push(if is_launched {
                self.config.only_choice(self.context.vars())?
            } else {
                Target::named("omx")
            });
        }
        let offered = choice.targets.iter().map(|target| offered_target(request, target)).collect::<Result<_>>()?;
        let (cwd, out_root) = self.places(request, verb)?;
        let (run_id, created_at) = (run_id(request)?, files::now());

        let (directory, vars) = (cwd.clone(), self.context.vars().clone());
        let snapshot = tokio::task::spawn_blocking(move || GitFacts::take(&directory, &vars));
        let findings = self.probe().await;
        let source = Source::identify(self, &findings, request.source_surface.as_deref()).await?;
        let holds_other_session = match &request.briefed_session {
            Some(briefed) => self.holds_other_session(&source, briefed).await,
            None => false,
        };
        let git = snapshot.await.unwrap_or_default();

        let (token, receipt) = (token()?, random_token()?.split_off(12));
        let offer = Offer {
            schema_version: SCHEMA_VERSION,
            handshake: request.handshake,
            cwd: cwd.clone(),
            targets: offered,
            created_at,
            close_current_requested: request.close_source,
            git: git.snapshot.clone(),
            git_warnings: git.in_progress.iter().chain(&git.warning).cloned().collect(),
            target_source: choice.source.as_str().to_owned(),
            source: self.describe_source(request, &cwd, holds_other_session),
            receipt_sha256: sha256(&receipt),
            receipt_required: verb != Verb::Init { require_receipt: false },
            dropped_targets: Vec::new(),
            task: request.brief.task.clone(),
            risks: request.brief.risks.clone(),
            artifacts: request.brief.artifacts.clone(),
            token,
            run_id,
        };
        let run = Run { dir: out_root.join(&offer.run_id), offer };
        files::path_text(&run.dir)?;
        let record = Record {
            version: RECORD_VERSION,
            run_dir: run.dir.clone(),
            cwd,
            targets: choice.targets.iter().map(Target::to_string).collect(),
            backend: choice.backend,
            close_source: request.close_source,
            source,
            source_close_sent: false,
            identity: None,
            is_our_choice,
            launch_flags: Vec::new(),
            blocked_timeout_ms: None,
            source_holds_other_session: holds_other_session,
        };
        Ok(Draft { request, run, record, findings, targets: choice.targets, git, receipt })
    }

    /// Writes the record and the run, and tells whether the state directory took the record.
    fn publish(&self, draft: &mut Draft<'_>, needs_record: bool) -> Result<bool> {
        let run = &draft.run;
        let package = Package {
            run: run.clone(),
            brief: &draft.request.brief,
            receipt: draft.receipt.clone(),
            git: &draft.git,
            launch_commands: self.launch_commands(draft)?,
            prompts: run
                .target_names()
                .map(|target| (target.to_owned(), prompt::prompt(run, target, &self.helper)))
                .collect(),
        };
        let mut is_known = false;
        package.write(draft.request.force, |staging| {
            draft.record.identity = Identity::of(staging, &run.offer.token);
            // In a sandbox only the project may be writable, and all but live tabs must still work.
            let saved = RunState::for_new(&self.context, run).and_then(|state| state.save(&draft.record));
            is_known = saved.is_ok();
            if needs_record { saved } else { Ok(()) }
        })?;
        self.tell(Event::Run { dir: run.dir.clone(), continued: false });
        report::warnings(run).into_iter().for_each(|warning| self.tell(Event::Warning(warning)));
        Ok(is_known)
    }

    fn launch_commands(&self, draft: &Draft<'_>) -> Result<BTreeMap<String, LaunchCommand>> {
        let cwd = &draft.record.cwd;
        let entry = |target: &Target| {
            let command = match self.config.knows(target, self.context.vars()) {
                true => self.plan_launch(&draft.run, target, &draft.record)?.shown,
                false => target.profile().to_owned(),
            };
            let send_text = format!("cd {} && {command}", shell::quote(files::path_text(cwd)?));
            let (title, cmux_command) =
                (draft.run.offer.title_of(target.name()), shell::join(["zsh", "-ic", &send_text]));
            Ok((target.name().to_owned(), LaunchCommand { title, command, send_text, cmux_command }))
        };
        draft.targets.iter().map(entry).collect()
    }

    /// The receivers' directory and the folder of runs, both with links resolved.
    fn places(&self, request: &Request, verb: Verb) -> Result<(PathBuf, PathBuf)> {
        let asked = self.context.cwd().join(request.cwd.as_deref().unwrap_or(Path::new("")));
        let here = asked.canonicalize().ok().filter(|path| path.is_dir()).ok_or_else(|| {
            Error::invalid(format!("{} is not a directory", asked.display()), "pass an existing directory as --cwd")
        })?;
        let top = request
            .cwd
            .is_none()
            .then(|| work_tree_top(&here, self.context.vars()))
            .flatten()
            .unwrap_or_else(|| here.clone());
        // `init` keeps the caller's directory, as `handover.py` does, but a project has one folder of runs.
        let cwd = if verb == Verb::Start { top.clone() } else { here };
        let out_root = request.out_root.as_ref().map_or_else(|| top.join(DEFAULT_OUT_ROOT), |root| cwd.join(root));
        Ok((cwd, resolve_existing_part(&out_root)))
    }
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
        role: assigned.map(|assigned| assigned.role),
        scope: assigned.and_then(|assigned| assigned.scope.clone()),
    })
}

fn run_id(request: &Request) -> Result<String> {
    let Some(id) = &request.run_id else {
        return Ok(format!(
            "handover-{}-{}",
            jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"),
            random_token()?.split_off(18)
        ));
    };
    let hint = "use 1 to 128 of a-z, 0-9, `.`, `_` and `-`, with a letter or digit at each end";
    check_slug(id).map(|()| id.clone()).map_err(|fault| Error::invalid(format!("the run id {fault}"), hint))
}

/// 24 base64url characters.
fn token() -> Result<String> {
    Ok(base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(random_bytes::<18>()?))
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
