//! One handover at a limit. Its run's name is recorded first, so whoever comes next finds that run or makes it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::launch::Target;
use handover_agents::sessions::Session;
use handover_roster::{Scope, State};
use handover_sys::{Error, ErrorKind, Result, Vars};

use super::DeedKind;
use super::decision::Standing;
use super::step::{Next, SOON, Step};
use crate::source::limit_of;
use crate::state::{Attempt, Case};
use crate::{Outcome, Report, Request, TargetState, files};

/// A launch for a receiver that nothing shows of ends at once.
const BETWEEN_LAUNCHES: Duration = Duration::from_secs(5);

/// Where a handover stands.
enum Fate {
    Taken,
    /// Somebody has aborted it.
    Aborted,
    /// The target is at a limit of its own.
    Limited,
    Failed(String),
    /// It may yet answer.
    Open(Option<String>),
}

impl Fate {
    fn of(report: &Report) -> Self {
        let Some(target) = report.validation.targets.values().next() else { return Self::Aborted };
        let reason = || target.reason.clone().unwrap_or_else(|| target.state.as_str().to_owned());
        match target.state {
            _ if report.outcome == Outcome::Aborted => Self::Aborted,
            _ if target.markers.ready => Self::Taken,
            _ if target.activity == Some(State::Limited) => Self::Limited,
            _ if report.outcome == Outcome::ArtifactOnly => Self::Failed(reason()),
            TargetState::Exited | TargetState::Gone | TargetState::Failed => Self::Failed(reason()),
            TargetState::Blocked | TargetState::Unknown => Self::Open(Some(reason())),
            _ => Self::Open(None),
        }
    }
}

impl Step {
    pub(super) async fn begin_attempt(&self, case: &mut Case, target: &Target) -> Result<Next> {
        let run_id = files::new_run_id()?;
        case.attempt = Some(Attempt { target: target.to_string(), run_id, is_given_up: false });
        case.save(self.vars())?;
        self.go_on_with_attempt(case).await
    }

    pub(super) async fn go_on_with_attempt(&self, case: &mut Case) -> Result<Next> {
        let Some(attempt) = case.attempt.clone() else { return Ok(Next::AtAChange) };
        let (target, dir) = (&attempt.target, attempt.run_dir(&case.project));
        if attempt.is_given_up {
            return self.abandon(case, &dir).await;
        }
        let before = if dir.exists() { Some(Fate::of(&self.plan.handover.status(&dir).await?)) } else { None };
        let fate = match before {
            None | Some(Fate::Open(_)) if self.standing(case) == Standing::WentOn => {
                case.is_over = true;
                return self.give_up(case, &dir, &format!("it went on before {target} answered")).await;
            }
            // A launch would start it anew.
            Some(fate @ (Fate::Aborted | Fate::Limited | Fate::Failed(_))) => fate,
            _ => {
                self.say(Some(case), DeedKind::HandingOver, &format!("is being handed over to {target}"));
                if dir.exists() { self.launch(&dir).await? } else { self.start(case, &attempt).await }
            }
        };
        self.conclude(case, &attempt, fate).await
    }

    async fn launch(&self, dir: &Path) -> Result<Fate> {
        match self.plan.handover.launch(dir, &self.plan.options).await {
            // A person drives the run.
            Err(error) if error.kind() == ErrorKind::Conflict => Ok(Fate::Open(None)),
            launched => launched.map(|report| Fate::of(&report)),
        }
    }

    async fn start(&self, case: &Case, attempt: &Attempt) -> Fate {
        let (of, vars) = (case.clone(), self.vars().clone());
        let started = async {
            let read = tokio::task::spawn_blocking(move || request_from(&of, &vars)).await;
            let mut request = read.map_err(|error| Error::io("read the session", &error.into()))??;
            (request.targets, request.run_id) = (vec![attempt.target.clone()], Some(attempt.run_id.clone()));
            // Without a name the source would be the watcher's own tab.
            let surface = self.agent.as_ref().and_then(|agent| agent.surface.as_ref());
            request.source_surface = Some(surface.map_or(format!("the tab of {}", case.name), ToString::to_string));
            self.plan.handover.start(&request, &self.plan.options).await
        };
        started.await.map_or_else(|error| Fate::Failed(error.with_remedy()), |report| Fate::of(&report))
    }

    async fn conclude(&self, case: &mut Case, attempt: &Attempt, fate: Fate) -> Result<Next> {
        let (target, dir) = (&attempt.target, attempt.run_dir(&case.project));
        let (kind, detail) = match fate {
            Fate::Taken => (DeedKind::HandedOver, format!("was handed over to {target}: {}", dir.display())),
            Fate::Aborted => (DeedKind::GivenUp, "keeps its work: the handover was aborted".to_owned()),
            Fate::Open(why) => {
                let said = why.map(|why| format!("is being handed over to {target}, which needs you: {why}"));
                said.into_iter().for_each(|detail| self.say(Some(case), DeedKind::Blocked, &detail));
                return Ok(Next::within(BETWEEN_LAUNCHES));
            }
            Fate::Limited => {
                // With its limit on record it is tried again after the reset, and otherwise never.
                if !self.note_successors_limit(&dir).await? {
                    case.failed.push(target.clone());
                }
                return self.give_up(case, &dir, &format!("{target} is at its usage limit too")).await;
            }
            Fate::Failed(why) => {
                case.failed.push(target.clone());
                return self.give_up(case, &dir, &format!("{target} did not take it: {why}")).await;
            }
        };
        case.save_as_over(self.vars())?;
        self.say(Some(case), kind, &detail);
        // A limit that came meanwhile has had no step.
        Ok(Next::within(SOON))
    }

    /// Its tab is closed next, and then only a record shows that its kind is limited. Tells whether there is one.
    async fn note_successors_limit(&self, dir: &Path) -> Result<bool> {
        let (all, dir) = (self.plan.handover.site().roster().agents(Scope::All).await?, dir.canonicalize().ok());
        let Some(agent) = all.iter().find(|agent| agent.run_dir == dir) else { return Ok(false) };
        let Some(session) = &agent.session_id else { return Ok(false) };
        let Some(limit) = limit_of(&agent.agent, session, Some(agent), self.vars()).await else { return Ok(false) };
        let stands = limit.ends_at() > SystemTime::now();
        // It never had work of its own, so no watcher has more to write there.
        self.case_of(agent, limit).save(self.vars()).map(|()| stands)
    }

    async fn give_up(&self, case: &mut Case, dir: &Path, why: &str) -> Result<Next> {
        case.attempt.iter_mut().for_each(|attempt| attempt.is_given_up = true);
        case.save(self.vars())?;
        self.say(Some(case), DeedKind::GivenUp, &format!("keeps its work: {why}"));
        self.abandon(case, dir).await
    }

    /// Aborts the run, so that its receiver cannot take the work later, beside whoever has it then.
    async fn abandon(&self, case: &mut Case, dir: &Path) -> Result<Next> {
        if dir.exists() {
            self.plan.handover.abort_by_force(dir).await?;
        }
        case.attempt = None;
        case.save(self.vars()).map(|()| Next::within(Duration::ZERO))
    }
}

/// A handover of a checkpoint of the session, in its own work tree.
fn request_from(case: &Case, vars: &Vars) -> Result<Request> {
    let (agent, id) = (&case.limit.agent, &case.limit.session);
    let unread = || Error::invalid("its transcript was not found", "hand it over with `start --task`");
    let session = Session::of_agent(agent, id, vars).ok_or_else(unread)?;
    let checkpoint = Checkpoint::read(&session, vars, &CheckpointOptions::default())?;
    Ok(Request {
        lineage: session.lineage(checkpoint.chain.clone()),
        note: checkpoint.note.clone(),
        cwd: Some(case.project.clone()),
        source_session: Some(id.clone()),
        briefed_session: Some(id.clone()),
        ..Request::new(checkpoint.save(&case.project, vars)?.brief)
    })
}
