//! Following one agent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use handover_agents::census::Census;
use handover_agents::live::State;
use handover_display_core::Tab;
use handover_sys::{Poll, Result};

use crate::judge::Glance;
use crate::member::{Depth, Member};
use crate::messages::{self, Recipient};
use crate::naming::runs_caller;
use crate::site::Site;
use crate::{Agent, Message, Told};

/// How long a wait lets an agent wait on a person, unless the caller says.
const BLOCKED_TIMEOUT: Duration = Duration::from_secs(30);
/// The records of a receiver that has none yet are searched for this often.
const SEARCH_INTERVAL: Duration = Duration::from_millis(200);
const SLOW_SEARCH_INTERVAL: Duration = Duration::from_secs(2);

/// What [`Follower::wait`] waits for.
#[derive(Debug, Clone, smart_default::SmartDefault)]
#[non_exhaustive]
pub struct WaitOptions {
    /// The states that end the wait. With none it is the end of the agent's turn, and of those of our messages.
    pub until: Vec<State>,
    /// The default is 600 s.
    #[default(Duration::from_secs(600))]
    pub timeout: Duration,
    /// How long the agent may wait on a person. The default is 30 s, and with `until` no limit.
    pub blocked_timeout: Option<Duration>,
}

/// How a wait ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waited {
    /// The agent is in a state that was asked for, or else has ended its turn well.
    Reached,
    /// It has exited, or its turn ended at a limit or in an error.
    Stopped,
    /// It waits on a person.
    Blocked,
    /// The time ran out.
    TimedOut,
}

/// One agent, which stays the same whatever becomes of its name or its session.
#[derive(Debug)]
pub struct Follower {
    site: Arc<Site>,
    member: Member,
    census: Census,
    searched: Instant,
}

impl Follower {
    pub(crate) fn new(site: Arc<Site>, member: Member) -> Self {
        Self { site, member, census: Census::default(), searched: Instant::now() }
    }

    /// Looks at it now. Once it has ended, its state is [`State::Exited`].
    pub async fn look(&mut self) -> &Agent {
        self.look_to(Depth::Tab).await
    }

    async fn look_to(&mut self, depth: Depth) -> &Agent {
        let interval = if self.member.is_starting() { SEARCH_INTERVAL } else { SLOW_SEARCH_INTERVAL };
        if self.member.found.is_none() && self.searched.elapsed() >= interval {
            self.searched = Instant::now();
            let mut found = self.census.newcomers(self.site.context.vars()).unwrap_or_default().into_iter();
            found.find(|found| self.member.awaits(found)).into_iter().for_each(|found| self.member.identify(found));
        }
        self.member.look(&self.site, depth).await
    }

    /// It as of the last look.
    pub fn last_seen(&self) -> &Agent {
        &self.member.seen
    }

    /// Its tab, if that can be found.
    pub async fn tab(&mut self) -> Option<Tab> {
        self.member.tab(&self.site).await.cloned()
    }

    /// Whether it takes messages, as of the last look. The error says why not.
    pub fn check_channel(&self) -> Result<()> {
        self.member.address().map(drop)
    }

    /// Whether its mode alone would have it [hold](crate::Delivery::Held) a message, which cannot be taken back then.
    /// `screen` is what its tab shows, if the caller has read that.
    pub fn would_hold(&self, screen: Option<&str>) -> bool {
        self.member.found.as_ref().is_some_and(|found| found.live.would_hold(screen))
    }

    /// Whether typed text would land in a dialog: by its state, or by its screen where that state is not known.
    pub async fn is_at_a_dialog(&mut self) -> bool {
        self.member.view.forget_screen();
        match self.look().await.state {
            State::Waiting => true,
            State::Unknown | State::Limited => matches!(self.member.glance(&self.site).await, Some(Glance::Dialog(_))),
            _ => false,
        }
    }

    /// Gives it a message through its own channel. An error means that this call sent nothing.
    pub async fn tell(&mut self, message: &Message) -> Result<Told> {
        self.tell_as(message, "").await
    }

    /// `called` is the word by which the caller named it.
    pub(crate) async fn tell_as(&mut self, message: &Message, called: &str) -> Result<Told> {
        let site = self.site.clone();
        messages::tell(&site, Some(self), message, called).await
    }

    /// Waits for a state, and returns the agent as it is then.
    pub async fn wait(&mut self, options: &WaitOptions) -> (Agent, Waited) {
        let until_turn_ends = options.until.is_empty();
        let blocked_timeout = options.blocked_timeout.or(until_turn_ends.then_some(BLOCKED_TIMEOUT));
        let mut in_flight = messages::InFlight::to(&self.site, &self.member.process.id).filter(|_| until_turn_ends);
        let (poll, mut blocked_since) = (Poll::within(options.timeout), None);
        loop {
            // First: once a message's turn is over, the state is of that turn or a later one.
            let pending = match &mut in_flight {
                Some(message) => message.pending().await,
                None => None,
            };
            let state = self.look().await.state;
            let is_blocked = state == State::Waiting || pending == Some(messages::Pending::OnAPerson);
            blocked_since = is_blocked.then(|| blocked_since.unwrap_or_else(Instant::now));
            let has_waited = blocked_since.zip(blocked_timeout).is_some_and(|(since, most)| since.elapsed() >= most);
            let has_finished = until_turn_ends && pending.is_none() && state.is_between_turns();
            let waited = match () {
                () if options.until.contains(&state) || has_finished && state == State::Idle => Waited::Reached,
                () if has_finished || state == State::Exited => Waited::Stopped,
                () if has_waited => Waited::Blocked,
                () if poll.again().await => continue,
                () if is_blocked => Waited::Blocked,
                () => Waited::TimedOut,
            };
            return (self.member.seen.clone(), waited);
        }
    }
}

impl Recipient for Follower {
    async fn observe(&mut self) -> &Member {
        self.look_to(Depth::State).await;
        &self.member
    }

    fn member(&self) -> &Member {
        &self.member
    }

    fn runs_caller(&self) -> bool {
        runs_caller(&self.site, &self.member)
    }
}
