//! Running the `tmux` client against one socket.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_display_core::tmux::Nominee;
use handover_display_core::{Context, Error, ErrorKind, Poll, Result, ServerId, process, shell};

use crate::server::EXIT_WAIT;

/// A command that goes last. A failing hook of the user's also fails the client, so only this line shows that ours ran.
pub(crate) const FINISH: [&str; 3] = ["display-message", "-p", FINISHED];
const FINISHED: &str = "handover-display-finished";

#[derive(Clone)]
pub(crate) struct Client {
    context: Context,
    program: PathBuf,
    socket: PathBuf,
}

/// What the client printed. A chain of commands can print and then fail.
pub(crate) struct Reply {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Reply {
    /// What was printed before [`FINISH`], if that was reached.
    pub(crate) fn finished(&self) -> Option<&str> {
        self.stdout.rsplit_once(FINISHED).map(|(before, _)| before)
    }

    /// Why the commands stopped early.
    pub(crate) fn why_unfinished(&self) -> Error {
        classify(&self.stderr)
    }

    fn was_turned_away(&self) -> bool {
        let refusals = ["server exited unexpectedly", "protocol version mismatch"];
        self.stdout.is_empty() && refusals.iter().any(|refusal| self.stderr.contains(refusal))
    }
}

fn nominee(context: &Context) -> Option<Nominee<'_>> {
    Nominee::of(context).filter(|nominee| nominee.socket.is_absolute() && !nominee.is_of_purplemux())
}

impl Client {
    /// A client for `server`, else for the caller's own server if it still listens, else for the default one.
    pub(crate) async fn new(context: &Context, server: Option<&ServerId>) -> Result<Self> {
        let program = context.which("tmux").ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, "tmux is not on PATH").with_hint("install tmux 3.3a or later")
        })?;
        let socket = match (server, nominee(context)) {
            (Some(server), _) if Path::new(server.as_str()).is_absolute() => server.as_str().into(),
            (Some(_), _) => {
                return Err(Error::invalid("the handle names no tmux socket", "pass a handle that `open` printed"));
            }
            (None, Some(nominee)) if !process::has_no_listener(nominee.socket).await => nominee.socket.into(),
            (None, _) => default_socket(context),
        };
        Ok(Self { context: context.clone(), program, socket })
    }

    /// Asked at each call, since tmux turns to `/tmp` once the folder in `TMUX_TMPDIR` is gone.
    fn is_default_socket(&self) -> bool {
        self.socket == default_socket(&self.context)
    }

    fn socket_flag(&self) -> [&OsStr; 2] {
        // Unlike -S, -L lets tmux make and check the socket's folder.
        if self.is_default_socket() { ["-L", "default"].map(OsStr::new) } else { ["-S".as_ref(), self.socket.as_ref()] }
    }

    pub(crate) fn server(&self) -> ServerId {
        ServerId::new(self.socket.to_string_lossy())
    }

    pub(crate) fn call_timeout(&self) -> Duration {
        self.context.call_timeout()
    }

    /// The pane that the caller's variables name, if it is on this server.
    pub(crate) fn nominee(&self) -> Option<Nominee<'_>> {
        nominee(&self.context).filter(|nominee| nominee.socket == self.socket)
    }

    /// The command that shows a pane to a person.
    pub(crate) fn attach_command(&self, pane_id: &str) -> String {
        let socket = self.socket.to_string_lossy();
        let is_plain = self.context.var("TMUX_TMPDIR").is_none() && self.is_default_socket();
        let choose_socket = if is_plain { &[][..] } else { &["-S", &socket] };
        shell::join(["tmux"].iter().chain(choose_socket).chain(&["attach", "-t", pane_id]))
    }

    /// A line of shell code that runs `command` on this server.
    pub(crate) fn shell_line(&self, command: &[&str]) -> String {
        let [program, socket] = [&self.program, &self.socket].map(|path| path.to_string_lossy());
        shell::join([&program, "-S", &socket].iter().chain(command))
    }

    /// This client for a command that may start the server, which hands its variables to every later tab of the user's.
    pub(crate) fn as_after_login(&self) -> Self {
        let vars =
            self.context.vars().iter().filter(|(name, _)| name.to_str().is_some_and(handover_sys::is_login_variable));
        let context = Context::new(vars, self.context.cwd()).with_call_timeout(self.context.call_timeout());
        Self { context, ..self.clone() }
    }

    /// The client's own version, such as `tmux 3.3a`.
    pub(crate) async fn version(&self) -> Result<String> {
        let reply = self.run_once(&[&["-V"]], b"").await?;
        if reply.stdout.is_empty() { Err(reply.why_unfinished()) } else { Ok(reply.stdout.trim().to_owned()) }
    }

    /// Runs commands in one go. Every word is data: none can end its command or start another.
    pub(crate) async fn run(&self, commands: &[&[&str]], stdin: &[u8]) -> Result<Reply> {
        let reply = self.run_once(commands, stdin).await?;
        // A server that is ending hangs up on a client just as one of another version does, but not for long.
        let (poll, mut is_turned_away) = (Poll::within(EXIT_WAIT), reply.was_turned_away());
        while is_turned_away {
            let is_last_try = !poll.again().await;
            is_turned_away = self.run_once(&[&FINISH], b"").await?.was_turned_away();
            if is_turned_away && is_last_try {
                return Err(self.mismatch().await?.with_host_words(reply.stderr));
            }
        }
        Ok(reply)
    }

    async fn mismatch(&self) -> Result<Error> {
        let (program, version) = (self.program.display(), self.version().await?);
        let message = format!("a version mismatch: the tmux server runs, but hangs up on {program} ({version})");
        Ok(Error::new(ErrorKind::Protocol, message)
            .with_hint("put the tmux that started the server first on PATH, or restart the server with this one"))
    }

    async fn run_once(&self, commands: &[&[&str]], stdin: &[u8]) -> Result<Reply> {
        let mut client = self.context.command(&self.program);
        // Without -u, a caller in the C locale gets `_` for everything beyond ASCII.
        client.env_remove("TMUX").env_remove("TMUX_PANE").arg("-u");
        client.args(self.socket_flag());
        for (index, command) in commands.iter().enumerate() {
            client.args((index > 0).then_some(";"));
            let escaped = |word: &&str| word.strip_suffix(';').map_or(word.to_string(), |rest| format!(r"{rest}\;"));
            client.args(command.iter().map(escaped));
        }
        let output = process::run(&mut client, stdin, self.context.call_timeout()).await?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Ok(Reply { stdout, stderr })
    }

    /// Runs one command that must succeed.
    pub(crate) async fn output(&self, command: &[&str]) -> Result<String> {
        let reply = self.run(&[command, &FINISH], b"").await?;
        reply.finished().map(str::to_owned).ok_or_else(|| reply.why_unfinished())
    }
}

/// Makes text stand for itself where tmux expands formats, in which `#(…)` would run a command.
pub(crate) fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        escaped.push(character);
        // tmux leaves a run of `#` before `[` as it is.
        if character == '#' && !text[at..].trim_start_matches('#').starts_with('[') {
            escaped.push('#');
        }
    }
    escaped
}

/// Makes text one word of a command that tmux parses, such as a branch of `if-shell`.
pub(crate) fn quoted(text: &str) -> String {
    // Single quotes would not do: tmux rewrites what follows a line break in them.
    let escape = |character: char| match character {
        '"' | '\\' | '$' | '~' => format!("\\{character}"),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn default_socket(context: &Context) -> PathBuf {
    let parents = context.var("TMUX_TMPDIR").into_iter().chain(["/tmp"]);
    let parent =
        parents.filter_map(|parent| Path::new("/").join(parent).canonicalize().ok()).next().unwrap_or_default();
    parent.join(format!("tmux-{}/default", nix::unistd::getuid()))
}

fn classify(stderr: &str) -> Error {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
    let error = if says(&["Operation not permitted", "Permission denied", "access not allowed"]) {
        Error::new(ErrorKind::Denied, "the tmux socket may not be used from here")
            .with_hint("run this outside the sandbox, as the user who owns the server, or use the artifact backend")
    } else if says(&["no server running", "error connecting to", "server exited", "lost server"]) {
        Error::new(ErrorKind::Unavailable, "no tmux server answers")
            .with_hint("check that the server is running")
            .retryable()
    } else if says(&["can't find", "no current target", "no such"]) {
        Error::gone()
    } else {
        Error::new(ErrorKind::Protocol, "tmux refused the command")
            .with_hint("check that the client and the server are the same version, 3.3a or later")
    };
    error.with_host_words(stderr)
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::Sandbox;

    use super::*;

    #[test]
    fn a_client_keeps_to_its_socket_once_the_folder_is_gone() {
        let sandbox = Sandbox::new();
        let context = Context::new([("TMUX_TMPDIR", sandbox.path("sockets"))], "/");
        let client = Client { socket: default_socket(&context), context, program: PathBuf::new() };
        assert_eq!(client.socket_flag(), ["-L", "default"]);
        std::fs::remove_dir(sandbox.path("sockets")).unwrap();
        assert_eq!(client.socket_flag(), ["-S".as_ref(), client.socket.as_os_str()]);
    }
}
