//! The system's facts about one process: from `/proc` on Linux, and from `ps` elsewhere.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// A live process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Process {
    pub(super) pid: u32,
    pub(super) parent: u32,
    pub(super) session: u32,
    /// The device number of its controlling terminal.
    pub(super) tty: Option<u64>,
    /// The process group in the foreground of that terminal.
    pub(super) foreground: Option<u32>,
    pub(super) name: String,
    pub(super) started: String,
}

pub(super) fn look_up(pid: u32) -> Option<Process> {
    if cfg!(target_os = "linux") { from_proc(pid) } else { from_ps(pid) }
}

pub(super) fn device_number(path: &Path) -> Option<u64> {
    std::fs::metadata(path).ok().map(|metadata| metadata.rdev()).filter(|device| *device != 0)
}

fn from_proc(pid: u32) -> Option<Process> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name may itself hold spaces and brackets.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<_> = rest.split_whitespace().collect();
    let &[state, parent, _group, session, tty, foreground, ..] = fields.as_slice() else { return None };
    if matches!(state, "Z" | "X") {
        return None;
    }
    Some(Process {
        pid,
        parent: parent.parse().ok()?,
        session: session.parse().ok()?,
        tty: tty.parse().ok().filter(|device| *device != 0),
        foreground: foreground.parse().ok().filter(|group| *group != 0),
        name: name.to_owned(),
        started: (*fields.get(19)?).to_owned(),
    })
}

fn from_ps(pid: u32) -> Option<Process> {
    // One `-o` a column: on BSD, everything after the first `=` is that column's heading.
    let columns =
        ["state=", "ppid=", "tpgid=", "tty=", "lstart=", "comm="].into_iter().flat_map(|column| ["-o", column]);
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps.env_clear().env("TZ", "UTC").args(columns).args(["-ww", "-p", &pid.to_string()]).output().ok()?;
    let row = String::from_utf8_lossy(&output.stdout);
    let fields: Vec<_> = row.split_whitespace().collect();
    let (&[state, parent, foreground, tty], rest) = fields.split_first_chunk()?;
    let (started, command) = rest.split_at_checked(5)?;
    if state.starts_with('Z') {
        return None;
    }
    let session = nix::unistd::getsid(Some(nix::unistd::Pid::from_raw(pid.try_into().ok()?))).ok()?;
    Some(Process {
        pid,
        parent: parent.parse().ok()?,
        session: session.as_raw().try_into().ok()?,
        tty: device_number(&Path::new("/dev").join(tty)),
        foreground: foreground.parse().ok().filter(|group| *group != 0),
        name: command.join(" ").rsplit('/').next()?.trim_start_matches('-').to_owned(),
        started: started.join("-"),
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use handover_display_testkit::{Sandbox, eventually, system_tool};

    use super::*;

    #[test]
    fn ps_and_proc_agree_on_a_process_in_a_terminal() {
        let (Some(_), Some(_)) = (system_tool("tmux"), system_tool("ps")) else { return };
        let sandbox = Sandbox::new();
        let pane = sandbox.tmux(&["new-session", "-d", "-P", "-F", "#{pane_pid} #{pane_tty}", "sleep", "600"]);
        let (pid, tty) = pane.split_once(' ').unwrap();
        let pid = pid.parse().unwrap();
        let by_proc = eventually("sleep to start", || from_proc(pid).filter(|process| process.name == "sleep"));
        assert_eq!((by_proc.tty, by_proc.foreground), (device_number(Path::new(tty)), Some(pid)));
        assert_eq!(Process { started: by_proc.started.clone(), ..from_ps(pid).unwrap() }, by_proc);
        assert_eq!(from_ps(pid).unwrap().started.matches('-').count(), 4);
    }

    #[test]
    fn a_process_that_ended_is_not_found_even_before_it_is_reaped() {
        let mut child = Sandbox::new().command("true").spawn().unwrap();
        eventually("the child to end", || from_proc(child.id()).is_none().then_some(()));
        assert_eq!(from_ps(child.id()), None);
        child.wait().unwrap();
    }
}
