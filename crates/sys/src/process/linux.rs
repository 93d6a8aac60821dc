//! The process table of Linux. A start time is in ticks since the system started.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use procfs::process::Stat;
use procfs::{Current, FromRead, ProcError, Uptime};

use super::model::{Process, ProcessId};

pub(super) const TERMINALS: &str = "/dev/pts";
/// The unit of times in `/proc`, whatever the kernel's own tick is.
const TICK_MILLISECONDS: u64 = 10;

pub(super) fn find(pid: u32) -> io::Result<Option<Process>> {
    match Stat::from_file(format!("/proc/{pid}/stat")) {
        Ok(stat) => Ok(live(stat)),
        Err(ProcError::NotFound(_)) => Ok(None),
        // It ended between the opening and the read.
        Err(ProcError::Io(error, _)) if error.raw_os_error() == Some(nix::libc::ESRCH) => Ok(None),
        Err(ProcError::PermissionDenied(_)) => Err(io::ErrorKind::PermissionDenied.into()),
        Err(error) => Err(io::Error::other(error)),
    }
}

pub(super) fn all() -> io::Result<Vec<Process>> {
    let listed = procfs::process::all_processes().map_err(io::Error::other)?;
    Ok(listed.filter_map(|process| live(process.ok()?.stat().ok()?)).collect())
}

pub(super) fn named(is_wanted: &dyn Fn(&str) -> bool) -> io::Result<Vec<Process>> {
    let pids = std::fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<u32>().ok());
    let has_name = |pid: &u32| {
        let mut name = [0; 64];
        let read = File::open(format!("/proc/{pid}/comm")).and_then(|mut file| file.read(&mut name));
        read.is_ok_and(|length| is_wanted(String::from_utf8_lossy(&name[..length]).trim_end_matches('\n')))
    };
    Ok(pids.filter(has_name).filter_map(|pid| find(pid).ok()?).collect())
}

pub(super) fn children(pid: u32) -> io::Result<Vec<Process>> {
    // A kernel may be built without these lists.
    if !Path::new("/proc/thread-self/children").exists() {
        return Ok(all()?.into_iter().filter(|process| process.parent == pid).collect());
    }
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))?;
    let lists: String =
        threads.filter_map(|it| std::fs::read_to_string(it.ok()?.path().join("children")).ok()).collect();
    Ok(lists.split_whitespace().filter_map(|pid| find(pid.parse().ok()?).ok()?).collect())
}

pub(super) fn directory(pid: u32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

pub(super) fn program(pid: u32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/exe")).ok()
}

pub(super) fn user(pid: u32) -> Option<u32> {
    std::fs::metadata(format!("/proc/{pid}")).ok().map(|folder| folder.uid())
}

pub(super) fn open_files(pid: u32) -> io::Result<Vec<PathBuf>> {
    Ok(descriptors(pid)?.filter(|target| target.is_absolute()).collect())
}

/// Not through `procfs`: the listeners come first, and the rest of the table takes the kernel several milliseconds.
pub(super) fn listening_ports(pid: u32) -> io::Result<Vec<u16>> {
    const LINE_BYTES: usize = 150;
    const LISTENING: &str = "0A";
    let own: Vec<_> = descriptors(pid)?.collect();
    let mut ports = Vec::new();
    for line in BufReader::with_capacity(LINE_BYTES, File::open(format!("/proc/{pid}/net/tcp"))?).lines().skip(1) {
        let line = line?;
        let fields: Vec<_> = line.split_whitespace().collect();
        let [_, address, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { break };
        if own.contains(&format!("socket:[{inode}]").into()) {
            ports.extend(address.split_once(':').and_then(|(_, port)| u16::from_str_radix(port, 16).ok()));
        }
    }
    Ok(ports)
}

fn descriptors(pid: u32) -> io::Result<impl Iterator<Item = PathBuf>> {
    Ok(std::fs::read_dir(format!("/proc/{pid}/fd"))?.filter_map(|link| link.ok()?.path().read_link().ok()))
}

fn live(stat: Stat) -> Option<Process> {
    if matches!(stat.state, 'Z' | 'X') {
        return None;
    }
    Some(Process {
        id: ProcessId { pid: stat.pid.try_into().ok()?, started: stat.starttime.to_string() },
        parent: stat.ppid.try_into().ok()?,
        group: stat.pgrp.try_into().ok()?,
        session: stat.session.try_into().ok()?,
        tty: stat.tty_nr.try_into().ok().filter(|device| *device != 0),
        foreground: stat.tpgid.try_into().ok().filter(|group| *group != 0),
        name: stat.comm,
    })
}

/// Not through `procfs`, which gives no words at all if one is not UTF-8, as the test below shows.
pub(super) fn arguments(pid: u32) -> Vec<String> {
    words(pid, "cmdline")
}

pub(super) fn environment(pid: u32) -> Vec<String> {
    words(pid, "environ")
}

fn words(pid: u32, file: &str) -> Vec<String> {
    let line = std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&line).split('\0').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub(super) fn age(process: &ProcessId) -> Option<Duration> {
    let ticks: u64 = process.started.parse().ok()?;
    Some(uptime()?.saturating_sub(Duration::from_millis(ticks.checked_mul(TICK_MILLISECONDS)?)))
}

pub(super) fn may_be_hidden(age: Duration) -> bool {
    let since_boot = uptime().and_then(|uptime| uptime.checked_sub(age));
    since_boot.is_some_and(|time| predates_this_table(&(time.as_millis() / u128::from(TICK_MILLISECONDS)).to_string()))
}

/// A sandbox has a table of its own, in which nothing that started before its first process can appear.
/// Start times are in ticks, so one in the same tick may be earlier too.
pub(super) fn predates_this_table(started: &str) -> bool {
    let first = || find(1).ok()??.id.started.parse::<u64>().ok();
    started.parse::<u64>().is_ok_and(|started| first().is_some_and(|first| started <= first))
}

fn uptime() -> Option<Duration> {
    Duration::try_from_secs_f64(Uptime::current().ok()?.uptime).ok()
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::process::Stdio;

    use handover_display_testkit::{Sandbox, wait_until};

    use super::*;

    #[test]
    fn a_process_from_the_tables_first_tick_may_be_outside_it() {
        let first: u64 = find(1).unwrap().unwrap().id.started.parse().unwrap();
        assert!(predates_this_table(&first.to_string()));
        assert!(!predates_this_table(&(first + 1).to_string()));
    }

    #[test]
    fn one_word_that_is_not_text_hides_no_other() {
        let mut command = Sandbox::new().command("/bin/sh");
        command.args(["-c", "read line"]).arg(OsStr::from_bytes(b"caf\xe9")).current_dir("/").stdin(Stdio::piped());
        let mut child = command.spawn().unwrap();
        wait_until("its words", || arguments(child.id()) == ["/bin/sh", "-c", "read line", "caf\u{fffd}"]);
        assert!(procfs::process::Process::new(child.id().cast_signed()).unwrap().cmdline().is_err());
        child.wait().unwrap();
    }
}
