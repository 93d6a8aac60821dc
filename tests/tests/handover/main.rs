//! Handovers through the built command, on real tmux with scripted receivers.

#![allow(clippy::unwrap_used, clippy::panic)]

mod agreement;
mod back;
mod bad_input;
mod base;
mod closing;
mod defaults;
mod evidence;
mod first;
mod help;
mod kills;
mod leaks;
mod models;
mod naming;
mod occupants;
mod pasting;
mod predecessor;
mod recorded;
mod recovery;
mod roles;
mod round_kills;
mod round_members;
mod round_moments;
mod sessions;
mod shell;
mod splits;
mod tabs;
mod tidying;
mod untrusted;
mod weaknesses;

use std::ops::Deref;

use handover_display_core::process::ProcessId;
use handover_display_tests::{Ran, World, eventually, repository, system_tool, wait_until, world};
use serde_json::{Value, json};
use shell::Shell;

/// A repository, and a tmux server whose one pane, `%0`, stands for the user's own.
fn with_tmux() -> Option<World> {
    system_tool("tmux")?;
    let world = in_repository();
    world.tmux(&["new-session", "-d", "-s", "handover", "-x", "200", "-y", "50", "cat"]);
    Some(world)
}

fn in_repository() -> World {
    let world = world!();
    world.init_repository();
    world
}

fn start(world: &World, flags: &[&str]) -> Ran {
    world.cli(&[&["start", "--json", "--task", "Fix the importer"], flags].concat())
}

fn init<'a>(world: &'a World, flags: &[&str]) -> Run<'a> {
    let printed = world.cli(&[&["init", "--task", "Fix the importer"], flags].concat()).ok().json();
    Run::of(world, &printed)
}

const UNDERSTOOD: [&str; 4] = ["--summary", "The importer drops rows", "--next-action", "Add a failing test"];

/// A run directory, and the verbs on it.
struct Run<'a> {
    world: &'a World,
    dir: String,
}

impl<'a> Run<'a> {
    fn of(world: &'a World, printed: &Value) -> Self {
        Self { world, dir: printed["run_dir"].as_str().unwrap().to_owned() }
    }

    fn verb(&self, verb: &str, flags: &[&str]) -> Ran {
        self.world.cli(&[&[verb, "--run-dir", &self.dir], flags].concat())
    }

    fn launch(&self, flags: &[&str]) -> Ran {
        self.verb("launch", &[&["--json"], flags].concat())
    }

    /// `ack` or `ready`, with texts that show understanding.
    fn answer(&self, verb: &str, target: &str, flags: &[&str]) -> Ran {
        self.verb(verb, &[&["--target", target], &UNDERSTOOD[..], flags].concat())
    }

    fn validation(&self) -> Value {
        self.verb("validate", &["--no-fail"]).ok().json()
    }

    fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.dir)
    }

    fn read(&self, file: &str) -> String {
        self.world.read(self.path(file))
    }

    fn json(&self, file: &str) -> Value {
        self.world.json_file(self.path(file))
    }

    fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.json(file);
        change(&mut value);
        self.world.write(self.path(file), value.to_string());
    }

    fn receipt(&self) -> String {
        self.read("handoff.md").lines().last().unwrap().strip_prefix("Receipt: ").unwrap().to_owned()
    }

    fn events(&self) -> Vec<String> {
        let event = |line| serde_json::from_str::<Value>(line).unwrap()["event"].as_str().unwrap().to_owned();
        self.read("state.jsonl").lines().map(event).collect()
    }
}

impl Deref for Run<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.dir
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
fn assert_has(haystack: &str, needle: &str) {
    assert!(haystack.contains(needle), "{needle:?} is not in:\n{haystack}");
}

fn finished(child: std::process::Child) -> Ran {
    child.wait_with_output().unwrap().into()
}
