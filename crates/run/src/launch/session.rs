//! Where the session is in which a target goes on. It is resumed only if it is seen to be closed.

use std::time::Duration;

use handover_agents::Occupancy;
use handover_agents::launch::Target;
use handover_agents::running::is_shared_daemon;
use handover_agents::sessions::Session;
use handover_roster::Follower;
use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Held, Lock, Poll, Result};

use crate::observer::{Observer, Receiver};
use crate::site::Site;
use crate::state::{Place, RunState};

/// An agent that is starting or ending shows no session for about this long.
const SETTLING_TIME: Duration = Duration::from_secs(3);
/// How long another launch may take to open its tab.
const TURN_TIMEOUT: Duration = Duration::from_secs(90);

pub(super) enum Whereabouts {
    Open(Box<Follower>),
    /// An agent was started on it, and does not show it yet. The error is for a caller that cannot wait.
    Opening(Error),
    Closed,
}

/// The stored session with this id or start of one, where `target`'s agent would look for it.
pub(super) fn stored(site: &Site, target: &Target, id: &str) -> Result<Option<Session>> {
    Session::by_id(&site.config.variables_of(target, site.context.vars()), site.context.cwd(), id)
}

/// The same for one that a record names.
pub(super) fn recorded(site: &Site, target: &Target, id: &str) -> Result<Session> {
    stored(site, target, id)?.ok_or_else(|| {
        let cause = format!("the session {id:.80?}, in which {} is to go on, is no longer stored", target.name());
        Error::new(ErrorKind::Gone, cause).with_hint("name another with --into, or start a new handover")
    })
}

/// Held from the look at a session until its receiver is recorded, so that two launches cannot both find it closed.
pub(super) async fn take_turn(site: &Site) -> Result<Held> {
    Lock::existing(&site.context.state_dir()?)
        .wait(TURN_TIMEOUT)
        .await?
        .ok_or_else(|| Error::new(ErrorKind::Conflict, "another command is resuming a session").with_hint("try again"))
}

/// An error means that it can neither be sent a message nor be resumed.
pub(super) async fn locate(site: &Site, target: &Target, session: &Session) -> Result<Whereabouts> {
    let poll = Poll::within(SETTLING_TIME);
    loop {
        match look(site, target, session).await {
            Err(error) if error.kind() == ErrorKind::Conflict && poll.again().await => {}
            seen => return seen,
        }
    }
}

async fn look(site: &Site, target: &Target, session: &Session) -> Result<Whereabouts> {
    // First: by the time that this is over, the agent's own records show the session.
    let by_us = resumed_by_us(site, session).await?;
    // Unlike `follow_session`, this finds nobody where several agents show the session. It also takes an id's start.
    let shows_it = |agent: &Follower| agent.last_seen().session_id.as_ref() == Some(&session.id);
    if let Some(follower) = site.roster().follow(&session.id).await.ok().filter(shows_it) {
        return Ok(Whereabouts::Open(Box::new(follower)));
    }
    let opening = |by: String| {
        let error = Error::new(ErrorKind::Conflict, format!("{} is being resumed {by}", session.name()));
        Whereabouts::Opening(error.with_hint("answer the dialog in that tab or close it, then run `launch`"))
    };
    match (session.occupancy(&site.config.variables_of(target, site.context.vars())), by_us) {
        (Err(error), _) if error.kind() == ErrorKind::Denied => Err(error),
        (_, Some(run)) => Ok(opening(format!("for the run {run}"))),
        (Ok(Occupancy::Opening(pid)), _) => Ok(opening(format!("by the process {pid}"))),
        (Ok(Occupancy::Open(pid)), _) => Err(out_of_reach(session, pid)),
        (closed, _) => closed.map(|_| Whereabouts::Closed),
    }
}

/// The run whose receiver was started on the session and has not written to it yet. A start-up file can hold a tab up
/// for long before there is an agent to see.
async fn resumed_by_us(site: &Site, session: &Session) -> Result<Option<String>> {
    for state in RunState::all(&site.context)? {
        let Ok(Some(record)) = state.record() else { continue };
        for name in record.sessions.iter().filter(|(_, kept)| kept.id == session.id).map(|(name, _)| name) {
            let Ok(Some(Receiver { saved, .. })) = Receiver::find(site, &state, name).await else { continue };
            let is_resumed = matches!(saved.place, Place::Opened { .. } | Place::Here { .. });
            let observer = Observer::new(site, Some(&state), None);
            if is_resumed
                && session.updated.elapsed().is_ok_and(|silence| silence > saved.age())
                && !observer.look_when_settled(&record.target(name)).await.standing.is_vacant()
            {
                return Ok(Some(record.run_dir.display().to_string()));
            }
        }
    }
    Ok(None)
}

fn out_of_reach(session: &Session, pid: u32) -> Error {
    let (holder, hint) = match Process::of(pid).is_some_and(|process| is_shared_daemon(&process)) {
        true => ("its daemon".to_owned(), "that lets go of it about a minute after its last turn: try again then"),
        false => (format!("the process {pid}"), "try again once that has ended or let go of it"),
    };
    let cause = format!("{} is open in {holder}, and no one agent is known to show it", session.name());
    Error::new(ErrorKind::Conflict, cause)
        .with_hint(format!("{hint}; if a tab does show it, name that tab with --into"))
}
