//! The process table of macOS. A start time is by the clock, to the second.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use libproc::kinfo::{KProcInfo, KinfoProc};
use libproc::proc_pid::kproc_info_raw;
use libproc::processes::{ProcFilter, pids_by_type};
use nix::errno::Errno;
use nix::unistd::{Pid, getsid};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::clock::start_time;
pub(super) use super::lsof::{listening_ports, open_files};
use super::model::{Process, ProcessId};

pub(super) const TERMINALS: &str = "/dev";

pub(super) fn find(pid: u32) -> io::Result<Option<Process>> {
    // Process 0 is the kernel, and its own parent.
    let Some(pid) = i32::try_from(pid).ok().filter(|pid| *pid > 0).map(Pid::from_raw) else { return Ok(None) };
    match kproc_info_raw(pid.as_raw()).map(|info| (info, getsid(Some(pid)))) {
        Ok((info, _)) if u32::try_from(info.kp_proc.p_stat) == Ok(nix::libc::SZOMB) => Ok(None),
        Ok((info, Ok(session))) => Ok(described(&info, session)),
        Ok((_, Err(Errno::ESRCH))) => Ok(None),
        Ok((_, Err(errno))) => Err(errno.into()),
        // The library's errors are words, so the system is asked whether there is such a process.
        Err(_) if nix::sys::signal::kill(pid, None) == Err(Errno::ESRCH) => Ok(None),
        Err(words) => Err(io::Error::other(words)),
    }
}

pub(super) fn all() -> io::Result<Vec<Process>> {
    Ok(pids_by_type(ProcFilter::All)?.into_iter().filter_map(|pid| find(pid).ok()?).collect())
}

pub(super) fn named(is_wanted: &dyn Fn(&str) -> bool) -> io::Result<Vec<Process>> {
    Ok(all()?.into_iter().filter(|process| is_wanted(&process.name)).collect())
}

pub(super) fn children(ppid: u32) -> io::Result<Vec<Process>> {
    Ok(pids_by_type(ProcFilter::ByParentProcess { ppid })?.into_iter().filter_map(|pid| find(pid).ok()?).collect())
}

pub(super) fn directory(pid: u32) -> Option<PathBuf> {
    detail(pid, ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always), |it| it.cwd().map(Path::to_owned))
}

pub(super) fn program(pid: u32) -> Option<PathBuf> {
    detail(pid, ProcessRefreshKind::nothing().with_exe(UpdateKind::Always), |it| it.exe().map(Path::to_owned))
}

pub(super) fn user(pid: u32) -> Option<u32> {
    detail(pid, ProcessRefreshKind::nothing().with_user(UpdateKind::Always), |it| it.effective_user_id().map(|id| **id))
}

fn described(info: &KinfoProc, session: Pid) -> Option<Process> {
    let (own, around) = (&info.kp_proc, &info.kp_eproc);
    Some(Process {
        id: ProcessId { pid: own.p_pid.try_into().ok()?, started: start_time(own.p_un.tv_sec)? },
        parent: around.e_ppid.try_into().ok()?,
        group: around.e_pgid.try_into().ok()?,
        session: session.as_raw().try_into().ok()?,
        // No terminal is -1.
        tty: around.e_tdev.try_into().ok(),
        foreground: around.e_tpgid.try_into().ok().filter(|group| *group != 0),
        name: KProcInfo::from(info).comm,
    })
}

pub(super) fn arguments(pid: u32) -> Vec<String> {
    detail(pid, ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always), |it| words(it.cmd()))
}

pub(super) fn environment(pid: u32) -> Vec<String> {
    detail(pid, ProcessRefreshKind::nothing().with_environ(UpdateKind::Always), |it| words(it.environ()))
}

/// What `libproc` has no call for.
fn detail<T: Default>(pid: u32, wanted: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> T {
    let Ok(mut system) = System::new() else { return T::default() };
    let pid = sysinfo::Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).map(read).unwrap_or_default()
}

fn words(raw: &[OsString]) -> Vec<String> {
    raw.iter().filter(|word| !word.is_empty()).map(|word| word.to_string_lossy().into_owned()).collect()
}

pub(super) fn age(process: &ProcessId) -> Option<Duration> {
    let seconds = kproc_info_raw(process.pid.try_into().ok()?).ok()?.kp_proc.p_un.tv_sec;
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds.try_into().ok()?))?.elapsed().ok()
}

/// A sandbox here sees the one table that there is.
pub(super) fn may_be_hidden(_: Duration) -> bool {
    false
}

pub(super) fn predates_this_table(_: &str) -> bool {
    false
}
