//! One run of a host's command-line program.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::{Error, ErrorKind, MAX_REPLY_BYTES, Result};

/// What an empty pipe takes in one write, on macOS as on Linux.
const PIPE_BYTES: usize = 16 << 10;

/// Runs `command` with `stdin`, and collects at most 16 MiB from each of its outputs.
///
/// When `timeout` passes, the output is too long or the future is dropped, the program and its
/// children are killed. A failing exit status is no error: the caller reads it.
///
/// Input over 16 KiB goes through a nameless file in the command's `TMPDIR`, so that the program
/// gets all of it even if the caller is killed.
pub async fn run(command: &mut Command, stdin: &[u8], timeout: Duration) -> Result<Output> {
    let program = command.as_std().get_program().to_string_lossy().into_owned();
    let input = match stdin.len() {
        0 => Stdio::null(),
        1..=PIPE_BYTES => Stdio::piped(),
        _ => whole_input(command, stdin)?,
    };
    command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).kill_on_drop(true);
    let missing = || Error::new(ErrorKind::Unavailable, format!("{program} was not found"));
    let mut group = Group(command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => missing().with_hint("install it, or put it on PATH"),
        _ => Error::io(format_args!("run {program}"), &error),
    })?);
    let failure = match tokio::time::timeout(timeout, exchange(&mut group.0, stdin)).await {
        Ok(Ok(output)) => return Ok(output),
        Ok(Err(error)) if error.kind() == io::ErrorKind::FileTooLarge => {
            Error::new(ErrorKind::Protocol, format!("the reply of {program} is over the limit of 16 MiB"))
                .with_hint("ask for less, such as fewer lines")
        }
        Ok(Err(error)) => Error::io(format_args!("read from {program}"), &error),
        Err(_) => Error::new(ErrorKind::Timeout, format!("{program} gave no answer within {timeout:?}"))
            .with_hint("the host may be hung: check it, or restart it"),
    };
    group.kill();
    // Reaped here, so that not even a zombie is left when the error is returned.
    let _ = tokio::time::timeout(timeout, group.0.wait()).await;
    Err(failure)
}

/// A killed caller's pipe just ends, and the program would act on the part that it had got.
fn whole_input(command: &Command, stdin: &[u8]) -> Result<Stdio> {
    let named = command.as_std().get_envs().find(|(name, _)| *name == "TMPDIR").and_then(|(_, value)| value);
    let folder = named.map(Path::new).filter(|folder| folder.is_absolute()).unwrap_or(Path::new("/tmp"));
    let write = || -> io::Result<Stdio> {
        let mut file = tempfile::tempfile_in(folder)?;
        file.write_all(stdin)?;
        file.rewind()?;
        Ok(file.into())
    };
    write().map_err(crate::files::failed("write a temporary file in", folder))
}

async fn exchange(child: &mut Child, stdin: &[u8]) -> io::Result<Output> {
    // The pipe stays with the child until all is written. If this future is dropped, the program is
    // then killed before it sees end-of-file, and cannot take part of its input for the whole.
    let pipe = &mut child.stdin;
    let feed = async {
        if let Some(pipe) = pipe {
            // A program that fails early stops reading, and says why on stderr.
            let _ = pipe.write_all(stdin).await;
        }
        *pipe = None;
        Ok(())
    };
    let ((), stdout, stderr) = tokio::try_join!(feed, collect(child.stdout.take()), collect(child.stderr.take()))?;
    Ok(Output { status: child.wait().await?, stdout, stderr })
}

async fn collect(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    }
    if bytes.len() > MAX_REPLY_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// A child that leads a process group, which ends with it.
struct Group(Child);

impl Group {
    fn kill(&self) {
        // Once the child is reaped it has no id, so a reused id is never signalled.
        if let Some(pid) = self.0.id().and_then(|pid| i32::try_from(pid).ok()) {
            let _ = killpg(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn long_input_is_all_there_before_the_program_starts_and_has_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("/bin/sh");
        command.env("TMPDIR", folder.path()).args(["-c", r#"[ -p /dev/stdin ] && echo pipe; ls -A "$TMPDIR"; wc -c"#]);
        let output = run(&mut command, &[b'x'; PIPE_BYTES + 1], Duration::from_secs(60)).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "16385");
    }

    #[tokio::test]
    async fn input_that_is_cut_short_does_not_end_while_the_program_lives() {
        let mut command = Command::new("sleep");
        let mut child = command.arg("600").stdin(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let more_than_a_pipe_holds = vec![b'x'; 4 << 20];
        let cut = tokio::time::timeout(Duration::from_millis(20), exchange(&mut child, &more_than_a_pipe_holds)).await;
        assert!(cut.is_err() && child.stdin.is_some());
    }
}
