//! The stand-in's `cmux` command: `cmux VERSION SOCKET ARGS…`. It hands its arguments to `app.py`, and prints the answer.
//!
//! Tests run it many thousand times, and Python takes ten times as long to start.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).collect();
    run(&words.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "Error: {error}");
        ExitCode::FAILURE
    })
}

fn run(words: &[&str]) -> io::Result<ExitCode> {
    let var = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    match *words {
        [_, _, "restore", agent, session] => {
            let shim = var(&format!("CMUX_{}_WRAPPER_SHIM", agent.to_uppercase())).unwrap_or_default();
            Err(Command::new(shim).args(["--resume", session]).exec())
        }
        [version, _, "--version" | "-v" | "version"] => {
            writeln!(io::stdout(), "cmux {version} (102) [0123abcde]").map(|()| ExitCode::SUCCESS)
        }
        [_, _, "--socket", socket, ref arguments @ ..] => ask(socket, arguments),
        [_, usual, ref arguments @ ..] => match (var("CMUX_SOCKET_PATH"), var("CMUX_SOCKET")) {
            (Some(newer), Some(older)) if newer != older => {
                Err(io::Error::other("Refusing to choose socket: CMUX_SOCKET_PATH and CMUX_SOCKET differ"))
            }
            (newer, older) => ask(newer.or(older).as_deref().unwrap_or(usual), arguments),
        },
        _ => Err(io::Error::other("give the version and the usual socket")),
    }
}

/// The request is our process id, the number of arguments, those and the variables, each with a NUL after it.
/// The answer is a byte with the status, and then the text: for stdout if that is 0, and else for stderr.
fn ask(socket: &str, arguments: &[&str]) -> io::Result<ExitCode> {
    let mut app = UnixStream::connect(socket).map_err(|error| {
        let (words, number) = (error.kind(), error.raw_os_error().unwrap_or_default());
        io::Error::other(match error.kind() {
            io::ErrorKind::NotFound => format!("Socket not found at {socket}"),
            _ => format!("Failed to connect to socket at {socket} ({words}, errno {number})"),
        })
    })?;
    let mut request = format!("{}\0{}\0", std::process::id(), arguments.len());
    request.extend(arguments.iter().flat_map(|word| [word, "\0"]));
    request.extend(std::env::vars_os().map(|(name, value)| format!("{}={}\0", name.display(), value.display())));
    app.write_all(request.as_bytes())?;
    app.shutdown(Shutdown::Write)?;

    let mut answer = Vec::new();
    app.read_to_end(&mut answer)?;
    let (&status, text) = answer.split_first().ok_or_else(|| io::Error::other("Socket closed before reply"))?;
    if status == 0 { io::stdout().write_all(text) } else { io::stderr().write_all(text) }.map(|()| status.into())
}
