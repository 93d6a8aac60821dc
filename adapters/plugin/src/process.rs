//! One running plugin, which answers one request at a time.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use handover_display_core::process::read_line;
use handover_display_core::{Context, Error, ErrorKind, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use crate::wire::{self, Message, Reply, Request, VERSION};

const STDERR_KEPT: usize = 1500;
/// After its input ends, a busy plugin has this long to end what it started outside its process group.
const GRACE: Duration = Duration::from_millis(100);
const REAP_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Process {
    name: String,
    timeout: Duration,
    group: Group,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    stderr: Stderr,
    requests: u64,
    is_busy: bool,
}

impl Process {
    pub(crate) fn start(name: &str, program: &Path, context: &Context) -> Result<Self> {
        let mut command = context.command(program);
        // Its probe may depend on the workspace, and the protocol names that only when a tab is created.
        command.envs(context.workspace().map(|workspace| ("HANDOVER_WORKSPACE", workspace)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let cannot_run = |error: io::Error| {
            Error::new(ErrorKind::Unavailable, format!("cannot run {}: {error}", program.display()))
                .with_hint("check that it is executable, and that the interpreter on its first line is installed")
        };
        let mut child = command.spawn().map_err(cannot_run)?;
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, stderr) = pipes.ok_or_else(|| cannot_run(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self {
            name: name.to_owned(),
            timeout: context.call_timeout(),
            stdin: child.stdin.take(),
            stdout: BufReader::new(stdout),
            stderr: Stderr { pipe: stderr, tail: Vec::new() },
            group: Group { id: child.id().and_then(|pid| pid.try_into().ok()).map(Pid::from_raw), child },
            requests: 0,
            is_busy: false,
        })
    }

    /// Whether it can take another request: it runs, and its last reply kept to the protocol.
    pub(crate) fn is_ready(&mut self) -> bool {
        !self.is_busy && !self.group.has_ended()
    }

    /// The plugin's own answer, inside the outcome of the exchange.
    pub(crate) async fn call<T: DeserializeOwned>(&mut self, request: &Request) -> Result<Result<T>> {
        self.requests += 1;
        let line = wire::to_line(self.requests, request)
            .map_err(|error| Error::invalid(error.to_string(), "use a directory whose path is UTF-8"))?;
        self.is_busy = true;
        self.stderr.tail.clear();
        let answer = match tokio::time::timeout(self.timeout, self.exchange(&line)).await {
            Ok(Ok(line)) if line.ends_with(b"\n") => parse(&self.name, self.requests, &line)?,
            Ok(Err(error)) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Err(broke_protocol(&self.name, "sent a line over the limit of 16 MiB"));
            }
            Ok(_) => return Err(self.why_it_stopped().await),
            Err(_) => {
                let message = format!("the plugin {} gave no answer within {:?}", self.name, self.timeout);
                let error = Error::new(ErrorKind::Timeout, message).with_host_words(self.stderr.words());
                return Err(error.with_hint("check its host, and that the plugin flushes each reply"));
            }
        };
        self.is_busy = false;
        Ok(answer)
    }

    async fn exchange(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        let mut is_written = false;
        let write = async {
            if let Some(stdin) = &mut self.stdin {
                // A plugin that has stopped reading says why in another way.
                let _ = stdin.write_all(request).await;
            }
            is_written = true;
        };
        // Ending the group also frees the pipes, which a child of the plugin may hold.
        let meanwhile = async {
            tokio::join!(write, self.group.wait(), self.stderr.drain());
            std::future::pending().await
        };
        let line = tokio::select! {
            biased;
            never = meanwhile => never,
            line = read_line(&mut self.stdout) => line,
        };
        if !is_written {
            // Half a request is in the pipe, and no other may follow it.
            self.stdin = None;
            self.group.kill();
        }
        line
    }

    async fn why_it_stopped(&mut self) -> Error {
        let _ = tokio::time::timeout(REAP_WAIT, async { tokio::join!(self.group.wait(), self.stderr.drain()) }).await;
        let how = match self.group.child.try_wait() {
            Ok(Some(status)) => format!("ended ({status})"),
            _ => "closed its output".to_owned(),
        };
        Error::new(ErrorKind::Unavailable, format!("the plugin {} {how} without answering", self.name))
            .with_host_words(self.stderr.words())
            .with_hint("check that what it needs is installed, or report this to its author")
    }
}

/// Blocks for a moment, because the caller may exit right after this and must leave no process.
impl Drop for Process {
    fn drop(&mut self) {
        self.stdin = None;
        if self.is_busy {
            self.group.block_until_ended(GRACE);
        }
        self.group.kill();
        self.group.block_until_ended(REAP_WAIT);
    }
}

fn parse<T: DeserializeOwned>(name: &str, id: u64, line: &[u8]) -> Result<Result<T>> {
    let broke = |how: &str| broke_protocol(name, how).with_host_words(String::from_utf8_lossy(line));
    let message: Value = serde_json::from_slice(line).map_err(|_| broke("printed something that is not JSON"))?;
    if let Some(version) = message.get("protocol").filter(|version| **version != VERSION) {
        let message = format!("the plugin {name} speaks protocol {:.20}, and not {VERSION}", version.to_string());
        return Err(Error::new(ErrorKind::Protocol, message).with_hint("upgrade the older of it and this program"));
    }
    let malformed = |error: serde_json::Error| broke(&format!("sent a malformed reply: {:.200}", error.to_string()));
    let message: Message<Reply> = serde_json::from_value(message).map_err(malformed)?;
    match message.body {
        _ if message.id != id => Err(broke(&format!("answered request {} in place of {id}", message.id))),
        Reply { error: Some(error), .. } => Ok(Err(error)),
        Reply { result: Some(result), .. } => serde_json::from_value(result).map(Ok).map_err(malformed),
        _ => Err(broke("sent neither a result nor an error")),
    }
}

fn broke_protocol(name: &str, how: &str) -> Error {
    Error::new(ErrorKind::Protocol, format!("the plugin {name} {how}"))
        .with_hint("report this to its author: stdout is for replies alone, one line each")
}

/// The plugin and its children, which end with it.
struct Group {
    child: Child,
    /// Taken when the group is killed, so that an id that is free again is never signalled.
    id: Option<Pid>,
}

impl Group {
    fn kill(&mut self) {
        if let Some(id) = self.id.take() {
            let _ = killpg(id, Signal::SIGKILL);
        }
    }

    async fn wait(&mut self) {
        let _ = self.child.wait().await;
        self.kill();
    }

    fn has_ended(&mut self) -> bool {
        if !matches!(self.child.try_wait(), Ok(None)) {
            self.kill();
        }
        self.id.is_none()
    }

    fn block_until_ended(&mut self, limit: Duration) {
        let started = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && started.elapsed() < limit {
            std::thread::sleep(Duration::from_micros(250));
        }
    }
}

/// The end of what a plugin logs. It is always read, so that logging cannot block the plugin.
struct Stderr {
    pipe: ChildStderr,
    tail: Vec<u8>,
}

impl Stderr {
    async fn drain(&mut self) {
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = self.pipe.read(&mut chunk).await {
            self.tail.extend(&chunk[..length]);
            self.tail.drain(..self.tail.len().saturating_sub(STDERR_KEPT));
            // A flood must not use up the task's turn before the reply is looked at.
            tokio::task::yield_now().await;
        }
    }

    fn words(&self) -> String {
        String::from_utf8_lossy(&self.tail).into_owned()
    }
}

pub(crate) fn bad_handle(name: &str, why: &Error) -> Error {
    broke_protocol(name, "gave a handle that cannot be used").with_host_words(why.message())
}
