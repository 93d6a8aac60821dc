//! The one reader of the process table: `/proc` on Linux, and `ps` elsewhere.

use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::errno::Errno;

use super::id::ProcessId;
use crate::{Error, Result};

const PS: &str = "/bin/ps";
const SHELLS: [&str; 12] = ["sh", "bash", "zsh", "dash", "fish", "ksh", "mksh", "ash", "csh", "tcsh", "nu", "pwsh"];
const IS_LINUX: bool = cfg!(target_os = "linux");
/// Ends a walk if ids are reused under it and form a cycle.
const MAX_ANCESTORS: usize = 256;
/// The unit of times in `/proc`, whatever the kernel's own tick is.
const TICK_MILLISECONDS: u64 = 10;

/// A live process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    /// Its id and start time.
    pub id: ProcessId,
    /// Its parent's id.
    pub parent: u32,
    /// Its process group, which a shell calls a job.
    pub group: u32,
    /// Its session.
    pub session: u32,
    /// The device number of its controlling terminal.
    pub tty: Option<u64>,
    /// The process group in the foreground of that terminal.
    pub foreground: Option<u32>,
    /// Its program's name, without a folder. Linux cuts it to 15 bytes, and names a script in place of its interpreter.
    pub name: String,
}

impl Process {
    /// The process that has this id now. One that has ended, or cannot be seen from here, is `None`.
    pub fn of(pid: u32) -> Option<Self> {
        Self::try_of(pid).ok()?
    }

    /// `None` only when the system says that there is no such process.
    pub fn try_of(pid: u32) -> Result<Option<Self>> {
        let found = if IS_LINUX { from_proc(pid) } else { from_ps(PS, pid) };
        found.map_err(|error| unreadable(&format!("look up process {pid}"), error))
    }

    /// Every process that can be seen from here.
    pub fn all() -> Result<Vec<Self>> {
        let list = || -> io::Result<Vec<Self>> {
            if !IS_LINUX {
                return Ok(ps(PS, &COLUMNS, &["-A"])?.lines().filter_map(parse_row).collect());
            }
            let ids =
                std::fs::read_dir("/proc")?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            Ok(ids.filter_map(Self::of).collect())
        };
        list().map_err(|error| unreadable("list the processes", error))
    }

    /// The process `pid`, then its parent, and so on upwards.
    pub fn lineage(pid: u32) -> impl Iterator<Item = Self> {
        let mut next = pid;
        // Looked up only when asked for: on macOS each is a run of `ps`.
        std::iter::from_fn(move || Self::of(next).inspect(|process| next = process.parent)).take(MAX_ANCESTORS)
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.id.pid()
    }

    /// Whether its program is a shell.
    pub fn is_shell(&self) -> bool {
        is_shell_name(&self.name)
    }

    /// How long ago it started, to the second, for comparing with a start time that another program gives by the clock.
    pub fn age(&self) -> Option<Duration> {
        if !IS_LINUX {
            return parse_elapsed(&ps(PS, &["etime="], &["-p", &self.pid().to_string()]).ok()?);
        }
        let ticks: u64 = self.id.started().parse().ok()?;
        Some(uptime()?.saturating_sub(Duration::from_millis(ticks.checked_mul(TICK_MILLISECONDS)?)))
    }

    /// Whether a process of this age could be running out of sight: the system is older, and this table is younger.
    pub fn may_be_hidden(age: Duration) -> bool {
        let started =
            || uptime()?.checked_sub(age).map(|since_boot| since_boot.as_millis() / u128::from(TICK_MILLISECONDS));
        IS_LINUX && started().is_some_and(|started| predates_this_table(&started.to_string()))
    }

    /// Its command line, which may hold secrets. Empty if it cannot be read. Except on Linux, an argument
    /// with spaces comes as several.
    pub fn arguments(&self) -> Vec<String> {
        if !IS_LINUX {
            let line = ps(PS, &["args="], &["-p", &self.pid().to_string()]).unwrap_or_default();
            return line.split_whitespace().map(str::to_owned).collect();
        }
        let line = std::fs::read(format!("/proc/{}/cmdline", self.pid())).unwrap_or_default();
        String::from_utf8_lossy(&line).split('\0').filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}

/// Whether a program of this name is a shell.
pub fn is_shell_name(name: &str) -> bool {
    SHELLS.contains(&name)
}

/// The number of the device at `path`, to compare with [`Process::tty`].
pub fn device_number(path: &Path) -> Option<u64> {
    std::fs::metadata(path).ok().map(|metadata| metadata.rdev()).filter(|device| *device != 0)
}

/// The path of the terminal whose number is [`Process::tty`].
pub fn terminal_path(device: u64) -> Option<PathBuf> {
    let entries = std::fs::read_dir(if IS_LINUX { "/dev/pts" } else { "/dev" }).ok()?;
    let is_it = |file: std::fs::Metadata| file.file_type().is_char_device() && file.rdev() == device;
    entries.flatten().find(|entry| entry.metadata().is_ok_and(is_it)).map(|entry| entry.path())
}

/// A Linux sandbox has a table of its own, in which nothing that started before its first process can appear.
/// Start times are in ticks, so one in the same tick may be earlier too.
pub(super) fn predates_this_table(started: &str) -> bool {
    let first = || Process::of(1)?.id.started().parse::<u64>().ok();
    IS_LINUX && started.parse::<u64>().is_ok_and(|started| first().is_some_and(|first| started <= first))
}

fn uptime() -> Option<Duration> {
    let uptime = std::fs::read_to_string("/proc/uptime").ok()?;
    Duration::try_from_secs_f64(uptime.split(' ').next()?.parse().ok()?).ok()
}

fn unreadable(action: &str, error: io::Error) -> Error {
    Error::io(action, &error).with_hint("in a sandbox, run this outside it").caused_by(error)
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
    let &[state, parent, group, session, tty, foreground, ..] = fields.as_slice() else { return None };
    if matches!(state, "Z" | "X") {
        return None;
    }
    Some(Process {
        id: ProcessId::new(pid, (*fields.get(19)?).to_owned()),
        parent: parent.parse().ok()?,
        group: group.parse().ok()?,
        session: session.parse().ok()?,
        tty: tty.parse().ok().filter(|device| *device != 0),
        foreground: foreground.parse().ok().filter(|group| *group != 0),
        name: name.to_owned(),
    })
}

const COLUMNS: [&str; 8] = ["pid=", "state=", "ppid=", "pgid=", "tpgid=", "tty=", "lstart=", "comm="];

fn from_ps(program: &str, pid: u32) -> io::Result<Option<Process>> {
    Ok(parse_row(&ps(program, &COLUMNS, &["-p", &pid.to_string()])?))
}

/// On macOS `ps` is setuid, so no sandbox lets it run.
fn ps(program: &str, columns: &[&str], which: &[&str]) -> io::Result<String> {
    // One `-o` a column: on BSD, everything after the first `=` is that column's heading.
    let columns = columns.iter().flat_map(|column| ["-o", column]);
    let mut ps = std::process::Command::new(program);
    let output = ps.env_clear().env("TZ", "UTC").args(columns).arg("-ww").args(which).output()?;
    // For a process that does not exist it exits 1 and says nothing.
    if !output.status.success() && (output.status.code() != Some(1) || !output.stderr.is_empty()) {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("{program} failed ({}): {}", output.status, complaint.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `[[days-]hours:]minutes:seconds`
fn parse_elapsed(text: &str) -> Option<Duration> {
    let parts = text.trim().rsplit([':', '-']).zip([1, 60, 3600, 86_400]);
    parts.map(|(count, unit)| count.parse::<u64>().ok()?.checked_mul(unit)).sum::<Option<_>>().map(Duration::from_secs)
}

fn parse_row(row: &str) -> Option<Process> {
    let fields: Vec<_> = row.split_whitespace().collect();
    let (&[pid, state, parent, group, foreground, tty], rest) = fields.split_first_chunk()?;
    let (started, command) = rest.split_at_checked(5)?;
    if state.starts_with('Z') {
        return None;
    }
    let session = nix::unistd::getsid(Some(nix::unistd::Pid::from_raw(pid.parse().ok()?))).ok()?;
    Some(Process {
        id: ProcessId::new(pid.parse().ok()?, started.join("-")),
        parent: parent.parse().ok()?,
        group: group.parse().ok()?,
        session: session.as_raw().try_into().ok()?,
        tty: device_number(&Path::new("/dev").join(tty)),
        foreground: foreground.parse().ok().filter(|group| *group != 0),
        name: command.join(" ").rsplit('/').next()?.trim_start_matches('-').to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::{Sandbox, eventually, system_tool};

    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_process_from_the_tables_first_tick_may_be_outside_it() {
        let first: u64 = Process::of(1).unwrap().id.started().parse().unwrap();
        assert!(predates_this_table(&first.to_string()));
        assert!(!predates_this_table(&(first + 1).to_string()));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn ps_and_proc_agree_on_a_process_in_a_terminal() {
        let (Some(_), Some(_)) = (system_tool("tmux"), system_tool("ps")) else { return };
        let sandbox = Sandbox::new();
        let pane = sandbox.tmux(&["new-session", "-d", "-P", "-F", "#{pane_pid} #{pane_tty}", "sleep", "600"]);
        let (pid, tty) = pane.split_once(' ').unwrap();
        let pid = pid.parse().unwrap();
        let by_proc = eventually("sleep to start", || Process::of(pid).filter(|process| process.name == "sleep"));
        assert_eq!((by_proc.tty, by_proc.foreground), (device_number(Path::new(tty)), Some(pid)));
        assert_eq!(terminal_path(by_proc.tty.unwrap()), Some(tty.into()));
        let by_ps = from_ps(PS, pid).unwrap().unwrap();
        assert_eq!(Process { id: by_proc.id.clone(), ..by_ps.clone() }, by_proc);
        assert_eq!(by_ps.id.started().matches('-').count(), 4);
    }

    #[test]
    fn a_process_that_ended_is_not_found_even_before_it_is_reaped() {
        let Some(_) = system_tool("ps") else { return };
        let mut child = Sandbox::new().command("true").spawn().unwrap();
        eventually("the child to end", || Process::of(child.id()).is_none().then_some(()));
        assert_eq!(from_ps(PS, child.id()).unwrap(), None);
        child.wait().unwrap();
        assert_eq!((Process::try_of(child.id()).unwrap(), from_ps(PS, child.id()).unwrap()), (None, None));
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
    fn a_process_is_as_old_as_the_time_since_it_was_started() {
        let before = std::time::Instant::now();
        let mut child = Sandbox::new().command("/bin/sleep").arg("600").spawn().unwrap();
        let process = Process::of(child.id()).unwrap();
        let age = eventually("it to age", || process.age().filter(|age| age.as_secs() >= 1));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(age <= before.elapsed() + Duration::from_secs(1), "{age:?}");
        let seconds = ["  00:07\n", "01:02:03", "2-00:00:01", ""].map(|text| Some(parse_elapsed(text)?.as_secs()));
        assert_eq!(seconds, [Some(7), Some(3723), Some(172_801), None]);
    }

    #[test]
    fn rows_in_the_form_of_macos_are_read() {
        let row = |command| {
            format!("{} Ss+   501   501     0 ??       Fri Dec  4 09:05:01 2026     {command}\n", std::process::id())
        };
        for (command, name) in [("-zsh", "zsh"), ("/bin/sh", "sh"), ("/Applications/My App.app/My App", "My App")] {
            let process = parse_row(&row(command)).unwrap();
            assert_eq!((process.parent, process.tty, process.foreground), (501, None, None));
            assert_eq!((process.name.as_str(), process.id.started()), (name, "Fri-Dec-4-09:05:01-2026"));
        }
    }
}
