//! Running git side by side, under one deadline.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crate::Vars;

const TIME_ALLOWED: Duration = Duration::from_secs(20);

/// A git program, bound to a directory, an environment and a deadline.
pub(crate) struct Git<'a> {
    program: PathBuf,
    directory: &'a Path,
    vars: &'a Vars,
    deadline: Instant,
}

/// A git command under way. Dropping it ends the process.
pub(crate) struct Running {
    child: Option<Child>,
    output: Receiver<Vec<u8>>,
    deadline: Instant,
}

impl<'a> Git<'a> {
    pub(crate) fn find(directory: &'a Path, vars: &'a Vars) -> Option<Self> {
        let program = which::which_in("git", vars.get(OsStr::new("PATH")), directory).ok()?;
        Some(Self { program, directory, vars, deadline: Instant::now() + TIME_ALLOWED })
    }

    pub(crate) fn start(&self, args: &[&str]) -> Running {
        let mut command = Command::new(&self.program);
        command.args(["--no-optional-locks", "-c", "core.quotePath=false"]).args(args);
        command.current_dir(self.directory).env_clear().envs(self.vars).env("LC_ALL", "C");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok();
        let (sender, output) = channel();
        if let Some(mut stdout) = child.as_mut().and_then(|child| child.stdout.take()) {
            // If the thread cannot start or read, the sender is dropped and `finish` gives `None`.
            let _ = std::thread::Builder::new().spawn(move || {
                let mut bytes = Vec::new();
                if stdout.read_to_end(&mut bytes).is_ok() {
                    let _ = sender.send(bytes);
                }
            });
        }
        Running { child, output, deadline: self.deadline }
    }
}

impl Running {
    /// What the command printed, if it succeeded in time.
    pub(crate) fn finish(mut self) -> Option<String> {
        let bytes = self.output.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).ok()?;
        self.child.as_mut()?.wait().ok()?.success().then(|| String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::{PATIENCE, Sandbox};

    use super::*;

    #[test]
    fn a_git_that_hangs_is_given_up_at_the_deadline() {
        let sandbox = Sandbox::new();
        sandbox.script("git", "exec sleep 600");
        let (directory, vars, started) = (sandbox.project(), sandbox.vars(), Instant::now());
        let git = Git { deadline: started + Duration::from_millis(100), ..Git::find(&directory, &vars).unwrap() };
        assert_eq!(git.start(&["status"]).finish(), None);
        assert!(started.elapsed() < PATIENCE);
    }
}
