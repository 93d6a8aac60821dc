//! Following the targets whose parts are waited for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use handover_agents::launch::Target;
use handover_roster::{Fate, Follower, State, Tracker};
use handover_sys::process::{Life, ProcessId};

use crate::directory::Run;
use crate::machine::{Condition, Seen};
use crate::observer::{Depth, Observation, Observer, Presence, Trail, Waiting};
use crate::site::Site;
use crate::state::limits::waking_delay;
use crate::state::{Record, RunState};

/// An agent's records and its process are looked at this often.
pub(super) const TICK: Duration = Duration::from_millis(750);
/// Its host is asked when those change, and otherwise at a quarter of the patience, within these bounds.
const HOST_CHECKS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(15));
/// An idle agent comes to a message well within this time. Codex looks at its queue every 10 s.
const STALL: Duration = Duration::from_secs(60);

pub(super) fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub(super) fn has_come(time: &SystemTime) -> bool {
    *time <= SystemTime::now()
}

/// The id of a message, which the roster sends once.
pub(super) fn message_id(state: Option<&RunState>, run: &Run, serial: usize) -> String {
    format!("handover:{}:{}:round-event:{serial}", state.map(RunState::key).unwrap_or_default(), run.offer.short_id())
}

/// One target's agent.
pub(super) struct Member {
    target: Target,
    trail: Trail,
    /// The latest whole look, and its time.
    observed: Option<(Observation, Instant)>,
    tracker: Option<(String, Tracker)>,
    /// What its latest message waits for, if that is a person.
    pub(super) remedy: Option<String>,
    stalled_since: Option<Instant>,
    /// The reset of the usage limit that ended its latest turn.
    pub(super) reset: Option<SystemTime>,
    condition: Condition,
    since: Instant,
}

/// The members of one run.
pub(super) struct Members<'a> {
    site: &'a Site,
    pub(super) state: Option<RunState>,
    pub(super) patience: Duration,
    pub(super) by_name: BTreeMap<String, Member>,
    looked: Option<Instant>,
}

impl<'a> Members<'a> {
    pub(super) fn new(site: &'a Site, run: &Run, record: &Record, patience: Duration) -> Self {
        let member = |name: &str| (name.to_owned(), Member::new(record.target(name)));
        let by_name = run.target_names().filter(|name| run.role_of(name).is_some()).map(member).collect();
        Self { site, state: RunState::of(&site.context, run).ok(), patience, by_name, looked: None }
    }

    /// How long it is until the next look is due.
    pub(super) fn until_due(&self) -> Duration {
        self.looked.map_or(Duration::ZERO, |looked| TICK.saturating_sub(looked.elapsed()))
    }

    /// `serial_of` gives a target's latest message.
    pub(super) async fn look(&mut self, run: &Run, serial_of: impl Fn(&str) -> Option<usize>) {
        let ids: Vec<_> = self
            .by_name
            .keys()
            .map(|name| serial_of(name).map(|it| message_id(self.state.as_ref(), run, it)))
            .collect();
        let observer = Observer::new(self.site, self.state.as_ref(), Some(run));
        let host_pause = (self.patience / 4).clamp(HOST_CHECKS.0, HOST_CHECKS.1);
        for (member, id) in self.by_name.values_mut().zip(ids) {
            // First: once a message's turn is over, the state is of that turn or a later one.
            let fate = member.fate(self.site, id).await;
            member.observe(self.site, observer, host_pause).await;
            member.conclude(fate, run.is_held());
        }
        self.looked = Some(Instant::now());
    }

    pub(super) fn seen(&self) -> BTreeMap<String, Seen> {
        self.by_name.iter().map(|(name, member)| (name.clone(), member.seen())).collect()
    }
}

impl Member {
    fn new(target: Target) -> Self {
        let (trail, condition, since) = (Trail::default(), Condition::Busy, Instant::now());
        let (observed, tracker, remedy, stalled_since, reset) = Default::default();
        Self { target, trail, observed, tracker, remedy, stalled_since, reset, condition, since }
    }

    pub(super) fn seen(&self) -> Seen {
        Seen { condition: self.condition, lasted: self.since.elapsed() }
    }

    pub(super) fn observation(&self) -> Option<&Observation> {
        self.observed.as_ref().map(|(observation, _)| observation)
    }

    /// Its agent, if that takes messages.
    pub(super) fn recipient(&mut self) -> Option<&mut Follower> {
        self.trail.recipient()
    }

    /// Whether its agent's own process is seen to run.
    pub(super) fn is_running(&mut self) -> bool {
        self.recipient().is_some_and(|agent| ProcessId::of(agent.last_seen().pid).is_some_and(|it| it.is_running()))
    }

    /// What was seen before a message says nothing of its turn.
    pub(super) fn forget(&mut self) {
        (self.condition, self.since, self.stalled_since, self.reset) = (Condition::Busy, Instant::now(), None, None);
    }

    async fn fate(&mut self, site: &Site, id: Option<String>) -> Option<Fate> {
        if self.tracker.as_ref().map(|(known, _)| known) != id.as_ref() {
            self.tracker = id.and_then(|id| site.roster().track(&id).ok()?.map(|tracker| (id, tracker)));
        }
        // Records that cannot be read do not show that its turn is over.
        Some(self.tracker.as_mut()?.1.fate().await.unwrap_or(Fate::Taken))
    }

    /// A whole look costs a call to the host, so it is made when something cheaper has changed, and now and then.
    async fn observe(&mut self, site: &Site, observer: Observer<'_>, host_pause: Duration) {
        let is_fresh = |(_, at): &&(Observation, Instant)| at.elapsed() < host_pause;
        let known = self.observed.as_ref().filter(is_fresh).map(|(seen, _)| (seen, seen.receiver.as_ref()));
        if let Some((seen, Some(receiver))) = known {
            let life = receiver.saved.agent.as_ref().map(|agent| agent.life()).or_else(|| receiver.program_life());
            let has_just_ended = life == Some(Life::Ended) && seen.standing.presence != Presence::Ended;
            if !has_just_ended && !self.trail.has_changed(site, receiver).await {
                return;
            }
        }
        let seen = observer.follow(&self.target, None, Depth::Screen, &mut self.trail).await;
        self.observed = Some((seen, Instant::now()));
    }

    fn conclude(&mut self, fate: Option<Fate>, is_driven: bool) {
        let agent = self.trail.recipient().map(|agent| agent.last_seen());
        let (takes_messages, since) = (agent.is_some(), agent.and_then(|agent| agent.since));
        let delay = agent.map(|agent| waking_delay(&agent.agent)).unwrap_or_default();
        let has_slept_past = |reset: &SystemTime| has_come(reset) && since.is_some_and(|since| since < *reset);
        let Some((seen, _)) = &self.observed else { return };
        let state = seen.standing.activity;
        let is_pending = matches!(fate, Some(Fate::Queued | Fate::Taken | Fate::Suspended { .. }));
        let is_resting = matches!(state, Some(State::Idle | State::Failed));
        self.stalled_since = (is_pending && is_resting).then(|| self.stalled_since.unwrap_or_else(Instant::now));
        self.reset = match (seen.recorded.state, &fate) {
            _ if is_pending => None,
            (Some(State::Limited), _) => seen.recorded.resets_at,
            // Claude Code is idle from the moment of the reset, though it has not gone on.
            (Some(State::Idle), Some(Fate::Unanswered(end))) => self.reset.or(end.resets_at).filter(has_slept_past),
            (Some(State::Idle), _) => self.reset.filter(has_slept_past),
            _ => None,
        };
        let is_at_a_dialog = seen.standing.waiting == Some(Waiting::Dialog);
        self.remedy = match fate {
            Some(Fate::Held(remedy) | Fate::Parked(remedy)) => Some(format!("our message waits on a person; {remedy}")),
            _ if self.stalled_since.is_some_and(|since| since.elapsed() >= STALL) => {
                Some("it is idle, and does not come to our message; look at its tab".to_owned())
            }
            _ => None,
        };
        let has_ended = seen.standing.presence == Presence::Ended || seen.has_lost_its_tab();
        let condition = match () {
            // Until it has answered, a coordinator may start it again.
            () if has_ended && (seen.has_answered() || !is_driven) => Condition::Exited,
            () if state == Some(State::Limited) || self.reset.is_some() => {
                Condition::Limited { resets_at: self.reset.map(|reset| seconds(reset) + delay.as_secs()) }
            }
            () if self.remedy.is_some() || is_at_a_dialog => Condition::OnAPerson,
            () if is_resting && !is_pending => Condition::Resting,
            () if seen.has_answered() && !takes_messages => Condition::Unreachable,
            () => Condition::Busy,
        };
        if std::mem::replace(&mut self.condition, condition) != condition {
            self.since = Instant::now();
        }
    }
}
