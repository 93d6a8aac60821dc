//! The holder's socket.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;
use std::time::Duration;

use handover_display_core::Result;
use handover_sys::files::{failed, make_private_folder};
use tokio::net::UnixListener;
use tokio::signal::unix::Signal;

use super::calls;
use super::tab::Tab;
use crate::address::Socket;

/// The pause after a connection could not be taken, as when no file is left.
const BACK_OFF: Duration = Duration::from_millis(100);

pub(super) fn bind(socket: &Socket) -> Result<UnixListener> {
    make_private_folder(socket.folder().as_ref())?;
    let path = socket.path();
    let listener = UnixListener::bind(&path).map_err(failed("listen at", &path))?;
    fs::set_permissions(&path, Permissions::from_mode(0o600)).map_err(failed("protect", &path))?;
    Ok(listener)
}

/// Answers callers. One that finds the socket deleted sends `missed`, and it is made again.
pub(super) async fn serve(mut listener: UnixListener, socket: Socket, mut missed: Signal, tab: Rc<Tab>) {
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(tokio::task::spawn_local(calls::answer(stream, tab.clone()))),
                Err(_) => tokio::time::sleep(BACK_OFF).await,
            },
            _ = missed.recv() => listener = bind(&socket).unwrap_or(listener),
        }
    }
}
