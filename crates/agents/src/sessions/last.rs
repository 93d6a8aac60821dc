//! Which session a name stands for.

use std::path::Path;
use std::time::UNIX_EPOCH;

use handover_sys::git::project_of;
use handover_sys::text::printable_line;
use handover_sys::{Error, Redactor, Result, Vars};

use super::{Caller, Session};
use crate::Kind;
use crate::clip::clip;

const GO_THERE: &str = "run this in the project, or give a session's id";
const NAME_ONE: &str = "give the id of the one that you mean, in place of `last`";
/// How many sessions a refusal lists, and how many characters of each one's first request.
const LISTED: usize = 10;
const OPENING: usize = 60;

impl Session {
    /// The session with the id `name`, or the one that [`last`](Self::last) stands for.
    pub fn find(vars: &Vars, directory: &Path, name: &str) -> Result<Self> {
        if name == "last" {
            return Ok(Self::last(vars, directory)?.0);
        }
        let found = Kind::all().filter_map(|agent| Self::with_id(agent, vars, name));
        found.max_by_key(|session| session.updated).ok_or_else(|| {
            Error::invalid(format!("{} with the id {name:?}", none_found()), "give the whole id, or `last`")
        })
    }

    /// The session that `last` stands for in `directory`, and whether its time chose it, since nothing named it.
    ///
    /// Run by an agent it is that agent's own session, or failing that its only one of the last six hours. From a
    /// shell it is the project's newest, unless another has stopped at a usage limit since that one began. In doubt
    /// the error lists the sessions. Subagents, and sessions in which the user has said nothing, are passed over.
    pub fn last(vars: &Vars, directory: &Path) -> Result<(Self, bool)> {
        match Caller::detect(vars, directory) {
            Caller { session: Some(session), took_newest, .. } => Ok((session, took_newest)),
            Caller { transcript: Some(file), .. } => Ok((Self::from_transcript(&file, directory, vars)?, false)),
            Caller { is_agent: false, .. } => Ok((newest(vars, &project_of(directory, vars))?, true)),
            Caller { own_id: Some(id), agent: Some(agent), .. } => Err(Error::invalid(
                format!("this is the {agent} session {id:?}, and its transcript was not found"),
                "name another session by its id, or write the brief yourself",
            )),
            Caller { candidates, agent, .. } if candidates.is_empty() => {
                let agent = agent.map_or("an agent".to_owned(), |agent| agent.to_string());
                let lack = format!("no session of the last six hours in {}", project_of(directory, vars).display());
                Err(Error::invalid(format!("{agent} runs this, and has {lack}"), GO_THERE))
            }
            Caller { candidates, .. } => Err(refusal("cannot tell which session runs this", &candidates, vars)),
        }
    }
}

fn newest(vars: &Vars, root: &Path) -> Result<Session> {
    let agents: Vec<_> = Kind::all().collect();
    let mut sessions = Session::in_project(&agents, vars, root);
    let none = || Error::invalid(format!("{} in {}", none_found(), root.display()), GO_THERE);
    let newest = sessions.next().ok_or_else(none)?;
    // The one that has stopped is silent, and is the likelier to be meant.
    let began = newest.store.began(&newest).unwrap_or(UNIX_EPOCH);
    let has_stopped = |other: &Session| other.store.stopped_at_limit(other).is_some_and(|time| time >= began);
    let mut rivals: Vec<_> = sessions.take_while(|other| other.updated >= began).filter(has_stopped).collect();
    if rivals.is_empty() {
        return Ok(newest);
    }
    rivals.insert(0, newest);
    Err(refusal("another session has stopped at a usage limit since the newest began", &rivals, vars))
}

fn refusal(cause: &str, sessions: &[Session], vars: &Vars) -> Error {
    let redactor = Redactor::new(vars);
    let line = |session: &Session| {
        let limit = if session.store.stopped_at_limit(session).is_some() { ", stopped at a limit" } else { "" };
        let request = redactor.clean(&clip(&session.store.first_prompt(session).unwrap_or_default(), 16 << 10));
        let opening: String = request.trim().lines().next().unwrap_or_default().chars().take(OPENING).collect();
        format!("\n  {session}{limit}{}{}", if opening.is_empty() { "" } else { ": " }, printable_line(&opening))
    };
    let list: String = sessions.iter().take(LISTED).map(line).collect();
    let more =
        sessions.get(LISTED..).filter(|rest| !rest.is_empty()).map(|rest| format!("\n  and {} more", rest.len()));
    Error::invalid(format!("{cause}:{list}{}", more.unwrap_or_default()), NAME_ONE)
}

fn none_found() -> String {
    let mut agents: Vec<_> = Kind::all().filter(Kind::keeps_sessions).map(|agent| agent.to_string()).collect();
    let last = agents.pop().unwrap_or_default();
    format!("found no {} or {last} session", agents.join(", "))
}
