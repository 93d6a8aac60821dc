//! Which agent runs this process.

use handover_sys::Vars;
use handover_sys::process::Process;

use crate::Kind;

/// An agent that may be running this process, and its session's id if it says so.
pub(super) struct Runner {
    pub(super) agent: Kind,
    pub(super) id: Option<String>,
}

/// The agent that runs this process: none from a shell, and several if they are nested and cannot be told apart.
///
/// Variables say which agents are possible. Since whatever an agent starts inherits them, the processes above this
/// one decide wherever they can be seen.
pub(super) fn runners(vars: &Vars) -> Vec<Runner> {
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
