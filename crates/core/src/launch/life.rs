//! What our records and the process table say of a tab's program. The host is never asked.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use handover_sys::process::Process;

use super::folder::Launch;
use super::orders::INNER_CODE;
use super::progress::Progress;
use crate::process::Life;

/// How far apart a start time and a file's time may be for one moment.
const CLOCK_SLACK: Duration = Duration::from_secs(2);
/// How long a wrapper may take to start its program, and a host to start its tab.
const START_WINDOW: Duration = Duration::from_secs(30);

impl Launch {
    /// `None` where no script was ever written.
    pub(crate) fn program_life(&self) -> Option<Life> {
        // Asked first: a script that passes the gate has written its pid by then.
        let is_attended = self.is_gate_held();
        let progress = self.progress()?;
        if progress.exit_code.is_some() {
            return Some(Life::Ended);
        }
        let by_presence = |orphans: &[Process]| if orphans.is_empty() { Life::Ended } else { Life::Running };
        let life = match (&progress.job, self.root(&progress)) {
            (Some(job), Ok(_)) => return Some(job.life()),
            (Some(job), Err(_)) => job.life(),
            (None, Ok(_)) => Life::Running,
            (None, Err(Life::Ended)) => self.orphans(&progress).map_or(Life::Unknown, |left| by_presence(&left)),
            (None, Err(life)) => life,
        };
        // The script holds the gate while it lives, which shows through a sandbox that hides its process.
        Some(if life == Life::Ended && is_attended && self.is_gate_held() { Life::Unknown } else { life })
    }

    /// Whether a program was released here, and has not been seen to end.
    pub(crate) fn may_still_run(&self) -> bool {
        self.progress().is_some_and(|progress| progress.started) && self.program_life() != Some(Life::Ended)
    }

    /// Whether the script has outlived its program, whose status it notes next.
    pub(crate) fn is_about_to_note(&self) -> bool {
        self.progress().is_some_and(|noted| noted.exit_code.is_some() || self.root(&noted).is_ok())
    }

    /// The tab's first process, or else whether it has ended or cannot be seen.
    pub(crate) fn root(&self, progress: &Progress) -> Result<Process, Life> {
        let found = Process::try_of(progress.pid.ok_or(Life::Ended)?).map_err(|_| Life::Unknown)?;
        let age = || self.noted_at()?.elapsed().ok();
        match (found, &progress.root) {
            (Some(process), Some(root)) if process.id == *root => Ok(process),
            (_, Some(root)) if root.life() == Life::Ended => Err(Life::Ended),
            (Some(process), None) if self.is_root_without_a_start_time(&process) => Ok(process),
            (_, None) if !age().is_some_and(Process::may_be_hidden) => Err(Life::Ended),
            _ => Err(Life::Unknown),
        }
    }

    /// The script is known by its path. A shell that took its place is known by when it began.
    fn is_root_without_a_start_time(&self, process: &Process) -> bool {
        let began_with_the_tab = || {
            let opened = UNIX_EPOCH.checked_add(Duration::from_millis(self.record()?.opened_at_ms))?;
            let latest = (self.noted_at()? + CLOCK_SLACK).min(opened.checked_add(START_WINDOW)?);
            Some((opened.checked_sub(START_WINDOW)?..=latest).contains(&started_at(process)?))
        };
        self.is_run_by(process) || (process.tty.is_some() && began_with_the_tab() == Some(true))
    }

    pub(crate) fn is_run_by(&self, process: &Process) -> bool {
        let script = format!("/{}/launch.sh", self.nonce());
        process.arguments().iter().any(|word| word.ends_with(&script))
    }

    /// What outlived the first process, where the program's own is not recorded, as under fish. A session's
    /// id can be reused too, so only what began with the program counts. `None` if processes cannot be listed.
    pub(crate) fn orphans(&self, progress: &Progress) -> Option<Vec<Process>> {
        let (Some(session), Some(noted)) = (progress.pid, self.noted_at()) else { return Some(Vec::new()) };
        let mut members = Process::all().ok()?;
        members.retain(|process| process.session == session);
        if members.iter().any(|process| process.pid() == session) {
            return Some(Vec::new());
        }
        let window = noted - CLOCK_SLACK..=noted + START_WINDOW;
        members.retain(|process| started_at(process).is_some_and(|started| window.contains(&started)));
        Some(members)
    }

    /// The name of the program that a start-up file put in the place of the user's shell.
    pub(crate) fn usurper(&self) -> Option<String> {
        let is_starting = |progress: &Progress| progress.started && !progress.running && progress.exit_code.is_none();
        let root = self.root(&self.progress().filter(is_starting)?).ok()?;
        let child = Process::all().ok()?.into_iter().find(|process| process.parent == root.pid())?;
        // In the middle of an exec a process has no arguments, and just before its first it has the script's.
        let is_script = self.is_run_by(&child);
        let arguments = child.arguments();
        let is_replaced =
            !is_script && !arguments.is_empty() && !arguments.iter().any(|word| word.contains(INNER_CODE));
        // A shell that has reached the program may have become it.
        self.progress().filter(is_starting).filter(|_| is_replaced)?;
        Process::of(child.pid()).map(|process| process.name)
    }

    /// When the tab's own process last reported.
    fn noted_at(&self) -> Option<SystemTime> {
        self.progress_path().metadata().and_then(|file| file.modified()).ok()
    }
}

fn started_at(process: &Process) -> Option<SystemTime> {
    SystemTime::now().checked_sub(process.age()?)
}
