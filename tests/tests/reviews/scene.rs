//! A repository with a tmux server, and the puppets `writer`, `critic` and `tester`.

use std::ops::Deref;
use std::process::Child;

use handover_display_tests::{Ran, World, eventually, system_tool, wait_until, world};
pub(crate) use serde_json::{Value, json};

pub(crate) const RUN: &str = ".omx/artifacts/r";
pub(crate) const START: [&str; 6] = ["start", "--json", "--task", "Fix the importer", "--run-id", "r"];
pub(crate) const PAIR: [&str; 6] =
    ["--target", "writer=demo,critic=demo", "--assign", "writer=executor", "--assign", "critic=reviewer"];

pub(crate) struct Scene(World);

impl Deref for Scene {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl Scene {
    /// The targets `puppets` are stand-ins, and any other of the profile `demo` is the real one. `None` is a skip.
    pub(crate) fn with(puppets: &[&str]) -> Option<Self> {
        system_tool("tmux")?;
        let mut world = world!();
        world.init_repository();
        world.link("puppet", env!("CARGO_BIN_EXE_puppet"));
        for name in puppets {
            world.set(&format!("HANDOVER_{}_COMMAND", name.to_uppercase()), format!("puppet {name}"));
        }
        world.tmux(&["new-session", "-d", "-x", "150", "-y", "40", "-s", "handover", "cat"]);
        Some(Self(world))
    }

    /// Starts a loop of `writer` and `critic`, and returns once both are ready.
    pub(crate) fn start(&self, flags: &[&str]) -> Child {
        let coordinator = self.spawn(&[&START[..], &PAIR, flags].concat());
        wait_until("every READY", || self.verb("validate", &[]).code == 0);
        coordinator
    }

    pub(crate) fn verb(&self, verb: &str, flags: &[&str]) -> Ran {
        self.cli(&[&[verb, "--json", "--run-dir", RUN], flags].concat())
    }

    pub(crate) fn spawn_verb(&self, verb: &str, flags: &[&str]) -> Child {
        self.spawn(&[&[verb, "--json", "--run-dir", RUN], flags].concat())
    }

    /// Its first prompt and its messages.
    pub(crate) fn heard(&self, name: &str) -> Vec<String> {
        let text = self.read(format!("home/{name}.heard"));
        text.split_inclusive('\n').filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub(crate) fn end_turns(&self, name: &str, turns: usize) {
        self.write(format!("home/{name}.turns"), turns.to_string());
    }

    /// Lets a puppet come to its text number `count`, and returns that. It is then at work on it.
    #[track_caller]
    pub(crate) fn text(&self, name: &str, count: usize) -> String {
        // Its turn ends only once the message waits, so that it is never seen to rest with its part open.
        wait_until("the message to be sent", || self.messages(name) + 1 >= count || self.heard(name).len() >= count);
        self.end_turns(name, count - 1);
        eventually("the message to be taken", || self.heard(name).get(count - 1).cloned())
    }

    fn messages(&self, name: &str) -> usize {
        let journals = self.runs().into_iter().map(|run| self.read(run.join("rounds/events.json")));
        let journals: Vec<Value> = journals.filter_map(|text| serde_json::from_str(&text).ok()).collect();
        let events = journals.iter().flat_map(|journal| journal["events"].as_array().unwrap());
        events.filter(|it| it["event"] == "delivered" && it["target"] == name).count()
    }

    /// Does what the end of `text` says: writes the answer, if there is one, and runs the command.
    pub(crate) fn finish(&self, text: &str, verdict: &str, answer: Option<&str>) -> Ran {
        let result = text.lines().rfind(|line| line.ends_with("/result.md")).unwrap();
        answer.into_iter().for_each(|answer| drop(self.write(result, answer)));
        let line = text.lines().next_back().unwrap().replace("<approve, request_changes or block>", verdict);
        self.sh(&line.replace("<what you did or found>", &format!("In short, {verdict}")))
    }

    /// The puppet takes its text number `count`, and finishes that part.
    #[track_caller]
    pub(crate) fn answer(&self, name: &str, count: usize, verdict: &str) -> String {
        let text = self.text(name, count);
        self.finish(&text, verdict, None).ok();
        text
    }

    pub(crate) fn agent(&self, name: &str) -> Value {
        let agents = self.cli(&["agents", "--json"]).ok().json()["agents"].take();
        agents.as_array().unwrap().iter().find(|agent| agent["name"] == name).unwrap().clone()
    }

    pub(crate) fn kill(&self, name: &str) {
        self.run("kill", ["-KILL", &self.agent(name)["pid"].to_string()]);
    }

    pub(crate) fn edit(&self, text: &str) {
        self.write("project/import.rs", text);
    }

    pub(crate) fn commit(&self) {
        self.sh("git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Work").ok();
    }
}

pub(crate) fn finished(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

pub(crate) fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// The outcome, the verdict and the ending.
pub(crate) fn result(report: &Value) -> Value {
    json!([report["outcome"], report["verdict"], report["ending"]])
}

#[track_caller]
pub(crate) fn assert_has(haystack: impl ToString, needle: &str) {
    let haystack = haystack.to_string();
    assert!(haystack.contains(needle), "{needle:?} is not in:\n{haystack}");
}
