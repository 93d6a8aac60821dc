//! A repository with a tmux server, in which `demo` receivers are started.

use std::ops::{Deref, DerefMut};

use handover_display_testkit::{eventually, system_tool};
use handover_display_tests::{Ran, World, world};
use serde_json::Value;

pub(crate) struct Scene(World);

impl Deref for Scene {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl DerefMut for Scene {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.0
    }
}

impl Scene {
    /// `None` means that the test was skipped.
    pub(crate) fn new() -> Option<Self> {
        system_tool("tmux")?;
        let world = world!();
        world.init_repository();
        world.tmux(&["new-session", "-d", "-x", "100", "-y", "20", "-s", "work", "cat"]);
        Some(Self(world))
    }

    /// Hands work to `target`, and returns its report.
    pub(crate) fn start(&self, target: &str, more: &[&str]) -> Value {
        let start = ["start", "--json", "--new", "--backend", "tmux", "--task", "Fix the importer", "--target", target];
        self.cli(&[&start, more].concat()).ok().json()
    }

    /// Starts a `demo` called `name`, and returns it once it is idle.
    pub(crate) fn demo(&self, name: &str, more: &[&str]) -> Value {
        let surface = self.start(&format!("{name}=demo"), more)["targets"][name]["surface"].take();
        self.cli(&["wait", "--json", "--agent", surface.as_str().unwrap(), "--until", "idle"]).ok().json()
    }

    pub(crate) fn agents(&self, more: &[&str]) -> Vec<Value> {
        self.cli(&[&["agents", "--json"], more].concat()).ok().json()["agents"].as_array().unwrap().clone()
    }

    pub(crate) fn names(&self, more: &[&str]) -> Vec<String> {
        self.agents(more).iter().map(|agent| agent["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The agent called `name`, once it is in `state`.
    #[track_caller]
    pub(crate) fn until(&self, name: &str, state: &str) -> Value {
        eventually(state, || self.agents(&[]).into_iter().find(|it| it["name"] == name && it["state"] == state))
    }

    pub(crate) fn tell(&self, args: &[&str]) -> Ran {
        self.cli(&[&["tell", "--json"], args].concat())
    }

    pub(crate) fn signal(&self, agent: &Value, signal: &str) {
        self.run("kill", [signal, &agent["pid"].to_string()]);
    }

    /// The folder in which a `demo` keeps its records.
    pub(crate) fn records_of(&self, agent: &Value) -> std::path::PathBuf {
        let folders = std::fs::read_dir(self.path("home/.local/state/handover-display/demo")).unwrap();
        let start = format!("{}-", agent["pid"]);
        folders.flatten().find(|folder| folder.file_name().to_string_lossy().starts_with(&start)).unwrap().path()
    }

    /// The texts of the messages that a `demo` has taken, sorted.
    pub(crate) fn taken_by(&self, agent: &Value) -> Vec<String> {
        let files = std::fs::read_dir(self.records_of(agent).join("taken")).unwrap().flatten();
        let mut texts: Vec<String> = files.map(|file| serde_json::from_str(&self.read(file.path())).unwrap()).collect();
        texts.sort();
        texts
    }

    /// Defines the target `asker`, which has no records. Each line that it reads becomes its whole screen.
    pub(crate) fn define_asker(&mut self) {
        self.receiver("asker", r#"answer; while read -r line; do printf '\033[2J\033[H%s\n' "$line"; done"#);
        let profile = "[profiles.asker]\ncommand = ['receiver-asker']\ndialog = ['Shall I']\nbusy = ['thinking']\nidle = ['resting']";
        self.write("home/.config/handover-display/config.toml", profile);
    }

    pub(crate) fn show_on_asker(&self, line: &str) {
        self.cli(&["send", "asker", "--force", line]).ok();
    }
}
