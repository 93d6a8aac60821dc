//! [`Relief`]: which sessions need a step, and when.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use futures_util::FutureExt;
use handover_roster::{Agent, Repository, State};
use handover_sys::Result;
use tokio::task::JoinHandle;

use super::decision::Substitute;
use super::step::{Next, Plan, Step};
use super::{Deed, substitutes};
use crate::state::Case;
use crate::{Brief, Handover, LaunchOptions, Request};

/// Keeps the work of the caller's repository going when its agents meet their usage limits.
///
/// One limit gives one handover, however many of these run in whichever processes. Dropping one stops what it has
/// under way, and any other goes on with that.
///
/// ```no_run
/// use handover_roster::{Roster, Scope};
/// use handover_run::{Handover, LaunchOptions, Relief};
/// # async fn example(handover: Handover, roster: Roster) -> handover_display_core::Result<()> {
/// let mut relief = Relief::new(handover, &["codex", "wait"], LaunchOptions::default())?;
/// let mut watch = roster.watch(Scope::Repository);
/// loop {
///     watch.look().await?;
///     relief.attend(&watch.agents()).iter().for_each(|deed| println!("{deed}"));
/// }
/// # }
/// ```
#[derive(derive_more::Debug)]
#[debug("Relief {{ substitutes: {:?}, .. }}", plan.substitutes)]
pub struct Relief {
    plan: Arc<Plan>,
    deeds: mpsc::Receiver<Deed>,
    repository: Repository,
    sessions: HashMap<String, Followed>,
}

/// The state of an agent, since when, and its reset. `None` for one that is not listed.
type Look = Option<(State, Option<SystemTime>, Option<SystemTime>)>;

/// A session that has met a limit.
#[derive(Default)]
struct Followed {
    step: Option<JoinHandle<Next>>,
    /// The look that the last step began with.
    look: Option<Look>,
    next: Next,
    said: Option<Deed>,
}

impl Relief {
    /// `substitutes` are targets and the word `wait`, the preferred one first. A target that cannot be started is an
    /// error. Successors are launched as `options` say, but no source is closed and READY is always waited for.
    pub fn new(handover: Handover, substitutes: &[impl AsRef<str>], mut options: LaunchOptions) -> Result<Self> {
        (options.close_source, options.no_wait) = (false, false);
        let (substitutes, context) = (substitutes::read(handover.site(), substitutes)?, &handover.site().context);
        let mut repository = Repository::of(context);
        let is_open = |case: &Case| !case.is_over && repository.holds(Some(&case.project));
        let open = Case::all(context.vars()).into_iter().filter(is_open);
        let sessions = open.map(|case| (case.limit.session, Followed::default())).collect();
        let (voice, deeds) = mpsc::channel();
        Ok(Self { plan: Arc::new(Plan { handover, substitutes, options, voice }), deeds, repository, sessions })
    }

    /// What a handover to each target would warn of now, such as a bypass of approvals or that no host shows tabs.
    /// The error is one that it would fail with.
    pub async fn risks(&self) -> Result<Vec<String>> {
        let mut risks = Vec::new();
        for substitute in &self.plan.substitutes {
            let Substitute::Agent { target, .. } = substitute else { continue };
            let request = Request { targets: vec![target.to_string()], ..Request::new(Brief::new("Go on")) };
            let mut more = self.plan.handover.plan(&request, &self.plan.options).await?.risks;
            more.retain(|risk| !risks.contains(risk));
            risks.extend(more);
        }
        Ok(risks)
    }

    /// Acts on one look at the running agents, and returns what was done since the last call. Agents of other
    /// repositories are passed over. It does not wait: the work is done in tasks of the caller's tokio runtime.
    pub fn attend(&mut self, agents: &[Agent]) -> Vec<Deed> {
        for agent in agents.iter().filter(|agent| agent.state == State::Limited) {
            if let Some(session) = agent.session_id.as_ref().filter(|_| self.repository.holds(agent.cwd.as_deref())) {
                self.sessions.entry(session.clone()).or_default();
            }
        }
        let mut deeds: Vec<_> = self.deeds.try_iter().collect();
        deeds.retain(|deed| self.sessions.get_mut(&deed.session_id).is_none_or(|followed| followed.is_news(deed)));
        for (session, followed) in &mut self.sessions {
            let agent = agents.iter().find(|agent| agent.session_id.as_ref() == Some(session));
            if followed.is_due(agent.map(|agent| (agent.state, agent.since, agent.resets_at))) {
                let step = Step { plan: self.plan.clone(), session: session.clone(), agent: agent.cloned() };
                followed.step = Some(tokio::spawn(step.take()));
            }
        }
        deeds
    }
}

impl Followed {
    fn is_news(&mut self, deed: &Deed) -> bool {
        let is_news = self.said.as_ref().is_none_or(|last| !deed.repeats(last));
        if is_news {
            self.said = Some(deed.clone());
        }
        is_news
    }

    /// Whether a step is to begin with `look`.
    fn is_due(&mut self, look: Look) -> bool {
        if let Some(step) = &mut self.step {
            let Some(ended) = step.now_or_never() else { return false };
            (self.step, self.next) = (None, ended.unwrap_or_default());
        }
        let has_changed = self.look.replace(look) != Some(look);
        match self.next {
            Next::AtAnotherLimit => has_changed && look.is_some_and(|(state, ..)| state == State::Limited),
            Next::AtAChange => has_changed,
            // By the wall clock, which also runs while the machine sleeps.
            Next::By(time) => has_changed || time <= SystemTime::now(),
        }
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        self.step.iter().for_each(JoinHandle::abort);
    }
}
