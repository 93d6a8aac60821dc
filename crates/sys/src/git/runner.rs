//! Git processes that run side by side, under one deadline.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::files::uninterrupted;
use crate::text::printable_line;
use crate::{Error, ErrorKind, Poll, Result, Vars};

pub(super) const TIME_ALLOWED: Duration = Duration::from_secs(20);
const LONGEST_COMPLAINT: usize = 1000;

/// What git sets for its hooks, and whatever else would point it at another repository than the folder's.
const OTHER_REPOSITORY: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_ATTR_SOURCE GIT_COMMON_DIR GIT_CONFIG GIT_DIR \
    GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_NAMESPACE GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY \
    GIT_PREFIX GIT_QUARANTINE_PATH GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE";

// Empty, and not `false`, which git before 2.36 would take for the name of a program.
const SETTINGS: [&str; 3] = ["core.fsmonitor=", "core.hooksPath=/dev/null", "core.quotePath=false"];

/// A git program, bound to a directory, an environment and a deadline.
#[derive(Debug)]
pub(super) struct Runner<'a> {
    program: PathBuf,
    pub(super) directory: PathBuf,
    pub(super) vars: &'a Vars,
    pub(super) deadline: Poll,
    /// Settings that replace the repository's.
    pub(super) overrides: Vec<(OsString, OsString)>,
}

/// A git command under way. Dropping it ends the process.
#[derive(Debug)]
pub struct Running(Result<Started>);

#[derive(Debug)]
struct Started {
    child: Child,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
    deadline: Poll,
}

impl<'a> Runner<'a> {
    pub(super) fn new(directory: &Path, vars: &'a Vars, deadline: Poll) -> Result<Self> {
        // A relative entry would find a `git` that the repository ships.
        let folders = vars.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths);
        let path = std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok();
        let program = which::which_in("git", path.filter(|path| !path.is_empty()), "/").map_err(|_| {
            Error::new(ErrorKind::Unavailable, "git was not found").with_hint("install it, or put it on PATH")
        })?;
        Ok(Self { program, directory: directory.to_owned(), vars, deadline, overrides: Vec::new() })
    }

    pub(super) fn start(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Running {
        let mut command = Command::new(&self.program);
        let vars = self.vars.iter().filter(|(name, _)| !OTHER_REPOSITORY.split(' ').any(|other| *name == other));
        command.current_dir(&self.directory).env_clear().envs(vars);
        // A partial clone would fetch with the repository's own command. Older git knows only the second of these.
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("LC_ALL", "C")]);
        command.args(["--no-pager", "--no-optional-locks"]).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            // Unlike `-c`, this takes a key that holds `=`.
            let (variable, mut flag) = (format!("HANDOVER_GIT_SETTING_{index}"), OsString::from("--config-env="));
            flag.extend([key.as_os_str(), "=".as_ref(), variable.as_ref()]);
            command.arg(flag).env(variable, value);
        }
        let child = command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        Running(child.map_err(|error| Error::io("run git", &error)).map(|mut child| Started {
            stdout: collect(child.stdout.take()),
            stderr: collect(child.stderr.take()),
            child,
            deadline: self.deadline,
        }))
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    let read = move || {
        let mut bytes = Vec::new();
        if pipe.is_some_and(|mut pipe| pipe.read_to_end(&mut bytes).is_ok()) {
            let _ = sender.send(bytes);
        }
    };
    // If the thread cannot start or read, the sender is dropped and the command counts as unanswered.
    let _ = uninterrupted(|| std::thread::Builder::new().spawn(read));
    receiver
}

impl Running {
    /// What the command printed. If it failed or was late, the error has git's own words, on one line.
    pub fn finish(self) -> Result<String> {
        self.bytes().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The same as bytes, for names that may not be UTF-8.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let mut started = self.0?;
        let late = |_| Error::new(ErrorKind::Timeout, format!("git gave no answer within {TIME_ALLOWED:?}"));
        let output = started.stdout.recv_timeout(started.deadline.remaining()).map_err(late)?;
        let status = started.child.wait().map_err(|error| Error::io("wait for git", &error))?;
        if status.success() {
            return Ok(output);
        }
        let words = started.stderr.recv_timeout(started.deadline.remaining()).unwrap_or_default();
        let words = String::from_utf8_lossy(&words).split_whitespace().collect::<Vec<_>>().join(" ");
        let words = if words.is_empty() { status.to_string() } else { printable_line(&words) };
        Err(Error::new(ErrorKind::Refused, format!("git failed: {words:.LONGEST_COMPLAINT$}")))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::Sandbox;
    use nix::sys::signal::{SigSet, Signal};

    use super::*;

    #[test]
    fn a_thread_that_reads_from_git_takes_no_signal_that_a_write_holds_back() {
        struct Pipe;
        impl Read for Pipe {
            fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
                let blocked = SigSet::thread_get_mask()?;
                assert!([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().all(|it| blocked.contains(it)));
                Ok(0)
            }
        }
        assert_eq!(collect(Some(Pipe)).recv(), Ok(Vec::new()));
    }

    #[test]
    fn a_git_that_hangs_is_given_up_at_the_deadline() {
        let sandbox = Sandbox::new();
        sandbox.script("git", "exec sleep 600");
        let vars = sandbox.vars();
        let git = Runner::new(&sandbox.project(), &vars, Poll::within(Duration::from_millis(100))).unwrap();
        assert_eq!(git.start(["status"]).finish().unwrap_err().kind(), ErrorKind::Timeout);
    }
}
