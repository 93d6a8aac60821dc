//! Asking the shared daemon about its threads.
//!
//! It does not say who shows a thread. But each Codex serves some tools on a port of its own, and gives that port to
//! the threads that it opens. Nothing here connects to one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use handover_sys::{ErrorKind, Result};
use serde_json::{Value, json};

use super::home::Home;
use super::rollout::is_a_persons;
use super::server::{Server, not_understood};
use crate::transcript::records::{items, text};

/// A thread's port by its id and the time when it was loaded. Each Codex that is followed needs those of all.
static PORTS: Mutex<BTreeMap<(String, SystemTime), u16>> = Mutex::new(BTreeMap::new());

/// A thread that some process has loaded.
#[derive(Debug, Clone, Default)]
pub(super) struct Loaded {
    pub(super) id: String,
    pub(super) rollout: Option<PathBuf>,
    /// Where only the daemon tells.
    pub(super) directory: Option<PathBuf>,
    pub(super) is_hidden: bool,
    pub(super) is_busy: bool,
}

/// The threads of the Codex that listens on `ports`, and the ids of the rest.
pub(super) async fn threads(daemon: &mut Server, home: &Home, ports: &[u16]) -> Result<(Vec<Loaded>, Vec<String>)> {
    const LIST: &str = "thread/loaded/list";
    let listed = daemon.call(LIST, json!({})).await?;
    let ids: Vec<_> = listed["data"].as_array().ok_or_else(|| not_understood(LIST))?.iter().map(text).collect();
    known_ports(|known| known.retain(|(id, _), _| ids.contains(&id.as_str())));
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for id in ids {
        // One without a lock is never recorded, as the one that makes up a title.
        let Ok(loaded_at) = home.loaded_at(id) else { continue };
        match port(daemon, (id.to_owned(), loaded_at)).await? {
            Some(port) if ports.contains(&port) => own.push(described(id, &read(daemon, id).await?)),
            _ => others.push(id.to_owned()),
        }
    }
    Ok((own, others))
}

/// Whether a thread is at an approval or a question. `None` if the daemon does not tell.
pub(super) async fn waits_on_a_person(daemon: &mut Server, id: &str) -> Option<bool> {
    let thread = read(daemon, id).await.ok()?;
    match thread["status"]["activeFlags"].as_array()?.as_slice() {
        [] => Some(false),
        flags => flags.iter().any(|flag| flag == "waitingOnApproval" || flag == "waitingOnUserInput").then_some(true),
    }
}

async fn read(daemon: &mut Server, id: &str) -> Result<Value> {
    Ok(daemon.call("thread/read", json!({"threadId": id})).await?["thread"].clone())
}

fn described(id: &str, thread: &Value) -> Loaded {
    Loaded {
        id: id.to_owned(),
        rollout: thread["path"].as_str().map(PathBuf::from).filter(|path| path.exists()),
        directory: thread["cwd"].as_str().map(PathBuf::from),
        is_hidden: !is_a_persons(&thread["source"], &thread["threadSource"]),
        is_busy: thread["status"]["type"] != "idle",
    }
}

async fn port(daemon: &mut Server, thread: (String, SystemTime)) -> Result<Option<u16>> {
    if let Some(port) = known_ports(|known| known.get(&thread).copied()) {
        return Ok(Some(port));
    }
    let question = json!({"threadId": thread.0, "serverName": "codex_tui", "detail": "toolsAndAuthOnly"});
    let servers = match daemon.call("mcpServerStatus/list", question).await {
        // It may have been unloaded meanwhile.
        Err(error) if error.kind() == ErrorKind::Refused => return Ok(None),
        answer => answer?,
    };
    let own = items(&servers["data"]).iter().find(|server| server["name"] == "codex_tui");
    let port = own.and_then(|server| text(&server["httpOrigin"]).strip_prefix("http://127.0.0.1:")?.parse().ok());
    known_ports(|known| known.extend(port.map(|port| (thread, port))));
    Ok(port)
}

fn known_ports<T>(work: impl FnOnce(&mut BTreeMap<(String, SystemTime), u16>) -> T) -> T {
    work(&mut PORTS.lock().unwrap_or_else(PoisonError::into_inner))
}
