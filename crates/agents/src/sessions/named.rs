//! Which session a name stands for.

use std::path::Path;
use std::time::UNIX_EPOCH;

use handover_sys::git::project_of;
use handover_sys::{Error, Redactor, Result, Vars};

use super::listing::task_in;
use super::{Caller, Session};
use crate::Kind;

const GO_THERE: &str = "run this in the project, or give a session's id";
const NAME_ONE: &str = "give the id of the one that you mean";
/// How many sessions a refusal lists, and how many characters of each one's first request.
const LISTED: usize = 10;
const OPENING: usize = 60;

impl Session {
    /// The session that `name` stands for in `directory`, and whether its time chose it.
    ///
    /// That is `last`, an agent's kind for its newest session in the project, an id, or the start of one.
    /// The project's sessions are tried before the others. If several match, the error lists them.
    pub fn find(vars: &Vars, directory: &Path, name: &str) -> Result<(Self, bool)> {
        let name = name.trim();
        let unknown = || {
            let hint = "`sessions` lists them; give an id or its start, an agent such as `codex`, or `last`";
            Error::invalid(format!("{} with the id {name:?}", none_found()), hint)
        };
        if name.is_empty() {
            return Err(unknown());
        }
        if name == "last" {
            return Self::last(vars, directory);
        }
        let is_called = |agent: &Kind| agent.profiles().chain([agent.name()]).any(|it| it.eq_ignore_ascii_case(name));
        if let Some(agent) = Kind::all().find(is_called) {
            let root = project_of(directory, vars);
            let none = || Error::invalid(format!("found no {agent} session in {}", root.display()), GO_THERE);
            return Ok((Self::in_project(&[agent], vars, &root).next().ok_or_else(none)?, true));
        }
        Ok((Self::by_id(vars, directory, name)?.ok_or_else(unknown)?, false))
    }

    /// The session that has this id, or else the one whose id starts so. Those of the project that holds `directory` are
    /// tried before the others. If several match, the error lists them.
    pub fn by_id(vars: &Vars, directory: &Path, name: &str) -> Result<Option<Self>> {
        let exact = Kind::all().filter_map(|agent| Self::with_id(agent, vars, name));
        if let Some(session) = exact.max_by_key(|session| session.updated) {
            return Ok(Some(session));
        }
        let (root, agents): (_, Vec<_>) = (project_of(directory, vars), Kind::all().collect());
        for scope in [Some(root.as_path()), None] {
            let sessions = Self::with_openings(&agents, vars, scope).map(|(session, _)| session);
            let mut found: Vec<_> = sessions.filter(|session| session.id.starts_with(name)).collect();
            if found.len() > 1 {
                return Err(refusal(&format!("the ids of several sessions start with {name:?}"), &found, vars));
            }
            if !found.is_empty() {
                return Ok(found.pop());
            }
        }
        Ok(None)
    }

    /// The session that `last` stands for in `directory`, and whether its time chose it, since nothing named it.
    ///
    /// Run by an agent it is that agent's own session, or failing that its only one of the last six hours. From a
    /// shell it is the project's newest, unless another has stopped at a usage limit since that one began. In doubt
    /// the error lists the sessions. Subagents, and sessions in which the user has said nothing, are passed over.
    fn last(vars: &Vars, directory: &Path) -> Result<(Self, bool)> {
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

/// The error for a name that may mean any of `sessions`, which it lists after `cause`.
pub fn refusal(cause: &str, sessions: &[Session], vars: &Vars) -> Error {
    let redactor = Redactor::new(vars);
    let line = |session: &Session| {
        let limit = if session.store.stopped_at_limit(session).is_some() { ", stopped at a limit" } else { "" };
        let task = task_in(&session.store.opening(session).unwrap_or_default(), &redactor);
        format!("\n  {session}{limit}{}{task:.OPENING$}", if task.is_empty() { "" } else { ": " })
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
