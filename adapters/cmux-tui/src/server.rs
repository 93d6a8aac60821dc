//! Which server to talk to.

use std::os::unix::fs::MetadataExt;
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};

use handover_display_core::process::has_no_listener;
use handover_display_core::{Context, Error, ErrorKind, Result, ServerId, Surface, shell};
use nix::unistd::getuid;

use crate::NAME;
use crate::connection::Connection;
use crate::terminal::TerminalId;

const SOCKET_VARIABLE: &str = "CMUX_TUI_SOCKET";
const TERMINAL_VARIABLE: &str = "CMUX_TUI_TERMINAL_ID";

pub(crate) struct Server {
    pub(crate) context: Context,
    socket: PathBuf,
}

impl Server {
    /// The server that a handle names, else the one that the caller's variables name, else the default one.
    pub(crate) async fn locate(context: &Context, server: Option<&ServerId>) -> Result<Self> {
        let socket = match (server, named_socket(context)) {
            (Some(server), _) if Path::new(server.as_str()).is_absolute() => server.as_str().into(),
            (Some(_), _) => {
                return Err(Error::invalid("the handle names no cmux-tui socket", "pass a handle that `open` printed"));
            }
            // A socket without a terminal is the user's own choice, and is never passed over.
            (None, Some(socket)) if context.var(TERMINAL_VARIABLE).is_none() || !has_no_listener(&socket).await => {
                socket
            }
            (None, _) => default_socket(context)?,
        };
        Ok(Self { context: context.clone(), socket })
    }

    pub(crate) async fn connect(&self) -> Result<Connection> {
        Connection::open(&self.socket, self.context.call_timeout()).await
    }

    pub(crate) fn id(&self) -> ServerId {
        ServerId::new(self.socket.to_string_lossy())
    }

    /// The host never reuses an id, so a handle needs no proof.
    pub(crate) fn surface(&self, terminal: &TerminalId) -> Surface {
        Surface::new(NAME, self.id(), terminal.as_str(), "")
    }

    /// Whether the caller's variables name this server.
    pub(crate) fn is_named(&self) -> bool {
        named_socket(&self.context).is_some_and(|socket| socket == self.socket)
    }

    /// The terminal that the caller's variables name, if it is on this server.
    pub(crate) fn nominee(&self) -> Option<TerminalId> {
        TerminalId::parse(self.context.var(TERMINAL_VARIABLE)?).filter(|_| self.is_named())
    }

    /// The command that shows a terminal to a person.
    pub(crate) fn attach_command(&self, terminal: &TerminalId) -> String {
        // On a Mac, `cmux` may be the app's command.
        let program = if self.context.which(NAME).is_some() { NAME } else { "cmux" };
        shell::join([program, "attach", "--socket", self.id().as_str(), "--terminal", terminal.as_str()])
    }
}

fn named_socket(context: &Context) -> Option<PathBuf> {
    context.var(SOCKET_VARIABLE).map(|socket| context.cwd().join(socket))
}

/// Where the host puts the socket of its default session.
fn default_socket(context: &Context) -> Result<PathBuf> {
    let under = |parent: &str| context.cwd().join(parent).join(format!("cmux-tui-{}/main.sock", getuid()));
    let preferred = context.var("XDG_RUNTIME_DIR").or(context.var("TMPDIR")).map(under);
    let socket = preferred.filter(|path| SocketAddr::from_pathname(path).is_ok()).unwrap_or_else(|| under("/tmp"));
    // Anyone can make this path under /tmp, and would then be sent the user's text.
    if socket.metadata().is_ok_and(|file| file.uid() != getuid().as_raw()) {
        return Err(Error::new(ErrorKind::Denied, format!("{} belongs to another user", socket.display()))
            .with_hint(format!("set {SOCKET_VARIABLE} to the socket of your own server")));
    }
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_socket_is_where_the_host_puts_it() {
        let too_long = format!("/{}", "x".repeat(100));
        for (runtime, temporary, parent) in
            [("/r", "/t", "/r"), ("", "/t/", "/t"), ("", "", "/tmp"), (too_long.as_str(), "/t", "/tmp")]
        {
            let context = Context::new([("XDG_RUNTIME_DIR", runtime), ("TMPDIR", temporary)], "/");
            assert_eq!(default_socket(&context), Ok(format!("{parent}/cmux-tui-{}/main.sock", getuid()).into()));
        }
    }
}
