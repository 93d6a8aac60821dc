//! A running `agents --watch --on-limit`, and what it has said.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use handover_display_tests::{PATIENCE, within};
use serde_json::Value;

use super::quota::Seat;
use crate::scene::Scene;

/// Dropping it kills it with SIGKILL.
pub(super) struct Watcher {
    child: Child,
    lines: Arc<Mutex<Vec<Value>>>,
}

impl Watcher {
    pub(super) fn start(scene: &Scene, directory: &Path, targets: &str) -> Self {
        let mut command = scene.world.command(&scene.helper);
        command.args(["agents", "--all", "--watch", "--json", "--on-limit", targets]).current_dir(directory);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (output, lines) = (BufReader::new(child.stdout.take().unwrap()), Arc::<Mutex<Vec<_>>>::default());
        let kept = lines.clone();
        std::thread::spawn(move || {
            let values = output.lines().map_while(Result::ok).map_while(|line| serde_json::from_str(&line).ok());
            values.for_each(|value| kept.lock().unwrap().push(value));
        });
        Self { child, lines }
    }

    /// Its lines about `seat` that have `key`: `state` for a change, and `on_limit` for a deed.
    pub(super) fn lines(&self, seat: &Seat<'_>, key: &str) -> Vec<Value> {
        let lines = self.lines.lock().unwrap();
        lines.iter().filter(|line| line["session_id"] == seat.session && line[key].is_string()).cloned().collect()
    }

    /// What it has done about `seat`, each in its word.
    pub(super) fn deeds(&self, seat: &Seat<'_>) -> Vec<String> {
        self.lines(seat, "on_limit").iter().map(|deed| deed["on_limit"].as_str().unwrap().to_owned()).collect()
    }
}

/// Waits until one of `watchers` has a line about `seat` in which `key` holds `words`.
#[track_caller]
pub(super) fn says(watchers: &[Watcher], seat: &Seat<'_>, key: &str, words: &str) -> Value {
    let find = || {
        let mut lines = watchers.iter().flat_map(|watcher| watcher.lines(seat, key));
        lines.find(|line| line[key].as_str().unwrap().contains(words)).ok_or(())
    };
    within(4 * PATIENCE, find).unwrap_or_else(|()| {
        let all = watchers.iter().flat_map(|watcher| watcher.lines.lock().unwrap().clone());
        panic!("no {words} for {} in:\n{}", seat.session, all.map(|line| format!("{line}\n")).collect::<String>())
    })
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
