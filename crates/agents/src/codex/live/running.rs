//! One look at a running Codex.

use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use handover_sys::{Error, ErrorKind, Result};

use super::daemon;
use super::home::{Home, OPENING_TIME};
use super::rollout::Rollout;
use super::server::{Server, too_slow};
use super::shown::{Candidate, Span, shown};
use super::threads::Threads;
use super::tui::{NAME, Tui};
use super::turn::Turn;
use crate::live::{Activity, Address, Live, Reading, Sight, State};

const LOOK_TIME: Duration = Duration::from_millis(950);

pub(super) struct Running {
    tui: Tui,
    home: Home,
    threads: Threads,
    /// Kept only during a tool call, as the daemon sends its news to whoever is connected.
    daemon: Option<Server>,
    /// The thread that takes a message, by the last look.
    reachable: Result<String>,
}

impl Running {
    pub(super) fn new(tui: Tui, home: Home) -> Self {
        Self { tui, home, threads: Threads::default(), daemon: None, reachable: Err(no_thread()) }
    }

    /// A look without a deadline of its own.
    pub(super) async fn read(&mut self) -> Reading {
        let daemon = self.daemon.take();
        if let Err(error) = self.threads.update(&self.tui, &self.home).await {
            return self.unknown(error);
        }
        if self.threads.own.is_empty() {
            return self.without_thread();
        }
        let mut reading = match self.shown_thread() {
            Ok(index) => self.of_thread(index),
            Err(error) => return self.unknown(error),
        };
        if reading.sight == Sight::MissesApprovals && self.threads.uses_daemon() {
            self.daemon = if daemon.is_some() { daemon } else { Server::daemon(&self.home).await.unwrap_or_default() };
            self.ask_about_approval(&mut reading).await;
        }
        reading
    }

    fn unknown(&mut self, error: Error) -> Reading {
        let activity = Activity::unknown(error.message());
        self.reachable = Err(error);
        Reading { activity, ..Reading::default() }
    }

    /// It is at its first dialogs, or has joined a thread that another client or machine has loaded.
    fn without_thread(&mut self) -> Reading {
        let is_young = self.tui.started.is_some_and(is_recent);
        if self.threads.lacks_daemon() && (!is_young || self.home.daemon_socket().exists()) {
            // Its screen looks idle while it tries to connect.
            let error = Error::new(ErrorKind::Unavailable, "its daemon is not running, or its server is another");
            return self.unknown(error.with_hint("look at its tab; starting another Codex starts the daemon"));
        }
        self.reachable = Err(no_thread());
        let (activity, sight) = match self.threads.uses_daemon() && !is_young {
            true => (Activity::unknown(no_thread().message()), Sight::MissesMenus),
            false => (Activity::new(State::Starting), Sight::Silent),
        };
        Reading { activity, sight, ..Reading::default() }
    }

    fn shown_thread(&mut self) -> Result<usize> {
        let visit = self.threads.last_visit_to_others();
        let is_in_doubt = visit.is_some() || self.threads.own.len() > 1;
        let (mut indices, mut candidates) = (Vec::new(), Vec::new());
        for (index, thread) in self.threads.own.iter_mut().enumerate().filter(|(_, thread)| !thread.is_hidden) {
            // Only the fault of the one that is shown counts.
            let _ = thread.rollout.as_mut().map(Rollout::update);
            let header = thread.rollout.as_ref().and_then(|rollout| rollout.header.as_ref());
            thread.is_hidden = header.is_some_and(|header| !header.is_a_persons);
            if !thread.is_hidden {
                let is_proven = header.is_some() || is_in_doubt && self.home.was_shown(&thread.id);
                let last_turn = thread.current_turn().and_then(span);
                let typed_at = thread.rollout.as_mut().filter(|_| is_in_doubt).and_then(Rollout::typed_at);
                indices.push(index);
                candidates.push(Candidate { loaded_at: thread.loaded_at, is_proven, last_turn, typed_at });
            }
        }
        shown(&candidates, visit, SystemTime::now()).map(|found| indices[found]).ok_or_else(|| {
            Error::new(ErrorKind::Refused, "nothing tells which thread this Codex shows")
                .with_hint("give it a prompt in its tab, which settles that")
        })
    }

    fn of_thread(&mut self, index: usize) -> Reading {
        let has_company = self.threads.has_hidden_ones();
        let (is_first, uses_daemon) = (self.threads.own.len() == 1, self.threads.uses_daemon());
        let thread = &mut self.threads.own[index];
        let fault = thread.rollout.as_mut().and_then(|rollout| rollout.update().err());
        self.reachable = match (&fault, &thread.rollout) {
            (Some(fault), _) => Err(unreadable(fault)),
            (None, None) if !uses_daemon => Err(no_rollout()),
            _ => Ok(thread.id.clone()),
        };
        let (activity, sight) = match (fault, thread.current_turn()) {
            (Some(fault), _) => (Activity::unknown(fault), Sight::Whole),
            (None, Some(turn)) => of_turn(turn, has_company),
            (None, None) if self.tui.launch.has_prompt && is_first && is_recent(thread.loaded_at) => {
                (Activity::new(State::Starting), Sight::MissesMenus)
            }
            (None, None) => {
                (Activity { since: Some(thread.loaded_at), ..Activity::new(State::Idle) }, Sight::MissesMenus)
            }
        };
        let recorded = || thread.rollout.as_ref()?.header.as_ref()?.directory.clone();
        Reading { session: Some(thread.id.clone()), cwd: thread.directory.clone().or_else(recorded), activity, sight }
    }

    async fn ask_about_approval(&mut self, reading: &mut Reading) {
        let Some((daemon, thread)) = self.daemon.as_mut().zip(reading.session.as_ref()) else { return };
        match daemon::waits_on_a_person(daemon, thread).await {
            Some(true) => (reading.activity.state, reading.sight) = (State::Waiting, Sight::Whole),
            Some(false) => reading.sight = sight_at_work(self.threads.has_hidden_ones()),
            None => self.daemon = None,
        }
    }
}

#[async_trait]
impl Live for Running {
    async fn look(&mut self) -> Reading {
        tokio::time::timeout(LOOK_TIME, self.read()).await.unwrap_or_else(|_| self.unknown(too_slow()))
    }

    fn address(&self) -> Result<Address> {
        let (session, process) = (self.reachable.clone()?, self.tui.process.id.clone());
        Ok(Address { agent: NAME.into(), process, session, home: self.home.folder.clone() })
    }
}

fn span(turn: &Turn) -> Option<Span> {
    let ended = turn.end.as_ref().and_then(|end| end.since);
    Some(Span { began: turn.began.or(ended)?, ended })
}

fn of_turn(turn: &Turn, has_company: bool) -> (Activity, Sight) {
    match (&turn.end, &turn.call) {
        (Some(end), _) => (end.clone(), Sight::MissesMenus),
        (None, Some(call)) if call.state == State::Waiting => (call.clone(), Sight::Whole),
        (None, Some(call)) => (call.clone(), Sight::MissesApprovals),
        (None, None) => (Activity { since: turn.began, ..Activity::new(State::Working) }, sight_at_work(has_company)),
    }
}

/// A sub-agent's approval is shown in its parent's tab, and is not in its parent's records.
fn sight_at_work(has_company: bool) -> Sight {
    if has_company { Sight::MissesMenus } else { Sight::Whole }
}

fn is_recent(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age < OPENING_TIME)
}

fn no_thread() -> Error {
    Error::new(ErrorKind::Refused, "no thread is known to be this Codex's own")
        .with_hint("look at its tab; a thread that it opens itself, as with /new, can be reached")
}

fn no_rollout() -> Error {
    Error::new(ErrorKind::Refused, "without its daemon, Codex has no queue until its thread has had a prompt")
        .with_hint("type the first one in its tab, or with `send`")
}

pub(super) fn unreadable(fault: &str) -> Error {
    Error::new(ErrorKind::Unavailable, fault).with_hint("look at its tab; if Codex is newer, update this program")
}
