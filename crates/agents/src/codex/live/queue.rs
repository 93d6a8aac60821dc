//! Messages to a thread's queue.
//!
//! The daemon runs a message at once. A Codex without one looks at its queue after each turn, and every 10 s.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Poll, Result, Vars, programs};
use serde_json::{Value, json};

use super::home::Home;
use super::rollout::Rollout;
use super::running::{Running, unreadable};
use super::server::{Server, not_understood};
use super::threads::held_by;
use super::trace::Trace;
use super::tui::{NAME, Tui};
use super::turn::Turn;
use crate::live::{Address, Channel, Fate, Habits, Live, Message, Opened, Turns};

/// A message leaves the queue before its turn's first record is written, usually by a tenth of a second.
const TRACE_TIME: Duration = Duration::from_secs(5);
/// A message that was in the queue is looked for there again this often. The rollout is read every time.
const LISTING_INTERVAL: Duration = Duration::from_secs(1);
const UNPARKING: &str =
    "Codex holds its queue back after an interrupt, until another turn ends: give it a prompt in its tab";

pub(super) struct Queue {
    address: Address,
    home: Home,
    callers_vars: Vars,
    server: Option<Server>,
    /// `None` until they have been searched for.
    rollouts: Option<Vec<PathBuf>>,
    latest: Option<Rollout>,
    trace: Trace,
    seen_waiting: Option<Instant>,
}

impl Queue {
    pub(super) fn new(address: Address, callers_vars: Vars) -> Self {
        let (home, trace) = (Home::new(address.home.clone()), Trace::new(""));
        Self { address, home, callers_vars, server: None, rollouts: None, latest: None, trace, seen_waiting: None }
    }

    async fn connect(&self) -> Result<Server> {
        let process = self.address.process.process();
        let has_own_threads = process.as_ref().is_some_and(|it| held_by(it).is_ok_and(|held| !held.is_empty()));
        if !has_own_threads && let Some(daemon) = Server::daemon(&self.home).await? {
            return Ok(daemon);
        }
        let vars = process.as_ref().map_or_else(|| self.callers_vars.clone(), Process::variables);
        let own = process.and_then(|process| process.program()).filter(|program| program.exists());
        let program = own.or_else(|| programs::find(NAME, &vars, Path::new("/"))).ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "codex was not found").with_hint("install it, or put it on PATH")
        })?;
        Server::courier(&program, &self.home, &vars).await
    }

    async fn call(&mut self, method: &str, mut params: Value) -> Result<Value> {
        let mut server = if let Some(server) = self.server.take() { server } else { self.connect().await? };
        params["threadId"] = self.address.session.clone().into();
        let answer = server.call(method, params).await;
        self.server = answer.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Refused).then_some(server);
        answer
    }

    /// The queue's own id for a message that waits in it.
    async fn find(&mut self, key: &str) -> Result<Option<Value>> {
        const LIST: &str = "thread/queue/list";
        // It holds no more than this, so that one page shows it at one moment.
        let listed = self.call(LIST, json!({"limit": 100})).await?;
        let waiting =
            listed["data"].as_array().filter(|it| it.iter().all(|it| it.get("clientUserMessageId").is_some()));
        match waiting.ok_or_else(|| not_understood(LIST))?.iter().find(|it| it["clientUserMessageId"] == key) {
            None if !listed["nextCursor"].is_null() => Err(not_understood(LIST)),
            found => Ok(found.map(|it| it["id"].clone())),
        }
    }

    fn find_rollouts(&mut self) {
        let found = self.home.rollouts(&self.address.session, self.rollouts.take());
        self.latest.take_if(|known| found.last() != Some(&known.path));
        self.latest = self.latest.take().or_else(|| found.last().cloned().map(Rollout::new));
        self.rollouts = Some(found);
    }

    /// The fate of a message that the rollouts name.
    fn recorded(&mut self, message: Message<'_>) -> Result<Option<Fate>> {
        if self.trace.key != message.key {
            (self.trace, self.seen_waiting) = (Trace::new(message.key), None);
            self.find_rollouts();
        }
        let read = self.trace.update(self.rollouts.as_deref().unwrap_or_default(), message.mark);
        read.map_err(|error| unreadable(&format!("its rollout cannot be read: {error}")))?;
        self.server.take_if(|_| self.trace.fate.is_some());
        Ok(self.trace.fate.clone())
    }

    fn last_turn(&mut self) -> Result<Option<&Turn>> {
        let Some(rollout) = &mut self.latest else { return Ok(None) };
        rollout.update().map_err(|fault| unreadable(&fault))?;
        Ok(rollout.turn.as_ref())
    }

    /// For a message that is not in the queue.
    fn after_the_queue(&mut self, message: Message<'_>) -> Result<Fate> {
        self.find_rollouts();
        // First, so that a turn which names its message meanwhile is not missed.
        let is_taking = self.last_turn()?.is_some_and(Turn::is_taking);
        let is_served = || self.address.process.is_running() || self.server.as_ref().is_some_and(Server::is_daemon);
        let may_be_on_its_way = is_taking && is_served();
        match self.recorded(message)? {
            Some(fate) => Ok(fate),
            None if may_be_on_its_way => {
                Err(Error::new(ErrorKind::Unavailable, "Codex has not recorded what its turn is for")
                    .with_hint("look at its tab: a hook may be holding up the prompt"))
            }
            None => Ok(Fate::NoTrace),
        }
    }

    async fn require_shown(&self) -> Result<()> {
        let gone = |what: &str| {
            Error::new(ErrorKind::Gone, format!("Codex {what}, so nothing was sent"))
                .with_hint("`agents` lists those that run")
        };
        let tui = self.address.process.process().as_ref().and_then(Tui::of).ok_or_else(|| gone("has exited"))?;
        let mut running = Running::new(tui, self.home.clone());
        running.read().await;
        let is_shown = running.address()?.session == self.address.session;
        if is_shown { Ok(()) } else { Err(gone("has left that thread")) }
    }
}

#[async_trait]
impl Channel for Queue {
    fn habits(&self) -> Habits {
        let has_server = self.home.daemon_socket().exists();
        Habits { turns: Turns::Own, keeps_queue: true, has_server, trace_time: TRACE_TIME }
    }

    async fn open(&mut self) -> Result<Opened> {
        // A call that changes nothing shows that this Codex has a queue, and can be asked about it later.
        let listed = self.find("").await;
        self.require_shown().await.and(listed)?;
        self.find_rollouts();
        self.last_turn()?;
        let mark = self.latest.as_ref().map_or(0, |rollout| rollout.read_to);
        Ok(Opened { mark, courier: self.server.as_ref().filter(|it| !it.is_daemon()).and_then(Server::process) })
    }

    async fn send(&mut self, message: Message<'_>) -> Result<()> {
        let item = json!({"clientUserMessageId": message.key, "input": [{"type": "text", "text": message.text}]});
        let added = self.call("thread/queue/add", item).await.map(drop);
        added.map_err(|error| if error.kind() == ErrorKind::Refused { error } else { error.possibly_delivered() })
    }

    async fn fate(&mut self, message: Message<'_>) -> Result<Fate> {
        if let Some(fate) = self.recorded(message)? {
            return Ok(fate);
        }
        if self.seen_waiting.is_none_or(|seen| seen.elapsed() >= LISTING_INTERVAL) {
            self.seen_waiting = self.find(message.key).await?.map(|_| Instant::now());
        }
        if self.seen_waiting.is_none() {
            return self.after_the_queue(message);
        }
        let is_parked = self.last_turn()?.is_some_and(|turn| turn.was_interrupted);
        Ok(if is_parked { Fate::Parked(UNPARKING.into()) } else { Fate::Queued })
    }

    async fn withdraw(&mut self, message: Message<'_>) -> Result<bool> {
        let Some(id) = self.find(message.key).await? else { return Ok(false) };
        self.seen_waiting = None;
        if self.call("thread/queue/delete", json!({"queuedSubmissionId": id})).await?["deleted"] != true {
            return Ok(false);
        }
        // The daemon runs and deletes in turn. Any other Codex may have read the message just before, if it was free.
        let is_free =
            self.last_turn()?.is_none_or(|turn| !turn.was_interrupted && (turn.end.is_some() || turn.is_taking()));
        let may_have_read = is_free && !self.server.as_ref().is_some_and(Server::is_daemon);
        let poll = Poll::within(TRACE_TIME);
        while self.after_the_queue(message)? == Fate::NoTrace {
            if !(may_have_read && self.address.process.is_running() && poll.again().await) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn why_no_trace(&self) -> Error {
        Error::new(ErrorKind::Refused, "the message is neither in Codex's queue nor in its thread, so it never runs")
            .with_hint(
                "look at its tab: a person may have removed it, or a hook blocked it; then send it with another id",
            )
    }
}
