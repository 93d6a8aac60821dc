//! The session that a command was run from.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::git::project_of;
use handover_sys::process::Process;
use handover_sys::{Vars, shell, var};

use super::session::Session;
use crate::Kind;

/// A session that has been silent for longer is not taken for the caller's.
const RECENT: Duration = Duration::from_secs(6 * 3600);

/// What is known of the session whose tool call runs this process.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Caller {
    /// The agent, if it is one that we know.
    pub agent: Option<Kind>,
    /// `HANDOFF_SESSION_ID`, or else the session's id.
    pub id: Option<String>,
    /// The absolute path of the transcript, which `HANDOFF_SESSION_FILE` overrides.
    pub transcript: Option<PathBuf>,
    /// The shell line that reopens the session from the top of the project.
    pub resume: Option<String>,
    /// Nothing named the session, so the agent's only one of the last six hours in this project was taken.
    pub took_newest: bool,
    /// The session itself, if it was found.
    pub session: Option<Session>,
    /// The sessions that it might be, when there are several. None of them is taken.
    pub candidates: Vec<Session>,
    /// The agent's own id for the session, which may have no transcript yet.
    pub(super) own_id: Option<String>,
    /// Some agent runs this process, even if it is not known which.
    pub is_agent: bool,
}

/// The id of the session whose tool call runs this process. `None` from a shell, or where it cannot be learnt.
pub fn own_session_id(vars: &Vars, directory: &Path) -> Option<String> {
    let caller = Caller::detect(vars, directory);
    caller.session.map(|session| session.id.clone()).or(caller.own_id)
}

impl Caller {
    /// Finds the session from the processes above this one, and the variables of a command run in `directory`.
    pub fn detect(vars: &Vars, directory: &Path) -> Self {
        let named_file = var(vars, "HANDOFF_SESSION_FILE").map(|file| directory.join(file));
        let under = |runner| Self::under(runner, vars, &project_of(directory, vars), named_file.as_deref());
        let mut callers: Vec<_> = runners(vars).into_iter().map(under).collect();
        let mut caller = if callers.len() > 1 {
            let candidates = callers.into_iter().flat_map(|one| one.session.into_iter().chain(one.candidates));
            Self { candidates: candidates.collect(), is_agent: true, ..Self::default() }
        } else {
            callers.pop().unwrap_or_default()
        };
        caller.id = var(vars, "HANDOFF_SESSION_ID").map(str::to_owned).or(caller.id);
        caller.transcript = named_file.or(caller.transcript);
        caller
    }

    fn under(Runner { agent, id: own_id }: Runner, vars: &Vars, root: &Path, named_file: Option<&Path>) -> Self {
        let is_recent = |session: &Session| !session.updated.elapsed().is_ok_and(|age| age > RECENT);
        let mut candidates: Vec<_> = match (named_file, &own_id) {
            (Some(file), _) => Session::from_transcript(file, root, vars).into_iter().collect(),
            (None, Some(id)) => Session::with_id(agent, vars, id).into_iter().collect(),
            (None, None) => Session::in_project(&[agent], vars, root).take_while(is_recent).collect(),
        };
        let session = if candidates.len() == 1 { candidates.pop() } else { None };
        let id = own_id.clone().or(session.as_ref().map(|session| session.id.clone()));
        let started_in = session.as_ref().and_then(|session| session.directory.as_deref());
        let elsewhere = started_in.filter(|folder| folder.canonicalize().is_ok_and(|folder| folder != root));
        let enter = elsewhere.map_or(String::new(), |it| format!("cd {} && ", shell::quote(&it.to_string_lossy())));
        let resume = |(id, verb): (&String, &str)| format!("{enter}{verb} {}", shell::quote(id));
        Self {
            agent: Some(agent),
            transcript: session.as_ref().map(|session| session.transcript.clone()),
            resume: id.as_ref().zip(agent.about().resume).map(resume),
            took_newest: own_id.is_none() && named_file.is_none() && session.is_some(),
            id,
            session,
            candidates,
            own_id,
            is_agent: true,
        }
    }
}

/// An agent that may be running this process, and its session's id if it says so.
struct Runner {
    agent: Kind,
    id: Option<String>,
}

/// The agent that runs this process: none from a shell, and several if they are nested and cannot be told apart.
///
/// Variables say which agents are possible. Since whatever an agent starts inherits them, the processes above this
/// one decide wherever they can be seen.
fn runners(vars: &Vars) -> Vec<Runner> {
    let is_marked = |agent: &Kind| agent.own_id(vars).is_some() || agent.0.marks(vars);
    let (mut marked, without_sessions): (Vec<_>, Vec<_>) =
        Kind::all().filter(is_marked).partition(Kind::keeps_sessions);
    if marked.is_empty() {
        return Vec::new();
    }
    let by_variables = |agent: Kind| Runner { agent, id: agent.own_id(vars).map(str::to_owned) };
    let named_pid = |agent: Kind| agent.named_pid(vars)?.parse::<u32>().ok();
    let (mut has_terminal, mut is_walled_in) = (false, false);
    for process in Process::lineage(std::process::id()) {
        if let Some((agent, id)) = Kind::all().find_map(|agent| Some((agent, agent.0.status_of(&process, vars)?))) {
            // An MCP server's variable is as old as the server, and `/clear` changes the id.
            return vec![Runner { agent, id: Some(id) }];
        }
        let is_it = |agent: &Kind| named_pid(*agent) == Some(process.pid()) || agent.0.runs_tool_calls(&process);
        if let Some(agent) = marked.iter().copied().find(is_it) {
            let is_anothers = named_pid(agent).is_some_and(|pid| pid != process.pid());
            return vec![if is_anothers { Runner { agent, id: None } } else { by_variables(agent) }];
        }
        if without_sessions.iter().any(is_it) {
            return Vec::new();
        }
        has_terminal |= process.tty.is_some();
        is_walled_in = process.name == "bwrap";
    }
    if has_terminal && !is_walled_in {
        // A terminal with no agent above it, as in a tmux that an agent once started. What was set by hand still counts.
        marked.retain(|agent| !agent.0.has_set_its_own(vars));
    }
    // No agent can work from inside another's sandbox, so that one is the innermost.
    let innermost = marked.iter().find(|agent| agent.0.is_sandbox(vars)).map(|agent| vec![*agent]);
    innermost.unwrap_or(marked).into_iter().map(by_variables).collect()
}
