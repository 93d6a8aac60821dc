//! The system's facts about one process: from `/proc` on Linux, and from `ps` elsewhere.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::errno::Errno;

const PS: &str = "/bin/ps";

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
    try_look_up(pid).ok()?
}

/// `None` only when the system says that there is no such process.
pub(super) fn try_look_up(pid: u32) -> io::Result<Option<Process>> {
    if cfg!(target_os = "linux") { from_proc(pid) } else { from_ps(PS, pid) }
}

pub(super) fn device_number(path: &Path) -> Option<u64> {
    std::fs::metadata(path).ok().map(|metadata| metadata.rdev()).filter(|device| *device != 0)
}

fn from_proc(pid: u32) -> io::Result<Option<Process>> {
    match std::fs::read(format!("/proc/{pid}/stat")) {
        Ok(stat) => Ok(parse_stat(pid, &String::from_utf8_lossy(&stat))),
        Err(error) if matches!(error.raw_os_error().map(Errno::from_raw), Some(Errno::ENOENT | Errno::ESRCH)) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn parse_stat(pid: u32, stat: &str) -> Option<Process> {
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

/// On macOS `ps` is setuid, so no sandbox lets it run.
fn from_ps(program: &str, pid: u32) -> io::Result<Option<Process>> {
    // One `-o` a column: on BSD, everything after the first `=` is that column's heading.
    let columns =
        ["state=", "ppid=", "tpgid=", "tty=", "lstart=", "comm="].into_iter().flat_map(|column| ["-o", column]);
    let mut ps = std::process::Command::new(program);
    let output = ps.env_clear().env("TZ", "UTC").args(columns).args(["-ww", "-p", &pid.to_string()]).output()?;
    // For a process that does not exist it exits 1 and says nothing.
    if !output.status.success() && (output.status.code() != Some(1) || !output.stderr.is_empty()) {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("{program} failed ({}): {}", output.status, complaint.trim())));
    }
    Ok(parse_row(pid, &String::from_utf8_lossy(&output.stdout)))
}

fn parse_row(pid: u32, row: &str) -> Option<Process> {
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

#[cfg(test)]
mod tests {
    use handover_display_testkit::{Sandbox, eventually, system_tool};

    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn ps_and_proc_agree_on_a_process_in_a_terminal() {
        let (Some(_), Some(_)) = (system_tool("tmux"), system_tool("ps")) else { return };
        let sandbox = Sandbox::new();
        let pane = sandbox.tmux(&["new-session", "-d", "-P", "-F", "#{pane_pid} #{pane_tty}", "sleep", "600"]);
        let (pid, tty) = pane.split_once(' ').unwrap();
        let pid = pid.parse().unwrap();
        let by_proc = eventually("sleep to start", || look_up(pid).filter(|process| process.name == "sleep"));
        assert_eq!((by_proc.tty, by_proc.foreground), (device_number(Path::new(tty)), Some(pid)));
        let by_ps = from_ps(PS, pid).unwrap().unwrap();
        assert_eq!(Process { started: by_proc.started.clone(), ..by_ps.clone() }, by_proc);
        assert_eq!(by_ps.started.matches('-').count(), 4);
    }

    #[test]
    fn a_process_that_ended_is_not_found_even_before_it_is_reaped() {
        let Some(_) = system_tool("ps") else { return };
        let mut child = Sandbox::new().command("true").spawn().unwrap();
        eventually("the child to end", || look_up(child.id()).is_none().then_some(()));
        assert_eq!(from_ps(PS, child.id()).unwrap(), None);
        child.wait().unwrap();
        assert_eq!((try_look_up(child.id()).unwrap(), from_ps(PS, child.id()).unwrap()), (None, None));
    }

    #[test]
    fn a_ps_that_cannot_run_or_fails_does_not_mean_that_the_process_ended() {
        let sandbox = Sandbox::new();
        for ps in [
            sandbox.write("bin/forbidden", ""),
            sandbox.script("complaining", "echo 'Operation not permitted' >&2; exit 1"),
            sandbox.script("killed", "kill -KILL $$"),
        ] {
            assert!(from_ps(ps.to_str().unwrap(), std::process::id()).is_err(), "{ps:?}");
        }
    }

    #[test]
    fn rows_in_the_form_of_macos_are_read() {
        let row = |command| format!("Ss+   501     0 ??       Fri Dec  4 09:05:01 2026     {command}\n");
        for (command, name) in [("-zsh", "zsh"), ("/bin/sh", "sh"), ("/Applications/My App.app/My App", "My App")] {
            let process = parse_row(std::process::id(), &row(command)).unwrap();
            assert_eq!((process.parent, process.tty, process.foreground), (501, None, None));
            assert_eq!((process.name.as_str(), process.started.as_str()), (name, "Fri-Dec-4-09:05:01-2026"));
        }
    }
}
