//! A tab's terminal, and the proof that it is the caller's own.
//!
//! Variables only nominate a tab: they leak into nested hosts, editors and shared daemons. The tab
//! is ours if our nearest ancestor with a terminal has the tab's, and between it and us is at most
//! one detached session, led by us or by a shell. That is how an agent runs a tool call, while a
//! daemon that serves several tabs adds a session of its own.

use std::path::PathBuf;

use handover_sys::process::{Process, ProcessId, device_number};
use serde::{Deserialize, Serialize};

/// How a host identifies a tab's terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Terminal {
    /// By the absolute path of its device.
    Tty(PathBuf),
    /// By the id of its first process.
    RootProcess(u32),
    /// The host does not say, so the tab is never proven to be the caller's.
    Unknown,
}

impl Terminal {
    /// The number of its device, if that can be seen from here.
    pub fn device(&self) -> Option<u64> {
        match self {
            Self::Tty(path) => device_number(path),
            Self::RootProcess(pid) => Process::of(*pid)?.tty,
            Self::Unknown => None,
        }
    }
}

/// The program in the tab's foreground if the tab is that of `caller`, or else why it is not.
pub(crate) fn prove_own_tab(caller: u32, terminal: &Terminal) -> Result<ProcessId, String> {
    let tty = terminal.device().ok_or("the tab's terminal is not known")?;
    let ancestor = ancestor_in(tty, caller, Process::lineage(caller))?;
    Ok(ancestor.foreground.and_then(ProcessId::of).unwrap_or(ancestor.id))
}

fn ancestor_in(tty: u64, caller: u32, mut ancestors: impl Iterator<Item = Process>) -> Result<Process, String> {
    let mut detached = Vec::new();
    let nearest = loop {
        match ancestors.next() {
            Some(process) if process.tty.is_some() => break process,
            Some(process) => detached.push(process),
            None => return Err("no process above this one has a terminal".to_owned()),
        }
    };
    if nearest.tty != Some(tty) {
        return Err("this process runs in another terminal".to_owned());
    }
    let Some(outermost) = detached.last() else { return Ok(nearest) };
    let is_one_session = detached.iter().all(|process| process.session == outermost.pid());
    if is_one_session && (outermost.pid() == caller || outermost.is_shell()) {
        Ok(nearest)
    } else {
        Err(format!("this process runs under a background {}, which may serve other tabs", outermost.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAB: u64 = 7;

    /// Rows are (name, session, tty), from the caller (pid 1) upwards.
    fn prove(chain: &[(&str, u32, Option<u64>)]) -> Result<u32, String> {
        let lineage = chain.iter().zip(1..).map(|(&(name, session, tty), pid)| Process {
            id: serde_json::from_value(serde_json::json!({"pid": pid, "started": ""})).unwrap(),
            parent: pid + 1,
            group: pid,
            session,
            tty,
            foreground: None,
            name: name.into(),
        });
        ancestor_in(TAB, 1, lineage).map(|process| process.pid())
    }

    #[test]
    fn a_caller_in_the_tab_or_in_one_tool_call_is_proven() {
        assert_eq!(prove(&[("us", 2, Some(TAB))]), Ok(1));
        assert_eq!(prove(&[("us", 1, None), ("codex", 3, Some(TAB))]), Ok(2));
        assert_eq!(prove(&[("us", 3, None), ("make", 3, None), ("zsh", 3, None), ("claude", 5, Some(TAB))]), Ok(4));
    }

    #[test]
    fn a_daemon_between_the_caller_and_the_tab_is_not_proof() {
        for chain in [
            [("us", 2, None), ("bash", 2, None), ("codex", 3, None), ("codex", 5, Some(TAB))],
            [("us", 3, None), ("bash", 3, None), ("codex", 3, None), ("codex", 5, Some(TAB))],
            [("us", 1, None), ("codex", 3, None), ("sh", 3, None), ("codex", 5, Some(TAB))],
        ] {
            assert!(prove(&chain).unwrap_err().contains("background"), "{chain:?}");
        }
    }

    #[test]
    fn only_the_nearest_terminal_counts() {
        assert!(prove(&[("us", 2, Some(8)), ("editor", 3, Some(TAB))]).unwrap_err().contains("another terminal"));
        assert!(prove(&[("us", 1, None), ("init", 2, None)]).unwrap_err().contains("no process"));
    }
}
