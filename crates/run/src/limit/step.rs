//! One step for one session: gathering the facts, and doing what is decided.

use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use handover_agents::limit::GO_ON;
use handover_agents::sessions::Session;
use handover_roster::{Agent, Message, Scope, State};
use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::token::short_digest;
use handover_sys::{Error, ErrorKind, Result, Vars};

use super::decision::{Claim, Decision, Facts, Standing, Substitute, decide};
use super::{Deed, DeedKind, claim};
use crate::source::limit_of;
use crate::state::limits::{RESET_MARGIN, waking_delay};
use crate::state::{Case, Limit};
use crate::{Handover, LaunchOptions};

/// Another watcher that has the session's turn may be killed.
pub(super) const SOON: Duration = Duration::from_secs(1);
/// What no look at the agent shows is asked again this often: who is free, and whether a review has ended.
const LATER: Duration = Duration::from_secs(60);

/// What all steps share.
pub(super) struct Plan {
    pub(super) handover: Handover,
    pub(super) substitutes: Vec<Substitute>,
    pub(super) options: LaunchOptions,
    pub(super) voice: mpsc::Sender<Deed>,
}

/// When a session needs its next step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Next {
    AtAnotherLimit,
    #[default]
    AtAChange,
    /// At a change, or else at this time.
    By(SystemTime),
}

impl Next {
    pub(super) fn within(pause: Duration) -> Self {
        Self::By(SystemTime::now() + pause)
    }
}

pub(super) struct Step {
    pub(super) plan: Arc<Plan>,
    pub(super) session: String,
    /// The session's agent, if it is listed.
    pub(super) agent: Option<Agent>,
}

impl Step {
    pub(super) async fn take(self) -> Next {
        self.try_to_take().await.unwrap_or_else(|error| {
            self.say(None, DeedKind::Failed, &format!("could not be attended to: {}", error.with_remedy()));
            Next::within(LATER)
        })
    }

    async fn try_to_take(&self) -> Result<Next> {
        let Some(_turn) = Case::try_lock(&self.session, self.vars())? else { return Ok(Next::within(SOON)) };
        let Some(mut case) = self.current_case().await? else { return Ok(Next::AtAnotherLimit) };
        let (decision, free_at) = self.decide(&case).await?;
        let again = |at: Option<SystemTime>| Next::By(at.into_iter().fold(SystemTime::now() + LATER, Ord::min));
        let said = |kind, detail: &str, next| {
            self.say(Some(&case), kind, detail);
            Ok(next)
        };
        match decision {
            Decision::Continue => self.go_on_with_attempt(&mut case).await,
            Decision::HandOver(target) => self.begin_attempt(&mut case, &target).await,
            Decision::TellToGoOn => self.tell_to_go_on(&case).await,
            Decision::Wait(due) => {
                let first = free_at.into_iter().fold(due, Ord::min);
                said(DeedKind::Waiting, "goes on in its own session after the reset", again(Some(first)))
            }
            Decision::Notify => {
                said(DeedKind::NoTarget, "is at its usage limit, and no target is free", again(free_at))
            }
            Decision::Leave(claim) => said(DeedKind::Left, why_left(claim), again(None)),
            Decision::Close => {
                case.save_as_over(self.vars())?;
                said(DeedKind::WentOn, "has gone on", Next::AtAnotherLimit)
            }
            Decision::Nothing if case.is_over => Ok(Next::AtAnotherLimit),
            Decision::Nothing if self.agent.is_some() => Ok(again(None)),
            Decision::Nothing => Ok(Next::AtAChange),
        }
    }

    /// The stored case, brought up to the limit that the agent shows.
    async fn current_case(&self) -> Result<Option<Case>> {
        let stored = Case::of(&self.session, self.vars())?;
        let Some(agent) = self.agent.as_ref().filter(|agent| agent.state == State::Limited) else { return Ok(stored) };
        // A look may be older than what another watcher has stored.
        if stored.as_ref().is_some_and(|case| case.attempt.is_some() || agent.since <= Some(case.limit.met_at)) {
            return Ok(stored);
        }
        let Some(limit) = limit_of(&agent.agent, &self.session, Some(agent), self.vars()).await else {
            return Ok(stored);
        };
        let case = match stored.filter(|case| case.limit.is_still(&limit)) {
            Some(mut case) => {
                case.limit = Limit { resets_at: limit.resets_at.or(case.limit.resets_at), ..limit };
                case
            }
            None => self.case_of(agent, limit),
        };
        case.save(self.vars()).map(|()| Some(case))
    }

    pub(super) fn case_of(&self, agent: &Agent, limit: Limit) -> Case {
        let directory = agent.cwd.as_deref().unwrap_or(self.plan.handover.site().context.cwd());
        Case::new(limit, agent.name.clone(), project_of(directory, self.vars()))
    }

    /// The decision, and the next time at which another kind's limit ends.
    async fn decide(&self, case: &Case) -> Result<(Decision, Option<SystemTime>)> {
        let (now, substitutes) = (SystemTime::now(), &self.plan.substitutes);
        let mut limits = Limit::all(self.vars());
        limits
            .retain(|it| it.agent != case.limit.agent && now < it.ends_at() + RESET_MARGIN && self.past(it).is_none());
        let mut facts = Facts {
            case,
            standing: self.standing(case),
            claim: claim::on(&self.plan.handover, case, self.agent.as_ref())?,
            waking_delay: waking_delay(&case.limit.agent),
            limited: limits.iter().map(|limit| (limit.agent.clone(), limit.ends_at())).collect(),
            now,
        };
        if matches!(decide(substitutes, &facts), Decision::HandOver(_)) {
            // A limit is the account's, so one in any repository counts. This look is dear, and so comes last.
            let all = self.plan.handover.site().roster().agents(Scope::All).await?;
            let limited = all.into_iter().filter(|agent| agent.state == State::Limited);
            facts.limited.extend(limited.map(|agent| (agent.agent, agent.resets_at.unwrap_or(now + LATER))));
        }
        let free_at = facts.limited.iter().map(|(_, end)| *end + RESET_MARGIN).filter(|end| *end > now).min();
        Ok((decide(substitutes, &facts), free_at))
    }

    pub(super) fn standing(&self, case: &Case) -> Standing {
        // Whoever resumes a session in another process has taken charge of it.
        let is_same = |agent: &&Agent| case.limit.process.as_ref().is_some_and(|process| process.pid() == agent.pid);
        match self.agent.as_ref().filter(is_same).map(|agent| agent.state) {
            Some(State::Limited) => Standing::Limited,
            _ if self.has_gone_on(&case.limit) => Standing::WentOn,
            Some(State::Idle | State::Waiting) => Standing::Stopped,
            _ => Standing::Unseen,
        }
    }

    /// The session of `limit`, if its transcript no longer ends there. That may be so before the reset.
    fn past(&self, limit: &Limit) -> Option<Session> {
        let session = Session::of_agent(&limit.agent, &limit.session, self.vars());
        session.filter(|session| session.updated > limit.met_at && session.stopped_at_limit().is_none())
    }

    /// Whether its model has answered since `limit`. A retry, or another error, is no answer.
    fn has_gone_on(&self, limit: &Limit) -> bool {
        self.past(limit)
            .and_then(|session| session.progress().ok())
            .is_some_and(|now| now.answers != limit.progress.answers)
    }

    async fn tell_to_go_on(&self, case: &Case) -> Result<Next> {
        let gone = || Error::new(ErrorKind::Gone, "its session is no longer open");
        let mut agent = self.plan.handover.site().roster().follow_session(&self.session).await?.ok_or_else(gone)?;
        let mut message = Message::new(GO_ON);
        let limit = serde_json::json!([&self.session, case.limit.resets_at]).to_string();
        (message.id, message.timeout) = (Some(format!("go-on-{}", short_digest(limit, 16))), LATER);
        let told = agent.tell(&message).await?;
        case.save_as_over(self.vars())?;
        match told.setback {
            None => self.say(Some(case), DeedKind::ToldToGoOn, "was told to go on"),
            Some(it) => self.say(Some(case), DeedKind::Failed, &format!("may not go on: {}", it.error.with_remedy())),
        }
        Ok(Next::AtAnotherLimit)
    }

    pub(super) fn vars(&self) -> &Vars {
        self.plan.handover.site().context.vars()
    }

    pub(super) fn say(&self, case: Option<&Case>, on_limit: DeedKind, detail: &str) {
        let name = self.agent.as_ref().map(|agent| &agent.name).or(case.map(|case| &case.name));
        let attempt = case.and_then(|case| Some((case, case.attempt.as_ref()?)));
        // Nobody listens once the watcher is dropped.
        let _ = self.plan.voice.send(Deed {
            on_limit,
            name: name.unwrap_or(&self.session).clone(),
            session_id: self.session.clone(),
            detail: printable_line(&self.plan.handover.site().redactor().text(detail)),
            target: attempt.map(|(_, attempt)| attempt.target.clone()),
            run_dir: attempt.map(|(case, attempt)| attempt.run_dir(&case.project)).filter(|dir| dir.exists()),
        });
    }
}

fn why_left(claim: Claim) -> &'static str {
    match claim {
        Claim::Review => "is left to the coordinator of its review",
        Claim::Role => "is left as it is: a successor would not keep to its role",
        _ => "is left to whoever started it, as it has not taken the work",
    }
}
