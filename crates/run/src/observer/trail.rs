//! What an agent's own records say: of its state, and of the prompt that we sent it.

use std::time::{Duration, Instant, SystemTime};

use handover_roster::{Evidence, Fate, Follower, State, Tracker};
use handover_sys::process::ProcessId;

use super::Receiver;
use super::judge::Post;
use crate::jobs::Foreground;
use crate::site::Site;
use crate::state::{Place, Posted};

/// An agent's own records are read this often.
const READING_PAUSE: Duration = Duration::from_millis(400);
/// Records appear as an agent starts, so the pause between searches is a fifth of the time so far, up to this.
const LONGEST_SEARCH_PAUSE: Duration = Duration::from_secs(5);

/// One reading. It is empty where the roster knows nothing, or refuses.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Recorded {
    pub(crate) state: Option<State>,
    /// Its question or its error.
    pub(crate) detail: Option<String>,
    pub(crate) resets_at: Option<SystemTime>,
    pub(crate) post: Post,
    /// What a person must do for a prompt that is stuck.
    pub(crate) remedy: Option<String>,
}

/// The records of one receiver. A caller that looks again keeps it, so that they are found once and read on.
#[derive(Default)]
pub(crate) struct Trail {
    follower: Option<Follower>,
    tracker: Option<(String, Tracker)>,
    /// The times of the first search and of the latest.
    searched: Option<(Instant, Instant)>,
    latest: Recorded,
    /// Its prompt is of no more interest.
    pub(super) has_answered: bool,
}

impl Trail {
    /// Whether this receiver takes messages now.
    pub(crate) async fn leads_to_a_channel(site: &Site, receiver: &Receiver) -> bool {
        let mut trail = Self::default();
        trail.read(site, Some(receiver), None).await;
        trail.recipient().is_some()
    }

    /// Its agent, if that takes messages as of the last reading.
    pub(crate) fn recipient(&mut self) -> Option<&mut Follower> {
        self.follower.as_mut().filter(|follower| follower.check_channel().is_ok())
    }

    /// How long it is until the records are worth another reading, or another search.
    pub(crate) fn pause(&self) -> Duration {
        self.until_search().max(READING_PAUSE)
    }

    /// Zero once the records are found.
    fn until_search(&self) -> Duration {
        let Some((first, last)) = self.searched.filter(|_| self.follower.is_none()) else { return Duration::ZERO };
        ((last - first) / 5).min(LONGEST_SEARCH_PAUSE).saturating_sub(last.elapsed())
    }

    /// Whether the records say anything new. It is cheap enough to ask twice a second.
    pub(crate) async fn has_changed(&mut self, site: &Site, receiver: &Receiver) -> bool {
        if !self.until_search().is_zero() {
            return false;
        }
        let before = (self.latest.state, self.latest.post);
        let now = self.read(site, Some(receiver), None).await;
        before != (now.state, now.post)
    }

    /// `answerer` stands in for a receiver that we have no record of.
    pub(super) async fn read(
        &mut self,
        site: &Site,
        receiver: Option<&Receiver>,
        answerer: Option<ProcessId>,
    ) -> Recorded {
        // First: once a message's turn is over, the state is of that turn or a later one.
        let message = receiver.filter(|_| !self.has_answered).and_then(|receiver| receiver.saved.message.as_ref());
        let (post, remedy) = match message {
            Some(message) => self.whereabouts(site, message).await,
            None => (Post::Clear, None),
        };
        if self.follower.is_none() {
            self.search(site, receiver, answerer).await;
        }
        self.latest = Recorded { post, remedy, ..Recorded::default() };
        if let Some(follower) = &mut self.follower {
            let agent = follower.look().await;
            match (agent.state, agent.evidence) {
                // A host may resume it as another process.
                (State::Exited, _) => self.follower = None,
                // The observer reads the screen for itself, with the target's own profile.
                (State::Unknown, _) | (State::Idle | State::Working, Evidence::Screen) => {}
                (state, _) => {
                    let latest = &mut self.latest;
                    (latest.state, latest.detail, latest.resets_at) =
                        (Some(state), agent.detail.clone(), agent.resets_at);
                }
            }
        }
        self.latest.clone()
    }

    async fn search(&mut self, site: &Site, receiver: Option<&Receiver>, answerer: Option<ProcessId>) {
        let now = Instant::now();
        self.searched = Some((self.searched.map_or(now, |(first, _)| first), now));
        let process = match receiver {
            Some(receiver) => process_of(receiver).await,
            None => answerer,
        };
        let tab = receiver.and_then(Receiver::shown_in);
        self.follower = process.and_then(|process| site.roster().follow_records(&process, tab).ok()?);
    }

    async fn whereabouts(&mut self, site: &Site, message: &Posted) -> (Post, Option<String>) {
        let absent = if message.has_arrived { Post::Clear } else { Post::Untold };
        let tracker = match &mut self.tracker {
            Some((id, tracker)) if *id == message.id => tracker,
            other => match site.roster().track(&message.id) {
                Ok(Some(tracker)) => &mut other.insert((message.id.clone(), tracker)).1,
                Ok(None) => return (absent, None),
                Err(_) => return (Post::Untold, None),
            },
        };
        match tracker.fate().await {
            Ok(Fate::Queued) => (Post::Queued, None),
            Ok(Fate::Taken) => (Post::Taken, None),
            Ok(Fate::Suspended { .. }) => (Post::Suspended, None),
            Ok(Fate::Held(remedy)) => {
                (Post::Stuck, Some(format!("it asks its user before it takes the prompt; {remedy}")))
            }
            Ok(Fate::Parked(remedy)) => {
                (Post::Stuck, Some(format!("the prompt is in its queue, which is parked; {remedy}")))
            }
            Ok(Fate::Answered(_) | Fate::Unanswered(_) | Fate::Dropped(_)) => (Post::Clear, None),
            Ok(Fate::NoTrace) => (absent, None),
            Err(_) => (Post::Untold, None),
        }
    }
}

/// The agent's own process, or one that has started it in the same terminal.
async fn process_of(receiver: &Receiver) -> Option<ProcessId> {
    match (&receiver.saved.agent, &receiver.saved.place) {
        (Some(agent), _) if agent.is_running() => Some(agent.clone()),
        (_, Place::Here { process, .. }) => Some(process.clone()),
        _ => Some(Foreground::of(receiver.shown_in()?).await?.leader.id),
    }
}
