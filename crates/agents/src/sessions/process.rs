//! Which agent runs this process, and which session a running agent holds.

use std::path::Path;

use handover_sys::process::Process;
use handover_sys::{Vars, files, var};
use serde_json::Value;

use super::{Harness, Session, transcript};
use crate::files::children;
use crate::programs::{OMP_SCRIPT, runs};

/// The most that is read of Claude Code's status file, in bytes.
const LONGEST_STATUS: usize = 1 << 20;

/// The session that a running agent's process holds, by the agent's own records.
///
/// Claude Code keeps a status file for each process. Codex holds a lock on each open thread, which only Linux shows;
/// `process` may be the launcher that npm or omx puts around it. With several threads open, as for a minute after
/// `/clear`, it is `None`.
pub fn session_of_process(process: &Process, vars: &Vars) -> Option<String> {
    claude_session(process, vars).or_else(|| codex_session(process, vars))
}

fn claude_session(process: &Process, vars: &Vars) -> Option<String> {
    let path = Harness::ClaudeCode.home(vars)?.join(format!("sessions/{}.json", process.pid()));
    let status: Value = serde_json::from_str(&files::read_regular(&path, LONGEST_STATUS).ok()?.0).ok()?;
    // The file outlives a process that was killed, whose id another may have now.
    let started = status["procStart"].as_str().map(|time| time.split_whitespace().collect::<Vec<_>>().join("-"));
    let is_current = started.is_none_or(|started| started == process.id.started());
    status["sessionId"].as_str().filter(|id| is_current && !id.is_empty()).map(str::to_owned)
}

fn codex_session(process: &Process, vars: &Vars) -> Option<String> {
    let open = children(Path::new(&format!("/proc/{}/fd", process.pid()))).filter_map(|link| link.read_link().ok());
    let locks = open.filter(|file| file.parent().is_some_and(|folder| folder.ends_with("thread-writer-locks")));
    let mut threads: Vec<_> = locks.filter_map(|lock| Some(files::name(&lock).strip_suffix(".lock")?.into())).collect();
    threads.retain(|id: &String| !id.starts_with('.') && !is_subagent(id, vars));
    if threads.is_empty() && runs(process, &["codex", "omx"]) {
        // What an agent starts for a tool call is in a process group of its own.
        let launched = |child: &Process| child.parent == process.pid() && child.group == process.group;
        threads.extend(Process::all().ok()?.into_iter().filter(launched).filter_map(|own| codex_session(&own, vars)));
    }
    threads.pop().filter(|_| threads.is_empty())
}

fn is_subagent(thread: &str, vars: &Vars) -> bool {
    let head =
        Session::with_id(Harness::Codex, vars, thread).and_then(|found| transcript::head(&found.transcript).ok()?);
    head.is_some_and(|head| head.of_subagent)
}

/// An agent that may be running this process, and its session's id if it says so.
pub(super) struct Runner {
    pub(super) harness: Harness,
    pub(super) id: Option<String>,
}

/// The agent that runs this process: none from a shell, and several if they are nested and cannot be told apart.
///
/// Variables say which agents are possible. Since whatever an agent starts inherits them, the processes above this
/// one decide wherever they can be seen.
pub(super) fn runners(vars: &Vars) -> Vec<Runner> {
    let mut marked: Vec<_> = Harness::ALL.into_iter().filter(|harness| harness.marks(vars)).collect();
    if marked.is_empty() {
        return Vec::new();
    }
    let by_variables = |harness: Harness| Runner { harness, id: harness.own_id(vars).map(str::to_owned) };
    let (mut has_terminal, mut is_walled_in) = (false, false);
    for process in Process::lineage(std::process::id()) {
        if let Some(id) = claude_session(&process, vars) {
            // An MCP server's variable is as old as the server, and `/clear` changes the id.
            return vec![Runner { harness: Harness::ClaudeCode, id: Some(id) }];
        }
        if let Some(&harness) = marked.iter().find(|harness| is_agent(**harness, &process, vars)) {
            let is_anothers = named_pid(harness, vars).is_some_and(|pid| pid != process.pid());
            return vec![if is_anothers { Runner { harness, id: None } } else { by_variables(harness) }];
        }
        if var(vars, "GEMINI_CLI").is_some() && runs(&process, &["gemini"]) {
            return Vec::new();
        }
        has_terminal |= process.tty.is_some();
        is_walled_in = process.name == "bwrap";
    }
    if has_terminal && !is_walled_in {
        // A terminal with no agent above it, as in a tmux that an agent once started. What was set by hand still counts.
        marked.retain(|harness| !harness.has_set_its_own(vars));
    }
    // No agent can work from inside Codex's sandbox, so it is the innermost.
    if ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"].iter().any(|name| var(vars, name).is_some())
        && marked.contains(&Harness::Codex)
    {
        marked = vec![Harness::Codex];
    }
    marked.into_iter().map(by_variables).collect()
}

fn named_pid(harness: Harness, vars: &Vars) -> Option<u32> {
    match harness {
        Harness::ClaudeCode => var(vars, "CLAUDE_PID")?.parse().ok(),
        Harness::Opencode => var(vars, "OPENCODE_PID")?.parse().ok(),
        Harness::Codex | Harness::Omp => None,
    }
}

fn is_agent(harness: Harness, process: &Process, vars: &Vars) -> bool {
    let programs: &[&str] = match harness {
        Harness::ClaudeCode => &["claude"],
        // The second is what Linux keeps of `codex-linux-sandbox`.
        Harness::Codex => &["codex", "codex-linux-san"],
        Harness::Opencode => &["opencode"],
        Harness::Omp => &["omp", OMP_SCRIPT],
    };
    named_pid(harness, vars) == Some(process.pid()) || runs(process, programs)
}
