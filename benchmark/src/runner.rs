//! Runs and times commands from inside a tmux pane, where agents run them.
//!
//! From there the product does all its work: it finds the pane, and proves that it is the caller's.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

/// The argument that makes this program the runner.
pub(crate) const ROLE: &str = "--runner";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) words: Vec<String>,
    pub(crate) vars: Vec<(String, String)>,
    pub(crate) stdin: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ran {
    pub(crate) started: SystemTime,
    /// From before the spawn until the exit.
    pub(crate) elapsed: Duration,
    /// Of the command, and of every process that it waited for.
    pub(crate) processor_time: Duration,
    /// The most memory that any process of this runner has held so far.
    pub(crate) peak_megabytes: f64,
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    /// The time taken, once the command is seen to have done its work.
    #[track_caller]
    pub(crate) fn printing(&self, expected: &str) -> Duration {
        assert!(self.code == Some(0) && self.stdout.contains(expected), "expected {expected:?} of {self:#?}");
        self.elapsed
    }
}

/// Answers each line on `socket`, a [`Job`], with a [`Ran`].
pub(crate) fn serve(socket: &str) {
    let stream = UnixStream::connect(socket).unwrap();
    for line in BufReader::new(&stream).lines() {
        let ran = run(serde_json::from_str(&line.unwrap()).unwrap());
        (&stream).write_all(format!("{}\n", serde_json::to_string(&ran).unwrap()).as_bytes()).unwrap();
    }
}

fn run(job: Job) -> Ran {
    let mut command = Command::new(&job.words[0]);
    command.args(&job.words[1..]).envs(job.vars);
    command.stdin(job.stdin.map_or_else(Stdio::null, |path| File::open(path).unwrap().into()));
    let (before, _) = usage_of_children();
    let (started, clock) = (SystemTime::now(), Instant::now());
    let output = command.output().unwrap();
    let elapsed = clock.elapsed();
    let (after, peak_megabytes) = usage_of_children();
    Ran {
        started,
        elapsed,
        processor_time: after - before,
        peak_megabytes,
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

fn usage_of_children() -> (Duration, f64) {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    let microseconds = (usage.user_time() + usage.system_time()).num_microseconds();
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    (Duration::from_micros(microseconds.unsigned_abs()), (usage.max_rss() * unit) as f64 / 1e6)
}
