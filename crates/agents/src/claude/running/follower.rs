//! From one Claude Code's status file and transcript to its state.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use handover_sys::process::ProcessId;
use handover_sys::{Error, ErrorKind, Result};

use super::status::{Status, age};
use super::tail::Tail;
use super::{inbox, journal, plugin};
use crate::claude::words::NAME;
use crate::live::files::Stamp;
use crate::live::{Activity, Address, Live, Reading, Sight, State};

/// How far the transcript may lag behind the status file, and the process's end behind that file's removal.
const LAG: Duration = Duration::from_secs(1);

pub(super) struct Follower {
    process: ProcessId,
    home: PathBuf,
    status: Cached<Option<Status>>,
    /// The last status that there was, and since when there has been none.
    last: Option<(Status, Option<Instant>)>,
    transcript: Option<PathBuf>,
    tail: Cached<Tail>,
}

/// What was made of a file, or why nothing could be.
struct Cached<T> {
    stamp: Option<Stamp>,
    content: Result<T, String>,
}

impl<T: Default> Cached<T> {
    fn absent() -> Self {
        Self { stamp: None, content: Ok(T::default()) }
    }

    /// Whether the file is to be read again.
    fn is_outdated(&mut self, stamp: io::Result<Stamp>) -> bool {
        match stamp {
            Ok(stamp) => return self.stamp.replace(stamp) != Some(stamp),
            Err(error) if error.kind() == io::ErrorKind::NotFound => *self = Self::absent(),
            Err(error) => *self = Self { stamp: None, content: Err(error.to_string()) },
        }
        false
    }
}

impl Follower {
    pub(super) fn new(process: ProcessId, home: PathBuf) -> Self {
        Self { process, home, status: Cached::absent(), last: None, transcript: None, tail: Cached::absent() }
    }

    /// Whether it has changed.
    async fn read_status(&mut self) -> bool {
        let has_changed = self.status.is_outdated(Stamp::of(&Status::path(&self.home, &self.process)));
        if has_changed {
            self.status.content = Status::read_whole(&self.home, &self.process).await.map_err(|it| it.to_string());
        }
        // Two writes in one tick of the file system's clock may leave one stamp.
        self.status.stamp.take_if(|stamp| age(stamp.modified) < Duration::from_millis(50));
        has_changed
    }

    fn read_tail(&mut self, status: &Status, has_changed: bool) {
        let (home, cwd, session) = (&self.home, status.cwd.as_deref(), &status.session_id);
        let may_have_moved = has_changed || status.status_updated_at.is_some_and(|time| age(time) < 3 * LAG);
        let is_found = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == session.as_str()) && path.exists();
        if may_have_moved && !self.transcript.as_ref().is_some_and(is_found) {
            let usual = || Some(journal::usual_path(home, cwd?, session));
            (self.transcript, self.tail) = (journal::search(home, cwd, session).or_else(usual), Cached::absent());
        }
        if let Some(path) = &self.transcript
            && self.tail.is_outdated(Stamp::of(path))
        {
            self.tail.content = Tail::read(path).map_err(|error| error.to_string());
        }
    }

    fn reading(&self, status: &Status) -> Reading {
        let (activity, sight) = match status.status.as_deref() {
            None => (Activity::new(State::Starting), Sight::Silent),
            Some(word) => (self.activity(status, word), Sight::Whole),
        };
        Reading { session: Some(status.session_id.clone()), cwd: status.cwd.clone(), activity, sight }
    }

    fn activity(&self, status: &Status, word: &str) -> Activity {
        let (tail, since) = (self.tail.content.as_ref(), status.status_updated_at);
        let plain = |state, detail| Activity { since, detail, ..Activity::new(state) };
        let failure = tail.ok().and_then(|tail| tail.stop.clone()).filter(|stop| still_stands(stop, status));
        let is_stuck = || self.tail.stamp.is_some_and(|stamp| age(stamp.modified) > LAG);
        match (word, tail, failure) {
            ("busy", ..) => plain(State::Working, tail.ok().and_then(|tail| tail.call.clone())),
            // A limit may open a menu of ways around it.
            ("waiting", _, Some(limit)) if limit.state == State::Limited && is_in_menu(status) => limit,
            ("waiting", ..) => plain(State::Waiting, question(status, tail.ok())),
            _ if !status.is_at_rest() => Activity::unknown(format!("its status, {word:.40?}, is not one that we know")),
            (_, Err(why), _) => Activity::unknown(format!("its transcript cannot be read: {why}")),
            (_, Ok(tail), _) if tail.is_cut_off && is_stuck() => Activity::unknown("its transcript is cut off"),
            (_, _, Some(failure)) => failure,
            // The record of how the turn ended is on its way.
            (_, Ok(tail), _) if tail.is_open && since.is_some_and(|time| age(time) < LAG) => {
                Activity::new(State::Working)
            }
            ("shell", ..) => plain(State::Idle, Some("a command runs in the background".into())),
            _ => plain(State::Idle, None),
        }
    }

    fn without_status(&mut self) -> Reading {
        let Some((last, gone)) = &mut self.last else {
            return Reading { activity: Activity::new(State::Starting), sight: Sight::Silent, ..Reading::default() };
        };
        match (gone.get_or_insert_with(Instant::now).elapsed() < LAG).then(|| last.clone()) {
            Some(last) => self.reading(&last),
            None => self.unknown("its status file is gone, or is another process's".into()),
        }
    }

    fn unknown(&self, why: String) -> Reading {
        let session = self.last.as_ref().map(|(last, _)| last.session_id.clone());
        Reading { session, activity: Activity::unknown(why), ..Reading::default() }
    }
}

#[async_trait]
impl Live for Follower {
    async fn look(&mut self) -> Reading {
        let has_changed = self.read_status().await;
        match self.status.content.clone() {
            Ok(Some(status)) => {
                self.read_tail(&status, has_changed);
                let reading = self.reading(&status);
                self.last = Some((status, None));
                reading
            }
            Ok(None) => self.without_status(),
            Err(why) => self.unknown(format!("its status file cannot be read: {why}")),
        }
    }

    fn address(&self) -> Result<Address> {
        let status = self.status.content.as_ref().map_err(|why| inbox::unreadable("status file", why))?;
        let status = status.as_ref().filter(|status| status.status.is_some()).ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "Claude Code has no session open")
                .with_hint("look at its tab: it may be at a dialog")
        })?;
        inbox::socket_of(status)?;
        let (process, session) = (self.process.clone(), status.session_id.clone());
        Ok(Address { agent: NAME.into(), process, session, home: self.home.clone() })
    }

    fn would_hold(&self, screen: Option<&str>) -> bool {
        self.process.process().is_some_and(|process| plugin::is_missed_by(&process, &self.home, screen))
    }
}

/// An error from before a session was resumed is history, and so is a limit that has reset.
fn still_stands(stop: &Activity, status: &Status) -> bool {
    stop.state != State::Idle
        && stop.since.zip(status.started_at).is_none_or(|(stopped, started)| stopped >= started)
        && stop.resets_at.is_none_or(|reset| reset > SystemTime::now())
}

fn is_in_menu(status: &Status) -> bool {
    status.waiting_for.as_deref() == Some("dialog open")
}

fn question(status: &Status, tail: Option<&Tail>) -> Option<String> {
    let of_turn = tail.filter(|_| !is_in_menu(status)).and_then(|tail| {
        let held = || tail.held_at.map(|_| "a message from another session is held for approval".to_owned());
        tail.call.clone().or_else(held)
    });
    of_turn.or_else(|| status.waiting_for.clone())
}
