//! What a process or a tool call's variables show of an agent, whichever it is.

use std::path::Path;

use handover_sys::process::Process;
use handover_sys::{Error, ErrorKind, Result, Vars, var};

use crate::Kind;
use crate::programs::runs;

/// Whether `process` runs one of the built-in agents.
pub fn is_agent(process: &Process) -> bool {
    runs(process, &Kind::all().flat_map(|kind| kind.about().programs).copied().collect::<Vec<_>>())
}

/// Whether the variables of a tool call say that `process` is its agent. They outlive it, so ask only of an ancestor.
pub fn names_as_agent(vars: &Vars, process: &Process) -> bool {
    Kind::all().any(|kind| kind.named_pid(vars) == Some(&process.pid().to_string()))
}

/// The session that a running agent's process holds, by the agent's own records. `process` may be a launcher around it.
pub fn session_of_process(process: &Process, vars: &Vars) -> Option<String> {
    Kind::all().find_map(|kind| kind.0.session_of(process, vars))
}

/// The session that `handoff.json` names as the source's, from a caller's variables.
pub fn source_session(vars: &Vars) -> Option<&str> {
    // The first agent's come last, as `handover.py` does not read them.
    Kind::all().rev().flat_map(|kind| kind.about().source_variables).find_map(|name| var(vars, name))
}

/// Whether `process` is a server in which an agent runs the commands of all its tabs.
pub fn is_shared_daemon(process: &Process) -> bool {
    Kind::all().any(|kind| kind.0.is_shared_daemon(process))
}

/// How to keep a caller with these variables out of a shared daemon, if its agent has one.
pub fn daemon_advice(vars: &Vars) -> Option<&'static str> {
    Kind::all().filter(|kind| kind.own_id(vars).is_some()).find_map(|kind| kind.about().daemon_advice)
}

/// Whether the process `caller` runs under a shared daemon, and so has the variables of whichever tab started that.
pub fn is_under_shared_daemon(vars: &Vars, caller: u32) -> bool {
    let mut detached = Process::lineage(caller).take_while(|process| process.tty.is_none());
    daemon_advice(vars).is_some() && detached.any(|process| is_shared_daemon(&process))
}

/// The variable that a tool call would have, for an agent that names its session in the metadata of an MCP call.
pub fn session_variable<'a>(metadata: impl Fn(&str) -> Option<&'a str>) -> Option<(&'static str, &'a str)> {
    Kind::all().find_map(|kind| kind.about().id_variable.zip(metadata(kind.about().call_key?)))
}

/// Whether an MCP call with these variables is from an agent that hides most of its own from its servers.
pub fn hides_variables_from_servers(vars: &Vars) -> bool {
    Kind::all().any(|kind| kind.about().call_key.is_some() && kind.own_id(vars).is_some())
}

/// Whether a command with these variables runs in an agent's sandbox that has a process table of its own.
pub fn is_walled_in(vars: &Vars) -> bool {
    let is_wall = |first: Process| first.name == "bwrap" || Kind::all().any(|kind| kind.0.runs_tool_calls(&first));
    Kind::all().any(|kind| kind.0.is_sandbox(vars)) && Process::of(1).is_some_and(is_wall)
}

/// Fails where a sandbox hides the running agents, so that seeing none would be a lie.
pub fn require_sight(vars: &Vars) -> Result<()> {
    if is_walled_in(vars) {
        let error = Error::new(ErrorKind::Denied, "a sandbox hides the running agents from this command");
        return Err(error.with_hint("run it outside the sandbox"));
    }
    Ok(())
}

/// What to do about a denial of `<helper> <verb>`, if these variables show an agent's sandbox.
pub fn sandbox_remedy(vars: &Vars, helper: &Path, verb: &str) -> Option<String> {
    Kind::all().find(|kind| kind.0.is_sandbox(vars))?.0.sandbox_remedy(vars, helper, verb)
}
