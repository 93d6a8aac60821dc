//! The one way to learn where a receiver stands. Every verb gathers its facts here and lets [`judge`] decide,
//! so no two can disagree.

mod describe;
mod judge;
mod receiver;
mod suspension;
mod trail;

use std::collections::HashSet;
use std::time::Duration;

use handover_agents::launch::Target;
use handover_agents::running::is_agent;
use handover_display_core::{Closed, Error, Health, Poll, ReadOptions, Screen, Surface, Tab};
use handover_roster::State;
use handover_sys::process::{Life, ProcessId};
use handover_sys::token::short_digest;
use judge::{Facts, Origin, TabFact, judge};
pub(crate) use judge::{Post, Presence, Standing, Waiting};
pub(crate) use receiver::Receiver;
use suspension::Suspension;
use trail::Recorded;
pub(crate) use trail::Trail;

use crate::directory::Run;
use crate::jobs::{Foreground, life_of_agent};
use crate::site::Site;
use crate::state::{Place, RunState};

/// How long a tab whose opener was killed gets to start or to close itself.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a program whose tab was just closed gets to end.
const HANG_UP_WAIT: Duration = Duration::from_secs(3);

/// How far a look goes. Each costs more than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// The host is asked only if no process is seen to run.
    Process,
    Tab,
    Screen,
}

/// Looks at the receivers of one run.
#[derive(Clone, Copy)]
pub(crate) struct Observer<'a> {
    site: &'a Site,
    /// Absent where there is no state directory.
    state: Option<&'a RunState>,
    /// Absent for a record whose run is no more.
    run: Option<&'a Run>,
    gone: Option<&'a HashSet<Surface>>,
}

/// One look at one receiver.
pub(crate) struct Observation {
    pub(crate) standing: Standing,
    /// What our records hold of it.
    pub(crate) receiver: Option<Receiver>,
    pub(crate) screen: Option<String>,
    pub(crate) recorded: Recorded,
    facts: Facts,
    suspension: Option<Suspension>,
    /// Why its host or our record of it could not be asked.
    trouble: Option<Error>,
}

impl Observation {
    /// Its tab, if we opened it.
    fn own_tab(&self) -> Option<&Tab> {
        self.receiver.as_ref()?.own_tab()
    }

    /// Whether its agent has ended while a program other than a shell's prompt runs on in the tab that we opened.
    pub(crate) async fn leaves_tab_in_use(&self) -> bool {
        let Some(tab) = self.own_tab() else { return false };
        self.facts.program == Some(Life::Running) && !Foreground::of(tab).await.is_some_and(|job| job.takes_commands())
    }

    /// Whether any process of its is seen to run, even one that only the run directory names.
    pub(crate) fn has_running_process(&self) -> bool {
        [self.facts.program, self.facts.agent].contains(&Some(Life::Running))
    }

    /// Whether a receiver may be started for its target. An agent that was never given the prompt is none.
    pub(crate) fn is_open_to_launch(&self) -> bool {
        self.standing.is_vacant() || self.facts.awaits_paste && !self.facts.has_answered
    }

    /// Whether its process runs on although its tab was closed.
    pub(crate) fn has_lost_its_tab(&self) -> bool {
        self.standing.presence == Presence::Running && self.facts.tab == TabFact::Is(Health::Gone)
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.standing.activity == Some(State::Working)
    }

    pub(crate) fn has_answered(&self) -> bool {
        self.facts.has_answered
    }

    /// Whether it is out of reach only because its host did not answer, which may pass.
    pub(crate) fn host_is_silent(&self) -> bool {
        self.facts.tab == TabFact::Unreachable
    }
}

impl<'a> Observer<'a> {
    pub(crate) fn new(site: &'a Site, state: Option<&'a RunState>, run: Option<&'a Run>) -> Self {
        Self { site, state, run, gone: None }
    }

    /// It asks no host about these tabs, which were seen to be gone. Such a tab never comes back.
    pub(crate) fn knowing(self, gone: &'a HashSet<Surface>) -> Self {
        Self { gone: Some(gone), ..self }
    }

    fn is_gone(&self, tab: &Tab) -> bool {
        self.gone.is_some_and(|gone| gone.contains(tab.surface()))
    }

    pub(crate) async fn look(&self, target: &Target, depth: Depth) -> Observation {
        let found = match self.state {
            Some(state) => Receiver::find(self.site, state, target.name()).await,
            None => Ok(None),
        };
        self.gather(target, found, depth).await
    }

    /// A look that also reads the agent's own records, which say what it does and never whether it runs. `known` is the
    /// receiver, if it has been found before.
    pub(crate) async fn follow(
        &self,
        target: &Target,
        known: Option<&Receiver>,
        depth: Depth,
        trail: &mut Trail,
    ) -> Observation {
        let mut seen = match known {
            Some(receiver) => self.gather(target, Ok(Some(receiver.clone())), depth).await,
            None => self.look(target, depth).await,
        };
        if !seen.standing.is_vacant() {
            let answerer = self.run.filter(|_| seen.receiver.is_none()).and_then(|run| run.answerer(target.name()));
            trail.has_answered = seen.has_answered();
            seen.recorded = trail.read(self.site, seen.receiver.as_ref(), answerer.map(|it| it.process)).await;
            // Again, as it may have answered and come to rest since.
            let has_answered = self.run.is_some_and(|run| run.has_answered(target.name()));
            seen.facts = Facts { recorded: seen.recorded.state, post: seen.recorded.post, has_answered, ..seen.facts };
            seen.standing = judge(&seen.facts);
        }
        seen
    }

    /// A look for a caller that would launch. It first finishes a person's close of an unanswered receiver's tab, for
    /// a host that keeps the terminal. A server that never had that tab ends nothing.
    pub(crate) async fn look_to_launch(&self, target: &Target) -> Observation {
        let seen = self.look_when_settled(target).await;
        match seen.own_tab().filter(|_| seen.has_lost_its_tab() && !seen.has_answered()) {
            Some(tab) if tab.close_terminal().await == Ok(Closed::Closed) => self.look_when_settled(target).await,
            _ => seen,
        }
    }

    /// A look for a caller that acts on a vacancy. It waits for a tab that is just starting, or has just been closed.
    pub(crate) async fn look_when_settled(&self, target: &Target) -> Observation {
        let mut seen = self.look(target, Depth::Tab).await;
        if let Some(tab) = seen.own_tab().filter(|tab| tab.record().is_some() && !tab.has_reached_program()) {
            let has_started = tab.settle(SETTLE_TIMEOUT).await;
            seen = self.look(target, Depth::Tab).await;
            if has_started == Ok(false) {
                seen.facts.program = Some(Life::Ended);
                seen.standing = judge(&seen.facts);
            }
        }
        let poll = Poll::within(HANG_UP_WAIT);
        while seen.has_lost_its_tab() && poll.again().await {
            seen = self.look(target, Depth::Tab).await;
        }
        seen
    }

    /// The process of a receiver's agent, where a sandbox kept its READY from naming it.
    pub(crate) async fn find_hidden_agent(&self, target: &Target, receiver: &Receiver) -> Option<ProcessId> {
        let run = self.run.filter(|run| receiver.saved.agent.is_none() && run.has_answered(target.name()))?;
        let job = self.foreground_in(receiver).await.filter(|_| run.answerer(target.name()).is_none())?;
        job.find(is_agent).map(|agent| agent.id)
    }

    async fn gather(&self, target: &Target, found: Result<Option<Receiver>, Error>, depth: Depth) -> Observation {
        let (receiver, damage) = found.map_or_else(|error| (None, Some(error)), |receiver| (receiver, None));
        let name = target.name();
        let origin = match receiver.as_ref().map(|receiver| &receiver.saved.place) {
            Some(Place::Pasted { .. } | Place::Elsewhere { .. }) => Origin::Pasted,
            Some(_) => Origin::Started,
            None if damage.is_some() || self.run.is_some_and(|run| run.was_launched(name)) => Origin::Lost,
            None => Origin::Unrecorded,
        };
        // First, because a receiver may answer and end at any moment, and must then be seen to have ended.
        let has_answered = self.run.is_some_and(|run| run.has_answered(name));
        let program_life = || receiver.as_ref().and_then(Receiver::program_life);
        let agent_life = || self.agent_life(name, receiver.as_ref(), has_answered);
        let (program, agent) = (program_life(), agent_life().await);

        let is_seen_running = agent.or(program) == Some(Life::Running);
        let (tab, screen, trouble) = match receiver.as_ref().and_then(|receiver| receiver.tab.as_ref()) {
            _ if depth == Depth::Process && is_seen_running => (TabFact::NotAsked, None, None),
            Some(Ok(tab)) if self.is_gone(tab) => (TabFact::Is(Health::Gone), None, None),
            Some(Ok(tab)) => ask_host(tab, depth == Depth::Screen, is_seen_running).await,
            Some(Err(error)) => (TabFact::Unreachable, None, Some(error.clone())),
            None => (TabFact::NotAsked, None, None),
        };
        // The host may have seen an end that came after the look at the processes.
        let is_outdated = is_seen_running && matches!(tab, TabFact::Is(health) if health.has_ended());
        let (program, agent) = if is_outdated { (program_life(), agent_life().await) } else { (program, agent) };
        let suspension = match &receiver {
            Some(it) => Suspension::of(self.site, target, it, tab, agent.or(program) == Some(Life::Running)).await,
            None => None,
        };
        let (program, agent) = suspension.map_or((program, agent), |found| (Some(found.life()), Some(found.life())));
        let saved = receiver.as_ref().map(|receiver| &receiver.saved);
        let awaits_paste = saved.is_some_and(|saved| saved.awaits_paste && saved.message.is_none());
        let still = saved.and_then(|saved| saved.still_screen.as_ref()).zip(screen.as_ref());
        let stands_still = still.is_some_and(|(digest, screen)| *digest == digest_of(&screen.text));
        let shows =
            screen.as_ref().map(|it| self.site.config.screen_state(target, it.styled.as_ref().unwrap_or(&it.text)));
        let (recorded, post) = (None, Post::Clear);
        let facts = Facts {
            origin,
            has_answered,
            program,
            agent,
            tab,
            screen: shows,
            recorded,
            post,
            awaits_paste,
            stands_still,
        };
        let (screen, recorded, trouble) = (screen.map(|screen| screen.text), Recorded::default(), trouble.or(damage));
        Observation { standing: judge(&facts), receiver, screen, recorded, facts, suspension, trouble }
    }

    async fn agent_life(&self, target: &str, receiver: Option<&Receiver>, has_answered: bool) -> Option<Life> {
        let answerer = self.run.and_then(|run| run.answerer(target));
        let Some(receiver) = receiver else {
            // A script that answered for somebody says nothing by ending.
            return answerer.filter(|answerer| answerer.is_agent).map(|answerer| life_of_agent(&answerer.process));
        };
        let job = self.foreground_in(receiver).await;
        // Anyone may answer for a target. Only a process of its own terminal is its agent.
        let answerer = answerer.filter(|answerer| match &job {
            Some(job) => answerer.tty == job.leader.tty,
            None => answerer.is_agent && matches!(receiver.saved.place, Place::Pasted { .. }),
        });
        let own = receiver.saved.agent.iter().chain(answerer.iter().map(|answerer| &answerer.process));
        let lives: Vec<_> = own.map(life_of_agent).collect();
        let worst = [Life::Ended, Life::Unknown, Life::Running].into_iter().find(|life| lives.contains(life));
        let has_begun = receiver.own_tab().is_none_or(Tab::has_reached_program);
        let has_left = |job: &Foreground| {
            let may_be_in_a_hook = has_answered && !receiver.saved.notes_its_exit;
            job.takes_commands() || may_be_in_a_hook && job.is_past_our_job() && job.find(is_agent).is_none()
        };
        worst.or_else(|| job.filter(|job| has_begun && has_left(job)).map(|_| Life::Ended))
    }

    async fn foreground_in(&self, receiver: &Receiver) -> Option<Foreground> {
        let recorded = match &receiver.saved.place {
            Place::Here { process, .. } => Some(process),
            _ => receiver.saved.agent.as_ref(),
        };
        match recorded {
            Some(recorded) => Foreground::beside(&recorded.process()?),
            None => Foreground::of(receiver.shown_in().filter(|tab| !self.is_gone(tab))?).await,
        }
    }
}

pub(crate) fn digest_of(screen: &str) -> String {
    short_digest(screen, 16)
}

async fn ask_host(tab: &Tab, wants_screen: bool, is_seen_running: bool) -> (TabFact, Option<Screen>, Option<Error>) {
    let screen = if wants_screen { tab.read(&ReadOptions::default().with_styles()).await.ok() } else { None };
    // A tab that can be read, and whose program is seen to run, needs no second call to the host.
    // In a woken tab that program is a shell, which may outlive its terminal.
    let shows_its_program = || (tab.record().is_none() || tab.has_reached_program()) && !tab.was_woken();
    if screen.is_some() && is_seen_running && shows_its_program() {
        return (TabFact::Is(Health::Running), screen, None);
    }
    match tab.health().await {
        Ok(health) => (TabFact::Is(health), screen, None),
        Err(error) => (TabFact::Unreachable, None, Some(error)),
    }
}
