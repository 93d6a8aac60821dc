//! Which terminal the caller's tab has.
//!
//! The app's own `tty` field holds whatever a shell last reported, so tmux or an editor inside a tab
//! can claim it, and a restored session can leave it on the wrong tab. Instead, the caller's ancestor
//! that the app started gives the device, and the app is asked whether that device is the tab's.

use std::collections::HashMap;
use std::path::Path;

use handover_display_core::{Terminal, process};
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
pub(crate) async fn terminal(client: &Client, tab: &Tab) -> Terminal {
    let Some(tty) = ancestral_tty(client).await else { return Terminal::Unknown };
    let is_the_tabs = match client.ask("system.identify", &json!({ "caller_tty": tty })).await {
        Ok(Identified { caller: Some(caller) }) => caller.surface_id.as_ref() == Some(&tab.surface_id),
        // An older app cannot look up a device, and has only the shell's word.
        Ok(Identified { caller: None }) => {
            tab.reported_tty.as_deref().is_some_and(|reported| Path::new("/dev").join(reported).ends_with(&tty))
        }
        Err(_) => false,
    };
    if is_the_tabs { Terminal::Tty(Path::new("/dev").join(tty)) } else { Terminal::Unknown }
}

/// The device, such as `ttys004`, of the caller's ancestor that is a child of the app.
async fn ancestral_tty(client: &Client) -> Option<String> {
    let context = &client.context;
    // Nothing is sent: connecting is enough for the system to name the listener.
    let app = tokio::net::UnixStream::connect(client.socket()).await.ok()?.peer_cred().ok()?.pid()?;
    let mut ps = context.command("/bin/ps");
    ps.env_clear().args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "tty="]);
    let output = process::run(&mut ps, b"", context.call_timeout()).await.ok()?;
    let table = String::from_utf8_lossy(&output.stdout);
    let mut processes: HashMap<u32, (u32, &str)> = table
        .lines()
        .filter_map(|row| {
            let mut fields = row.split_whitespace();
            Some((fields.next()?.parse().ok()?, (fields.next()?.parse().ok()?, fields.next()?)))
        })
        .collect();
    let mut ancestors = std::iter::successors(processes.remove(&context.pid()), |(parent, _)| processes.remove(parent));
    let (_, tty) = ancestors.find(|(parent, _)| u32::try_from(app) == Ok(*parent))?;
    (!tty.starts_with('?')).then(|| tty.to_owned())
}
