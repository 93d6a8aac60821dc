//! Processes and mounts, seen without the product's help.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

use handover_display_tests::{World, eventually, holds_within, skip};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

const IN_NAMESPACE: &str = "SOAK_IN_NAMESPACE";
/// The kernel counts on from this id. It is only written inside the soak's own table of processes.
const LAST_ID: &str = "/proc/sys/kernel/ns_last_pid";

/// Runs the current test again where it may mount and choose process ids, and then gives `None`. Otherwise the
/// caller is to carry on, and is told whether it may mount.
pub(crate) fn in_namespaces() -> Option<bool> {
    if std::env::var_os(IN_NAMESPACE).is_some() {
        return Some(true);
    }
    let unshare = |kinds: &str| {
        let mut command = Command::new("unshare");
        // Under the user's own id: as root's, cmux-tui would want root's folder in /tmp.
        command.args(["--map-current-user", "--keep-caps", "--mount"]).env(IN_NAMESPACE, kinds);
        if kinds == "ids" {
            // The first process of a table has to reap its orphans, which a waiting shell does.
            command.args(["--pid", "--kill-child", "--mount-proc", "/bin/sh", "-c", r#""$@"; exit"#, "init"]);
        }
        command
    };
    let can =
        |kinds, line: &str| unshare(kinds).args(["/bin/sh", "-c", line]).output().is_ok_and(|ran| ran.status.success());
    if !can("mounts", "mount -t tmpfs tmpfs /tmp") {
        skip("a private tmpfs cannot be mounted here, so no disk is filled and no process id is reused");
        return Some(false);
    }
    let kinds = if can("ids", &format!("echo 9 >{LAST_ID}")) { "ids" } else { "mounts" };
    if kinds != "ids" {
        skip("process ids cannot be chosen here, so none is reused");
    }
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let again =
        unshare(kinds).arg(program).args(["--exact", thread.name().unwrap(), "--nocapture", "--quiet"]).status();
    assert!(again.unwrap().success(), "the soak failed: see its output above");
    None
}

/// A process of no concern to the product, which has the id of one that ended. Dropping it ends it.
pub(crate) struct Stranger(Child);

impl Stranger {
    /// `None` where ids cannot be chosen, or if this one did not come free.
    pub(crate) fn with_id(pid: i32) -> Option<Self> {
        static CHOOSING: Mutex<()> = Mutex::new(());
        std::env::var(IN_NAMESPACE).ok().filter(|kinds| kinds == "ids")?;
        let mut stranger = None;
        soon(|| {
            let (_turn, last) = (CHOOSING.lock().unwrap(), std::fs::read_to_string(LAST_ID).unwrap());
            std::fs::write(LAST_ID, (pid - 1).to_string()).unwrap();
            let started = Self(Command::new("/bin/sleep").arg("3600").env_clear().spawn().unwrap());
            std::fs::write(LAST_ID, last).unwrap();
            stranger = Some(started).filter(|started| started.0.id() == pid.unsigned_abs());
            stranger.is_some()
        });
        stranger
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Stranger {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A tmpfs with room for one run. Dropping it unmounts it.
pub(crate) struct SmallDisk(PathBuf);

impl SmallDisk {
    pub(crate) fn mount(folder: &Path) -> Self {
        std::fs::create_dir_all(folder).unwrap();
        let mounted = Command::new("mount").args(["-t", "tmpfs", "-o", "size=256k", "tmpfs"]).arg(folder).status();
        assert!(mounted.unwrap().success());
        Self(folder.to_owned())
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

/// The command line of a process that has not ended. It is empty in the middle of an `exec`.
fn command_line(pid: i32) -> Option<String> {
    if cfg!(target_os = "linux") {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let line = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        return (!stat.contains(") Z ")).then(|| String::from_utf8_lossy(&line).into_owned());
    }
    let listed = Command::new("ps").args(["-ww", "-o", "stat=,command=", "-p", &pid.to_string()]).output().unwrap();
    Some(String::from_utf8_lossy(&listed.stdout).trim().to_owned()).filter(|line| line.starts_with(|c| c != 'Z'))
}

/// Ids are reused, but every process that the soak follows has a `path` of its own in its command line.
pub(crate) fn is_alive(pid: i32, path: &Path) -> bool {
    command_line(pid).is_some_and(|line| line.is_empty() || line.contains(path.to_str().unwrap()))
}

/// Kills one of the sandbox's processes, and tells whether it was still there.
pub(crate) fn end(world: &World, pid: i32) -> bool {
    // Whose it is cannot be told in the middle of an `exec`.
    let settled = || Some(command_line(pid)).filter(|line| line.as_deref() != Some(""));
    let sandbox = world.path("");
    eventually("a process to show its command line", settled)
        .is_some_and(|line| line.contains(sandbox.to_str().unwrap()))
        && kill(Pid::from_raw(pid), Signal::SIGKILL).is_ok()
        && soon(|| !is_alive(pid, &sandbox))
}

/// The ids that scripts have written to a file, one a line.
pub(crate) fn ids_in(world: &World, file: impl AsRef<Path>) -> Vec<i32> {
    world.read(file).lines().filter_map(|line| line.parse().ok()).collect()
}

/// The processes whose command lines name one of these folders.
pub(crate) fn naming(world: &World, folders: &[&str]) -> Vec<String> {
    let folders: Vec<_> = folders.iter().map(|folder| world.path(folder).to_str().unwrap().to_owned()).collect();
    let listed = world.run("ps", ["-A", "-ww", "-o", "pid=,command="]);
    listed.lines().filter(|line| folders.iter().any(|folder| line.contains(folder))).map(str::to_owned).collect()
}

/// Whether something that is already under way, such as a hang-up, takes effect.
pub(crate) fn soon(condition: impl FnMut() -> bool) -> bool {
    holds_within(Duration::from_secs(10), condition)
}
