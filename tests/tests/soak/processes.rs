//! Processes and mounts, seen without the product's help.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use handover_display_tests::{World, eventually, skip};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

const IN_NAMESPACE: &str = "SOAK_IN_NAMESPACE";

/// Runs the current test again where it may mount, and then gives `None`. Otherwise the caller is
/// to carry on, and is told whether it may mount.
pub(crate) fn with_private_mounts() -> Option<bool> {
    if std::env::var_os(IN_NAMESPACE).is_some() {
        return Some(true);
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]).env(IN_NAMESPACE, "1");
        command
    };
    if !unshare().args(["mount", "-t", "tmpfs", "tmpfs", "/tmp"]).output().is_ok_and(|ran| ran.status.success()) {
        skip("a private tmpfs cannot be mounted here, so no disk is filled");
        return Some(false);
    }
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let again = unshare().arg(program).args(["--exact", thread.name().unwrap(), "--nocapture", "--quiet"]).status();
    assert!(again.unwrap().success(), "the soak failed: see its output above");
    None
}

/// A tmpfs with room for one run. Dropping it unmounts it.
pub(crate) struct SmallDisk(PathBuf);

impl SmallDisk {
    pub(crate) fn mount(folder: &Path) -> Self {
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

/// Ids are reused, but every process that the soak follows names its sandbox.
fn is_ours(world: &World, line: &str) -> bool {
    line.contains(world.path("").to_str().unwrap())
}

pub(crate) fn is_alive(world: &World, pid: i32) -> bool {
    command_line(pid).is_some_and(|line| line.is_empty() || is_ours(world, &line))
}

/// Kills one of the sandbox's processes, and tells whether it was still there.
pub(crate) fn end(world: &World, pid: i32) -> bool {
    // Whose it is cannot be told in the middle of an `exec`.
    let settled = || Some(command_line(pid)).filter(|line| line.as_deref() != Some(""));
    eventually("a process to show its command line", settled).is_some_and(|line| is_ours(world, &line))
        && kill(Pid::from_raw(pid), Signal::SIGKILL).is_ok()
        && soon(|| !is_alive(world, pid))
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
pub(crate) fn soon(mut condition: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !condition() {
        if began.elapsed() > Duration::from_secs(10) {
            return false;
        }
        std::thread::sleep((began.elapsed() / 2).clamp(Duration::from_millis(2), Duration::from_secs(1)));
    }
    true
}
