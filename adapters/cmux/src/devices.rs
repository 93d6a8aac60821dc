//! Which terminal a tab has.
//!
//! The app's own `tty` field holds whatever a shell last reported, so tmux or an editor inside a tab
//! can claim it, and a restored session can leave it on the wrong tab. Instead, the processes
//! that the app started give the devices, and the app is asked which is the tab's.

use std::path::{Path, PathBuf};

use handover_display_core::{Result, Terminal};
use handover_sys::process::{Process, terminal_path};
use serde::Deserialize;
use serde_json::json;

use crate::client::Client;
use crate::tabs::Tab;
use crate::uuid::Uuid;

#[derive(Deserialize)]
struct Identified {
    caller: Option<Caller>,
}

#[derive(Deserialize)]
struct Caller {
    surface_id: Option<Uuid>,
}

/// The tab's device, if the caller descends from that tab. Any doubt gives `Unknown`.
pub(crate) async fn callers(client: &Client, tab: &Tab) -> Terminal {
    let above = Process::lineage(client.context.pid());
    let Some(device) = of_children(client, above).await.pop() else {
        return Terminal::Unknown;
    };
    let is_the_tabs = match owner(client, &device).await {
        Ok(Some(owner)) => owner == tab.surface_id,
        // An older app cannot look up a device, and has only the shell's word.
        Ok(None) => is_reported(tab, &device),
        Err(_) => false,
    };
    if is_the_tabs { Terminal::Tty(device) } else { Terminal::Unknown }
}

/// The device of any tab, on an app that can look devices up.
pub(crate) async fn of(client: &Client, tab: &Tab) -> Result<Terminal> {
    let mut devices = of_children(client, Process::all().unwrap_or_default().into_iter()).await;
    // Each is one request, so the likeliest go first: the shell's word, and then the newest.
    devices.sort_by_key(|device| is_reported(tab, device));
    for device in devices.into_iter().rev() {
        if owner(client, &device).await?.as_ref() == Some(&tab.surface_id) {
            return Ok(Terminal::Tty(device));
        }
    }
    Ok(Terminal::Unknown)
}

fn is_reported(tab: &Tab, device: &Path) -> bool {
    tab.reported_tty.as_deref().is_some_and(|reported| Path::new("/dev").join(reported) == device)
}

async fn owner(client: &Client, device: &Path) -> Result<Option<Uuid>> {
    let name = device.strip_prefix("/dev").unwrap_or(device).to_string_lossy();
    let Identified { caller } = client.ask("system.identify", &json!({ "caller_tty": name })).await?;
    Ok(caller.and_then(|caller| caller.surface_id))
}

/// The terminals of those of `processes` that are children of the app.
async fn of_children(client: &Client, processes: impl Iterator<Item = Process>) -> Vec<PathBuf> {
    // Nothing is sent: connecting is enough for the system to name the listener.
    let listener = tokio::net::UnixStream::connect(client.socket()).await.and_then(|stream| stream.peer_cred());
    let app = listener.ok().and_then(|listener| u32::try_from(listener.pid()?).ok());
    processes.filter(|process| Some(process.parent) == app).filter_map(|child| terminal_path(child.tty?)).collect()
}
