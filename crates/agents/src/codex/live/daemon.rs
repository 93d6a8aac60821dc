//! Asking the shared daemon about its threads.
//!
//! It does not say who shows a thread. But each Codex serves some tools on a port of its own, and gives that port to
//! the threads that it opens. Nothing here connects to one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use handover_sys::{ErrorKind, Result};
use serde_json::{Value, json};

use super::home::{Home, Survey, Visits};
use super::rollout::is_a_persons;
use super::server::{Server, not_understood};
use crate::transcript::records::{items, text};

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

/// What one Codex wants to know of the daemon.
pub(super) struct Question<'a> {
    /// Those on which it listens.
    pub(super) ports: &'a [u16],
    pub(super) visits: &'a Visits,
    /// A survey that began later than this will do, whichever Codex it was made for.
    pub(super) since: Instant,
}

/// The threads of one Codex, and the last of the visits to any other's.
pub(super) async fn threads(
    daemon: &mut Server,
    home: &Home,
    Question { ports, visits, since }: Question<'_>,
) -> Result<(Vec<Loaded>, Option<SystemTime>)> {
    let mut survey = home.survey.lock().await;
    if survey.began.is_none_or(|began| began < since) {
        renew(&mut survey, daemon, home).await?;
    }
    let is_own = |(_, port): &(SystemTime, Option<u16>)| port.is_some_and(|port| ports.contains(&port));
    let ids: Vec<_> = survey.threads.iter().filter(|(_, it)| is_own(it)).map(|(id, _)| id.clone()).collect();
    let to_others = visits.iter().filter(|(id, _)| survey.threads.get(*id).is_some_and(|it| !is_own(it)));
    let last_visit = to_others.map(|(_, time)| *time).max();
    drop(survey);
    let mut own = Vec::new();
    for id in ids {
        own.push(described(&id, &read(daemon, &id).await?));
    }
    Ok((own, last_visit))
}

/// A port is asked for once, so the next look goes on where one ran out of time.
async fn renew(survey: &mut Survey, daemon: &mut Server, home: &Home) -> Result<()> {
    const LIST: &str = "thread/loaded/list";
    survey.began = None;
    let (began, listed) = (Instant::now(), daemon.call(LIST, json!({})).await?);
    let ids: BTreeSet<_> = listed["data"].as_array().ok_or_else(|| not_understood(LIST))?.iter().map(text).collect();
    survey.threads.retain(|id, (loaded_at, port)| {
        port.is_some() && ids.contains(id.as_str()) && home.loaded_at(id).is_ok_and(|now| now == *loaded_at)
    });
    for id in ids {
        // One without a lock is never recorded, as the one that makes up a title.
        if !survey.threads.contains_key(id)
            && let Ok(loaded_at) = home.loaded_at(id)
        {
            let port = port(daemon, id).await?;
            survey.threads.insert(id.to_owned(), (loaded_at, port));
        }
    }
    survey.began = Some(began);
    Ok(())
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

async fn port(daemon: &mut Server, id: &str) -> Result<Option<u16>> {
    let question = json!({"threadId": id, "serverName": "codex_tui", "detail": "toolsAndAuthOnly"});
    let servers = match daemon.call("mcpServerStatus/list", question).await {
        // It may have been unloaded meanwhile.
        Err(error) if error.kind() == ErrorKind::Refused => return Ok(None),
        answer => answer?,
    };
    let own = items(&servers["data"]).iter().find(|server| server["name"] == "codex_tui");
    Ok(own.and_then(|server| text(&server["httpOrigin"]).strip_prefix("http://127.0.0.1:")?.parse().ok()))
}
