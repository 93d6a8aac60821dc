//! Where a row is measured: a throwaway home, a repository, and a private tmux with a runner in it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::ops::Deref;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use handover_display_core::{BackendFactory, Context, Preference, ReadOptions, Registry, Tab, TabSpec};
use handover_display_testkit::{PATIENCE, Sandbox, eventually, repository};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::measure::timed;
use crate::runner::{self, Job, Ran};

/// A small repository is the harder case: git's share of the time is least there.
const FILES: usize = 100;
const CHANGED_FILES: usize = 3;

pub(crate) fn this_program() -> String {
    text(std::env::current_exe().unwrap())
}

/// A program that cargo built along with this one, which is in `examples/` below it.
pub(crate) fn built(name: &str) -> String {
    text(std::env::current_exe().unwrap().parent().unwrap().with_file_name(name))
}

/// A program of the environment into which `scripts/bench` installs the peers.
pub(crate) fn peer(name: &str) -> String {
    text(repository().join(".tools/peers/bin").join(name))
}

pub(crate) fn text(path: PathBuf) -> String {
    path.into_os_string().into_string().unwrap()
}

pub(crate) fn job(program: &str, args: &[impl AsRef<str>]) -> Job {
    let words = std::iter::once(program).chain(args.iter().map(AsRef::as_ref));
    Job { words: words.map(str::to_owned).collect(), ..Job::default() }
}

pub(crate) fn cli_job(args: &[impl AsRef<str>]) -> Job {
    job(&built("handover-display"), args)
}

pub(crate) struct Stage {
    runner: UnixStream,
    runtime: Runtime,
    sandbox: Sandbox,
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self::in_sandbox(Sandbox::new())
    }

    /// Its tmux gets the variables that `sandbox` has by now.
    pub(crate) fn in_sandbox(sandbox: Sandbox) -> Self {
        fill_repository(&sandbox);
        let runner = accept(&sandbox, "runner", |socket| {
            sandbox.tmux(&["new-session", "-d", "-x", "120", "-y", "40", &this_program(), runner::ROLE, socket]);
        });
        Self { runner, runtime: tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(), sandbox }
    }

    /// Runs a command in the runner's pane.
    pub(crate) fn run_job(&self, job: &Job) -> Ran {
        (&self.runner).write_all(format!("{}\n", serde_json::to_string(job).unwrap()).as_bytes()).unwrap();
        let mut reply = String::new();
        BufReader::new(&self.runner).read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap_or_else(|_| panic!("the runner could not run {job:?}"))
    }

    pub(crate) fn cli(&self, args: &[&str]) -> Ran {
        self.run_job(&cli_job(args))
    }

    /// Makes a run for the target `demo`, and returns its directory and the time taken.
    pub(crate) fn init(&self) -> (String, Duration) {
        let ran = self.cli(&["init", "--target", "demo", "--task", "Fix the importer", "--remaining", "Add a test"]);
        let elapsed = ran.printing("run_dir");
        (serde_json::from_str::<Value>(&ran.stdout).unwrap()["run_dir"].as_str().unwrap().to_owned(), elapsed)
    }

    pub(crate) fn ready(&self, run_dir: &str) -> Duration {
        let texts = ["--summary", "The importer drops empty files", "--next-action", "Add a failing test"];
        self.cli(&[&["ready", "--run-dir", run_dir, "--target", "demo"], &texts[..]].concat()).printing("ready.json")
    }

    /// Opens a tab through the library, and waits until it shows "ready".
    pub(crate) fn open(&self, factory: impl BackendFactory + 'static, spec: TabSpec) -> Tab {
        self.block_on(async {
            let context = Context::new(self.vars(), self.project());
            let named = Preference::backend(Some(factory.name()));
            let host = Registry::new().with(factory).unwrap().select_for(&context, &named).await.unwrap();
            let tab = host.open(spec).await.unwrap();
            tab.expect(PATIENCE, |screen| screen.contains("ready")).await.unwrap();
            tab
        })
    }

    /// Reads a screen that shows "ready" through the library.
    pub(crate) fn embedded_read(&self, tab: &Tab) -> Duration {
        timed(|| assert!(self.block_on(tab.read(&ReadOptions::default())).unwrap().text.contains("ready")))
    }

    pub(crate) fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }
}

impl Deref for Stage {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// The connection from a program that `start` points at a new socket.
pub(crate) fn accept(sandbox: &Sandbox, name: &str, start: impl FnOnce(&str)) -> UnixStream {
    let socket = text(sandbox.path("tmp").join(name));
    let listener = UnixListener::bind(&socket).unwrap();
    listener.set_nonblocking(true).unwrap();
    start(&socket);
    let (stream, _) = eventually(&format!("the {name} to connect"), || listener.accept().ok());
    stream.set_nonblocking(false).unwrap();
    stream.set_read_timeout(Some(5 * PATIENCE)).unwrap();
    fs::remove_file(socket).unwrap();
    stream
}

fn fill_repository(sandbox: &Sandbox) {
    let write = |number: usize, lines: usize| {
        let path = sandbox.write(format!("project/src/{}/{number}.txt", number % 10), "a line\n".repeat(lines));
        // git reads a file again, every time, while it is as new as the index.
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    };
    (0..FILES).for_each(|number| write(number, 100 + number));
    sandbox.git(&["init", "-q"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "First"]);
    (0..CHANGED_FILES).for_each(|number| write(number, 50));
}
