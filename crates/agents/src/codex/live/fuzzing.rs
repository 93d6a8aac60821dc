//! Ways in for the fuzz targets.

use std::path::Path;
use std::time::Instant;

use super::daemon::{self, Question};
use super::home::{Home, Visits};
use super::rollout::Rollout;
use super::server::Server;
use super::trace::Trace;
use crate::live::{Activity, Fate, State};

/// Follows a rollout, and one message in it.
#[derive(Debug)]
pub struct CodexRollout(Rollout, Trace);

impl CodexRollout {
    /// For the message `key`.
    pub fn new(path: &Path, key: &str) -> Self {
        Self(Rollout::new(path.to_owned()), Trace::new(key))
    }

    /// Where the last turn stands, if the file tells that.
    pub fn activity(&mut self) -> Option<Activity> {
        self.0.update().ok()?;
        self.0.typed_at();
        let turn = self.0.turn.clone()?;
        Some(turn.end.or(turn.call).unwrap_or(Activity { since: turn.began, ..Activity::new(State::Working) }))
    }

    /// What has become of the message, if the file tells that.
    pub fn fate(&mut self) -> Option<Fate> {
        self.1.update(std::slice::from_ref(&self.0.path), 0).ok()?;
        Some(self.1.fate.clone().unwrap_or(Fate::NoTrace))
    }
}

/// The threads that the daemon of `home` has for the Codex at `port`, each with whether it waits on a person.
pub async fn codex_threads(home: &Path, port: u16) -> Option<Vec<(String, Option<bool>)>> {
    let (home, mut found) = (Home::new(home.to_owned()), Vec::new());
    let question = Question { ports: &[port], visits: &Visits::default(), since: Instant::now() };
    let mut server = Server::daemon(&home).await.ok()??;
    for thread in daemon::threads(&mut server, &home, question).await.ok()?.0 {
        let waits = daemon::waits_on_a_person(&mut server, &thread.id).await;
        found.push((thread.id, waits));
    }
    Some(found)
}
