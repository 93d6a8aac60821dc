//! One agent that is being followed: by its own records, as a receiver of ours, or both.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use handover_agents::census::{self, Found};
use handover_agents::launch::Target;
use handover_agents::live::{Activity, Address, Reading, Sight, State};
use handover_display_core::Tab;
use handover_sys::process::{Life, Process};
use handover_sys::text::{printable_line, shortened};
use handover_sys::{Error, ErrorKind, Redactor, Result};

use crate::enrolment::Enrolled;
use crate::judge::{Glance, judge};
use crate::site::Site;
use crate::tab::View;
use crate::{Agent, Evidence};

/// An agent that has no records after this long is not taken to be starting.
const LONGEST_START: Duration = Duration::from_secs(120);
/// How much of a detail is searched for credentials, and how much of that is shown, in characters.
const DETAIL_LENGTHS: (usize, usize) = (16_000, 400);

/// How far a look goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// No host is asked. It is enough to name the agent, and not to tell its state.
    Records,
    /// The screen too, where the records need it.
    State,
    /// Its tab is found even where they do not.
    Tab,
}

#[derive(Debug)]
pub(crate) struct Member {
    /// The agent's own, once records name it.
    pub(crate) process: Process,
    pub(crate) found: Option<Found>,
    pub(crate) enrolled: Option<Enrolled>,
    pub(crate) view: View,
    /// The last look, and the agent's own words in it.
    pub(crate) seen: Agent,
    raw_detail: Option<String>,
    has_been_seen: bool,
    is_starting: bool,
}

impl Member {
    pub(crate) fn of_found(found: Found) -> Self {
        let mut member = Self::new(found.process.clone());
        member.found = Some(found);
        member
    }

    pub(crate) fn of_enrolled(enrolled: Enrolled) -> Self {
        let mut member = Self::new(enrolled.anchor.clone());
        member.enrol(enrolled);
        member
    }

    fn new(process: Process) -> Self {
        let seen = Agent {
            name: String::new(),
            agent: String::new(),
            state: State::Unknown,
            since: None,
            detail: None,
            evidence: Evidence::Process,
            pid: process.pid(),
            session_id: None,
            cwd: None,
            surface: None,
            run_dir: None,
            resets_at: None,
        };
        let view = View::default();
        Self {
            process,
            found: None,
            enrolled: None,
            view,
            seen,
            raw_detail: None,
            has_been_seen: false,
            is_starting: false,
        }
    }

    pub(crate) fn enrol(&mut self, enrolled: Enrolled) {
        enrolled.tab.iter().for_each(|tab| self.view.adopt(tab.clone()));
        self.enrolled = Some(enrolled);
    }

    /// Whether `found` is this receiver's agent, whose records have just appeared.
    pub(crate) fn awaits(&self, found: &Found) -> bool {
        self.found.is_none() && self.enrolled.as_ref().is_some_and(|enrolled| enrolled.is(&found.process))
    }

    pub(crate) fn identify(&mut self, found: Found) {
        (self.process, self.found) = (found.process.clone(), Some(found));
    }

    pub(crate) fn has_ended(&self) -> bool {
        match (&self.found, &self.enrolled) {
            (None, Some(enrolled)) => enrolled.has_ended(),
            _ => self.process.id.life() == Life::Ended,
        }
    }

    /// The words for its kind.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &str> {
        let own = self.found.iter().flat_map(|found| [found.agent, found.target]);
        own.chain(self.enrolled.iter().flat_map(|it| [it.saved.agent.as_str(), it.target.profile()]))
    }

    /// Its kind and the start of its session's id, which is its name unless it is a receiver.
    pub(crate) fn own_name(&self) -> String {
        let kind = self.found.as_ref().map_or(self.seen.agent.as_str(), |found| found.target);
        match (&self.found, &self.seen.session_id) {
            (Some(found), Some(session)) => format!("{kind}-{session:.*}", found.id_length),
            _ => format!("{kind}-pid{}", self.seen.pid),
        }
    }

    pub(crate) async fn tab(&mut self, site: &Site) -> Option<&Tab> {
        self.view.find(site, &self.process).await
    }

    /// Whether it has no records yet, and is of a kind that will have.
    pub(crate) fn is_starting(&self) -> bool {
        self.is_starting
    }

    /// Where a message goes, by the last look.
    pub(crate) fn address(&self) -> Result<Address> {
        self.found.as_ref().map(|found| found.live.address()).unwrap_or_else(|| {
            Err(Error::new(ErrorKind::Unsupported, format!("{} has no channel for messages", self.seen.name))
                .with_hint("read its tab, and if it is idle, type with `send`"))
        })
    }

    pub(crate) async fn glance(&mut self, site: &Site) -> Option<Glance> {
        let target = match (&self.enrolled, &self.found) {
            // A profile that the config does not describe may still start an agent whose screens we know.
            (Some(enrolled), None) => enrolled.target.clone(),
            (Some(enrolled), _) if site.config.knows_screens(&enrolled.target) => enrolled.target.clone(),
            (_, found) => Target::named(found.as_ref()?.target),
        };
        self.view.glance(site, &self.process, &target).await
    }

    pub(crate) async fn look(&mut self, site: &Site, depth: Depth) -> &Agent {
        let reading = self.read().await;
        if reading.activity.detail != self.raw_detail && reading.sight == Sight::MissesApprovals {
            // The last screen was of another call.
            self.view.forget_screen();
        }
        let reads_screen = depth != Depth::Records && reading.sight != Sight::Whole;
        let glance = if reads_screen { self.glance(site).await } else { None };
        if depth == Depth::Tab {
            self.tab(site).await;
        }
        // Last, because the records of an agent that ends meanwhile say anything.
        if self.has_ended() {
            let since = Some(SystemTime::now());
            self.note(site, Activity { since, ..Activity::new(State::Exited) }, Evidence::Process);
            return &self.seen;
        }
        let (activity, evidence) = judge(&reading, glance.as_ref());
        self.describe(reading.session, reading.cwd);
        self.note(site, activity, evidence);
        self.has_been_seen |= depth != Depth::Records;
        &self.seen
    }

    async fn read(&mut self) -> Reading {
        let mut reading = match &mut self.found {
            Some(found) => found.live.look().await,
            None => {
                let starts = self.enrolled.as_ref().is_some_and(|enrolled| {
                    census::keeps_records(&enrolled.saved.agent)
                        || enrolled.tab.as_ref().is_some_and(|tab| tab.record().is_some() && !tab.has_reached_program())
                });
                let activity = Activity::new(if starts { State::Starting } else { State::Unknown });
                Reading { activity, sight: Sight::Silent, ..Reading::default() }
            }
        };
        if reading.activity.state == State::Starting && self.process.age().is_some_and(|age| age > LONGEST_START) {
            reading.activity = Activity::unknown("it keeps no records that we can find");
        }
        self.is_starting = reading.activity.state == State::Starting;
        reading
    }

    fn describe(&mut self, session: Option<String>, cwd: Option<PathBuf>) {
        let enrolled = self.enrolled.as_ref();
        let started_in = || enrolled.map(|it| it.saved.cwd.clone()).or_else(|| self.process.directory());
        self.seen.cwd = cwd.or_else(|| self.seen.cwd.take()).or_else(started_in);
        self.seen.session_id = session.map(|session| shortened(&printable_line(&session), 128));
        self.seen.pid = enrolled.filter(|_| self.found.is_none()).map_or(self.process.pid(), Enrolled::pid);
        let agent = self.kinds().next().unwrap_or_default().to_owned();
        self.seen.agent = agent;
        self.seen.run_dir = enrolled.map(|enrolled| enrolled.saved.run_dir.clone());
        let surface = self.view.known().map(Tab::surface).or_else(|| enrolled?.saved.surface.as_ref());
        self.seen.surface = surface.cloned();
        self.seen.name = enrolled.map_or_else(|| self.own_name(), |enrolled| enrolled.target.name().to_owned());
    }

    fn note(&mut self, site: &Site, activity: Activity, evidence: Evidence) {
        let is_same = self.seen.state == activity.state;
        // Where the records have no time, a follower has seen the change itself.
        let witnessed = if is_same { self.seen.since } else { self.has_been_seen.then(SystemTime::now) };
        self.seen.since = activity.since.or(witnessed);
        (self.seen.state, self.seen.evidence, self.seen.resets_at) = (activity.state, evidence, activity.resets_at);
        if activity.detail != self.raw_detail {
            self.seen.detail = activity.detail.as_deref().map(|detail| self.one_line(site, detail));
            self.raw_detail = activity.detail;
        }
    }

    /// An agent's text as a detail.
    pub(crate) fn one_line(&self, site: &Site, text: &str) -> String {
        let hidden = redactor(site, Some(&self.process)).clean(&shortened(text, DETAIL_LENGTHS.0));
        shortened(&printable_line(&hidden.split_whitespace().collect::<Vec<_>>().join(" ")), DETAIL_LENGTHS.1)
    }
}

/// It knows the caller's secrets, and those of the agent, which may work on another account.
pub(crate) fn redactor(site: &Site, agent: Option<&Process>) -> Redactor {
    let its = agent.map(Process::variables).unwrap_or_default();
    let texts = its.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
    texts.fold(site.config.redactor(site.context.vars()), |redactor, (name, value)| redactor.knowing(name, value))
}
