//! The one reader of the process table.

use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::model::{Life, Process, ProcessId};
use super::system;
use crate::{Error, Result, Vars};

const SHELLS: [&str; 12] = ["sh", "bash", "zsh", "dash", "fish", "ksh", "mksh", "ash", "csh", "tcsh", "nu", "pwsh"];
/// Ends a walk if ids are reused under it and form a cycle.
const MAX_ANCESTORS: usize = 256;

impl Process {
    /// The process that has this id now. One that has ended, or cannot be seen from here, is `None`.
    pub fn of(pid: u32) -> Option<Self> {
        Self::try_of(pid).ok()?
    }

    /// `None` only when the system says that there is no such process.
    pub fn try_of(pid: u32) -> Result<Option<Self>> {
        system::find(pid).map_err(|error| unreadable(&format!("look up process {pid}"), &error))
    }

    /// Every process that can be seen from here.
    pub fn all() -> Result<Vec<Self>> {
        system::all().map_err(|error| unreadable("list the processes", &error))
    }

    /// Those whose [name](Self::name) is wanted. It costs much less than [`all`](Self::all).
    pub fn named(is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Self>> {
        system::named(&is_wanted).map_err(|error| unreadable("list the processes", &error))
    }

    /// The processes that it has started, and that still run. The cost does not grow with the number of others.
    pub fn children(&self) -> Vec<Self> {
        system::children(self.pid()).unwrap_or_default()
    }

    /// The process `pid`, then its parent, and so on upwards.
    pub fn lineage(pid: u32) -> impl Iterator<Item = Self> {
        let mut next = pid;
        std::iter::from_fn(move || Self::of(next).inspect(|process| next = process.parent)).take(MAX_ANCESTORS)
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.id.pid
    }

    /// Whether its program is a shell.
    pub fn is_shell(&self) -> bool {
        is_shell_name(&self.name)
    }

    /// How long ago it started, to the second, for comparing with a start time that another program gives by the clock.
    pub fn age(&self) -> Option<Duration> {
        system::age(&self.id)
    }

    /// Whether a process of this age could be running out of sight: the system is older, and this table is younger.
    pub fn may_be_hidden(age: Duration) -> bool {
        system::may_be_hidden(age)
    }

    /// Its command line, which may hold secrets. Empty if it cannot be read.
    pub fn arguments(&self) -> Vec<String> {
        system::arguments(self.pid())
    }

    /// Its working directory, if that can be read.
    pub fn directory(&self) -> Option<PathBuf> {
        system::directory(self.pid())
    }

    /// The file of its program, if that can be read. An upgrade may have removed it since.
    pub fn program(&self) -> Option<PathBuf> {
        system::program(self.pid())
    }

    /// Whether it runs as the caller's user.
    pub fn is_own(&self) -> bool {
        system::user(self.pid()) == Some(nix::unistd::geteuid().as_raw())
    }

    /// The files that it has open, by their real paths. On macOS this runs `lsof`.
    pub fn open_files(&self) -> Result<Vec<PathBuf>> {
        system::open_files(self.pid()).map_err(|error| unreadable("list a process's open files", &error))
    }

    /// The TCP ports on which it listens over IPv4. On macOS this runs `lsof`.
    pub fn listening_ports(&self) -> Result<Vec<u16>> {
        system::listening_ports(self.pid()).map_err(|error| unreadable("list a process's ports", &error))
    }

    /// The variables that its program was started with, which may hold secrets. Empty if they cannot be read.
    pub fn variables(&self) -> Vars {
        let environment = system::environment(self.pid());
        // The first of a name counts, as it does for the program.
        let pairs = environment.iter().rev().filter_map(|entry| entry.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// A variable that its program was started with, if that can be read. macOS hides those of its own programs.
    pub fn variable(&self, name: &str) -> Option<String> {
        crate::var(&self.variables(), name).map(str::to_owned)
    }
}

impl ProcessId {
    /// The process whose [`pid`](Self::pid) and [`started`](Self::started) were kept.
    pub fn new(pid: u32, started: impl Into<String>) -> Self {
        Self { pid, started: started.into() }
    }

    /// The process that has this id now. One that has ended, or cannot be seen from here, is `None`.
    pub fn of(pid: u32) -> Option<Self> {
        Process::of(pid).map(|process| process.id)
    }

    /// This very process, if it is seen to run.
    pub fn process(&self) -> Option<Process> {
        Process::of(self.pid).filter(|process| process.id == *self)
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Its start time, in a form that is only good for comparing.
    pub fn started(&self) -> &str {
        &self.started
    }

    /// Whether this very process is seen to be running.
    pub fn is_running(&self) -> bool {
        self.life() == Life::Running
    }

    /// Whether it runs or has ended. It is unknown from inside a sandbox that hides it.
    pub fn life(&self) -> Life {
        match Process::try_of(self.pid) {
            Ok(Some(now)) if now.id == *self => Life::Running,
            Ok(_) if !system::predates_this_table(&self.started) => Life::Ended,
            _ => Life::Unknown,
        }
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
    let (folder, minor) = (Path::new(system::TERMINALS), nix::libc::minor(device as _));
    // The usual names on Linux and macOS spare a look at every other terminal.
    let usual = [minor.to_string(), format!("ttys{minor:03}")].map(|name| folder.join(name));
    let all = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let is_it = |file: std::fs::Metadata| file.file_type().is_char_device() && file.rdev() == device;
    usual.into_iter().chain(all).find(|path| path.symlink_metadata().is_ok_and(is_it))
}

fn unreadable(action: &str, error: &io::Error) -> Error {
    Error::io(action, error).with_hint("in a sandbox, run this outside it")
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::{Sandbox, eventually, system_tool};

    use super::*;

    #[test]
    fn a_process_in_a_terminal_is_what_ps_and_a_tabs_script_say() {
        let (Some(_), Some(_)) = (system_tool("tmux"), system_tool("ps")) else { return };
        let mut sandbox = Sandbox::new();
        sandbox.set("TZ", "UTC");
        let pane = sandbox.tmux(&["new-session", "-d", "-P", "-F", "#{pane_pid} #{pane_tty}", "sleep", "600"]);
        let (pid, tty) = pane.split_once(' ').unwrap();
        let found = eventually("sleep", || Process::of(pid.parse().unwrap()).filter(|process| process.name == "sleep"));
        let ps = |column: &str| {
            sandbox.run("ps", ["-o", column, "-p", pid]).split_whitespace().collect::<Vec<_>>().join("-")
        };
        let numbers = [found.parent, found.group, found.foreground.unwrap(), found.session];
        assert_eq!(numbers.map(|id| id.to_string()), [ps("ppid="), ps("pgid="), ps("tpgid="), pid.to_owned()]);
        assert_eq!((found.tty, terminal_path(found.tty.unwrap())), (device_number(Path::new(tty)), Some(tty.into())));
        // The forms in which every release has stored it.
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
        let stored = stat.map_or_else(|_| ps("lstart="), |stat| stat.split(' ').nth(21).unwrap().to_owned());
        assert_eq!(found.id.started(), stored);
        assert_eq!(found.arguments(), ["sleep", "600"]);
        assert!(Process::all().unwrap().contains(&found));
        let named = Process::named(|name| name == "sleep").unwrap();
        assert!(named.contains(&found) && named.iter().all(|process| process.name == "sleep"));
        assert!(Process::of(found.parent).unwrap().children().contains(&found) && found.children().is_empty());
        assert_eq!(found.directory(), Some(sandbox.project()));
    }

    #[test]
    fn a_process_that_ended_is_not_found_even_before_it_is_reaped() {
        let mut child = Sandbox::new().command("true").spawn().unwrap();
        eventually("the child to end", || Process::try_of(child.id()).unwrap().is_none().then_some(()));
        child.wait().unwrap();
        assert_eq!(Process::try_of(child.id()).unwrap(), None);
    }

    #[test]
    fn a_process_is_as_old_as_the_time_since_it_was_started() {
        let before = std::time::Instant::now();
        let mut child = Sandbox::new().command("/bin/sleep").arg("600").spawn().unwrap();
        let process = Process::of(child.id()).unwrap();
        let age = eventually("it to age", || process.age().filter(|age| age.as_secs() >= 1));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(age <= before.elapsed() + Duration::from_secs(1), "{age:?}");
    }
}
