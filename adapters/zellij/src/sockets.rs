//! The folder in which each session has a socket of its name, and who listens there.

use std::io::ErrorKind::{ConnectionRefused, NotFound, PermissionDenied};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use handover_display_core::process::ProcessId;
use handover_display_core::{Context, Error, ErrorKind, Result, ServerId};
use nix::unistd::getuid;
use tokio::net::UnixStream;

pub(crate) const FOLDER_VARIABLE: &str = "ZELLIJ_SOCKET_DIR";
/// Servers that speak the same messages share a subfolder. Before 0.44, each version had its own.
const CONTRACT: &str = "contract_version_1";
/// It lies among the sessions, and is none.
const WEB_SERVER: &str = "web_server_bus";

/// The folder that `ZELLIJ_SOCKET_DIR` would name.
pub(crate) struct Sockets(PathBuf);

impl Sockets {
    /// The folder that a handle names, or else the one that the caller's zellij uses.
    pub(crate) fn locate(context: &Context, server: Option<&ServerId>) -> Result<Self> {
        match server.map(|server| Path::new(server.as_str())) {
            Some(folder) if folder.is_absolute() => Ok(Self(folder.to_owned())),
            Some(_) => Err(Error::invalid("the handle names no zellij folder", "pass a handle that `open` printed")),
            None => {
                let chosen = context.var(FOLDER_VARIABLE).map(|folder| context.cwd().join(folder));
                // One spelling, so that the handles of one pane are equal.
                Ok(Self(chosen.unwrap_or_else(|| usual_folder(context)).components().collect()))
            }
        }
    }

    pub(crate) fn id(&self) -> ServerId {
        ServerId::new(self.0.to_string_lossy())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0
    }

    /// Whether zellij finds this folder without being told.
    pub(crate) fn is_usual(&self, context: &Context) -> bool {
        self.0 == usual_folder(context)
    }

    /// Whether a zellij of any version has a socket here.
    pub(crate) fn has_any(&self) -> bool {
        let mut subfolders = std::fs::read_dir(&self.0).into_iter().flatten().flatten();
        subfolders.any(|subfolder| sockets_in(&subfolder.path()).is_ok_and(|names| !names.is_empty()))
    }

    /// The names that have a socket, the newest first. A server that was killed leaves its own behind.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let folder = self.0.join(CONTRACT);
        let mut names = match sockets_in(&folder) {
            Err(error) if error.kind() == NotFound => Vec::new(),
            listed => listed.map_err(|error| failure(&folder, &error))?,
        };
        let made = |name: &String| folder.join(name).metadata().and_then(|socket| socket.modified()).ok();
        names.sort_by_cached_key(|name| std::cmp::Reverse(made(name)));
        Ok(names)
    }

    /// A connection to the server that has this name now, and its process. `None` if nothing listens.
    pub(crate) async fn connect(&self, session: &str) -> Result<Option<(UnixStream, ProcessId)>> {
        let path = self.0.join(CONTRACT).join(session);
        let stream = match UnixStream::connect(&path).await {
            Err(error) if [NotFound, ConnectionRefused].contains(&error.kind()) => return Ok(None),
            connected => connected.map_err(|error| failure(&path, &error))?,
        };
        // macOS forgets the peer of a server that has just ended.
        let Ok(peer) = stream.peer_cred() else { return Ok(None) };
        // Anyone can make the folder under /tmp, and would then be sent the user's text.
        if peer.uid() != getuid().as_raw() {
            return Err(denied(format!("the zellij server on {} is another user's", path.display())));
        }
        // A sandbox with a process table of its own is given the id 0.
        let pid = peer.pid().and_then(|pid| u32::try_from(pid).ok()).filter(|pid| *pid != 0);
        let pid = pid.ok_or_else(|| denied("the process of the zellij server cannot be seen from here".to_owned()))?;
        Ok(ProcessId::of(pid).map(|server| (stream, server)))
    }
}

fn usual_folder(context: &Context) -> PathBuf {
    let runtime = context.var("XDG_RUNTIME_DIR").map(Path::new);
    match runtime.filter(|folder| cfg!(target_os = "linux") && folder.is_absolute()) {
        Some(runtime) => runtime.join("zellij"),
        None => context.cwd().join(context.var("TMPDIR").unwrap_or("/tmp")).join(format!("zellij-{}", getuid())),
    }
}

fn sockets_in(folder: &Path) -> std::io::Result<Vec<String>> {
    let entries = std::fs::read_dir(folder)?.flatten();
    let sockets = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
    Ok(sockets.filter_map(|socket| socket.file_name().into_string().ok()).filter(|name| name != WEB_SERVER).collect())
}

fn failure(path: &Path, error: &std::io::Error) -> Error {
    match error.kind() {
        PermissionDenied => denied(format!("the zellij socket {} may not be used from here", path.display())),
        _ => Error::new(ErrorKind::Unavailable, format!("cannot reach zellij at {}: {error}", path.display()))
            .with_hint("check that `zellij list-sessions` answers"),
    }
}

fn denied(message: String) -> Error {
    Error::new(ErrorKind::Denied, message)
        .with_hint("run this outside the sandbox, as the user who owns the session, or use the artifact backend")
}
