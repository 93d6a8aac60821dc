//! The processes in a tab, followed through its closing.

use std::time::Duration;

use handover_sys::process::{Process, ProcessId};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::folder::Launch;
use crate::{Poll, Terminal};

/// How long a program gets to end by itself after the hang-up.
pub(crate) const HANG_UP_GRACE: Duration = Duration::from_secs(2);
/// How long it gets after each signal.
const SIGNAL_GRACE: Duration = Duration::from_secs(3);

/// Taken before the tab closes, while its terminal and its first process still show who belongs.
#[derive(Default)]
pub(crate) struct Family {
    members: Vec<Process>,
    /// The session, if the tab has one to itself.
    session: Option<u32>,
    /// The process groups that make up a program of ours. What the user put in the background is not among them.
    program: Vec<u32>,
    /// The caller, and the shells that are waiting for it.
    spared: Vec<u32>,
}

impl Family {
    /// The processes of a tab that we opened.
    pub(crate) fn of_launch(launch: &Launch, caller: u32) -> Self {
        let Some(progress) = launch.progress() else { return Self::default() };
        let (root, job) = (launch.root(&progress).ok(), progress.job.as_ref().and_then(ProcessId::process));
        let is_job_unknown = progress.job.is_none()
            && progress.exit_code.is_none()
            && root.as_ref().is_none_or(|root| launch.is_run_by(root));
        let foreground = root.as_ref().and_then(|root| root.foreground);
        let mut members: Vec<_> = root.into_iter().chain(job).collect();
        if members.is_empty() && is_job_unknown {
            members = launch.orphans(&progress).unwrap_or_default();
        }
        let session = progress.pid.filter(|pid| members.iter().any(|member| member.session == *pid));
        let program = members.iter().map(|member| member.group).chain(foreground).collect();
        let mut family = Self { members, session, program, spared: Vec::new() };
        family.look_again();
        if is_job_unknown {
            family.program.extend(family.members.iter().map(|member| member.group));
        }
        family.sparing(caller)
    }

    /// The processes of somebody else's tab, which are watched and never signalled.
    pub(crate) fn of_terminal(terminal: &Terminal, caller: u32) -> Self {
        let tty = terminal.device();
        let mut members = tty.and_then(|_| Process::all().ok()).unwrap_or_default();
        members.retain(|process| process.tty == tty);
        Self { members, ..Self::default() }.sparing(caller)
    }

    fn sparing(mut self, caller: u32) -> Self {
        let callers = [std::process::id(), caller];
        self.spared.extend(callers);
        if !self.members.is_empty() {
            let above = callers.into_iter().flat_map(Process::lineage);
            self.spared.extend(above.filter(Process::is_shell).map(|shell| shell.pid()));
        }
        self
    }

    /// Waits for the hang-up to work, then ends what is left of the program. Returns what still runs.
    pub(crate) async fn end(mut self) -> Vec<Process> {
        self.wait(HANG_UP_GRACE, |_, _| true).await;
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            self.look_again();
            for process in self.others().filter(|process| self.is_program(process)) {
                // A process that has just ended, or is another user's, shows in what is returned.
                let _ = i32::try_from(process.pid()).map(|pid| kill(Pid::from_raw(pid), signal));
            }
            self.wait(SIGNAL_GRACE, Self::is_program).await;
        }
        self.others().filter_map(|process| process.id.process()).collect()
    }

    fn is_program(&self, process: &Process) -> bool {
        self.program.contains(&process.group)
    }

    fn others(&self) -> impl Iterator<Item = &Process> {
        self.members.iter().filter(|process| !self.spared.contains(&process.pid()))
    }

    async fn wait(&mut self, grace: Duration, is_awaited: impl Fn(&Self, &Process) -> bool) {
        let poll = Poll::within(grace);
        loop {
            self.members.retain(|process| process.id.is_running());
            if !self.others().any(|process| is_awaited(self, process)) || !poll.again().await {
                return;
            }
        }
    }

    /// Adds who has been started since. A session keeps its id for as long as it has a member.
    fn look_again(&mut self) {
        let mut strangers = if self.members.is_empty() { Vec::new() } else { Process::all().unwrap_or_default() };
        strangers.retain(|process| self.members.iter().all(|member| member.id != process.id));
        while let Some(index) = strangers.iter().position(|process| self.takes_in(process)) {
            self.members.push(strangers.swap_remove(index));
        }
    }

    fn takes_in(&self, process: &Process) -> bool {
        self.session == Some(process.session)
            || self.members.iter().any(|member| (member.pid(), member.session) == (process.parent, process.session))
    }
}
